/* ir_file.h: the control-flow graphs of a .ll or .bc file, as profhub-ir reads them. */
#ifndef PH_CLI_FILES_IR_FILE_H
#define PH_CLI_FILES_IR_FILE_H

#include "cfg/encoding.h"

/* Sees each graph, with its bytes in the file's encoding. */
typedef void (*ph_graph_visitor)(void *closure, const ph_cfg *cfg, ph_cursor bytes);

/* "-" is standard input. Reports a failure. */
bool ph_ir_file_read(const char *path, ph_graph_visitor visit, void *closure);

#endif
