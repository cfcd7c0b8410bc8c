/* instr_file.h: an instrumentation profile on disk, as text or indexed. llvm-profdata converts
 * between the two. Each function reports its own failure. */
#ifndef PH_CLI_FILES_INSTR_FILE_H
#define PH_CLI_FILES_INSTR_FILE_H

#include "base/bytes.h"

typedef struct {
    const char *name;
    ph_buffer text;
    char *converter; /* the llvm-profdata that read it; NULL if it was text */
    uint32_t indexed_version;
} ph_instr_file;

/* "-" is standard input. A NULL `converter` is looked for in PATH, if one is needed. Even after a
 * failure, the caller ends with ph_instr_file_clear(). */
bool ph_instr_file_load(ph_instr_file *file, const char *name, const char *converter);

/* Turns the text in `content` into the form that the file had. */
bool ph_instr_file_restore_form(const ph_instr_file *file, ph_buffer *content);

void ph_instr_file_clear(ph_instr_file *file);

#endif
