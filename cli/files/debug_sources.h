/* debug_sources.h: where the DWARF of a linked binary says that its functions are. */
#ifndef PH_CLI_FILES_DEBUG_SOURCES_H
#define PH_CLI_FILES_DEBUG_SOURCES_H

#include "base/index.h"
#include "cli/files/line_checksums.h"

#include <libelf.h>

typedef struct {
    char *path; /* without "." and inner ".."; relative if the compiler's directory was */
    char *compile_directory; /* of the first unit that names the file */
    bool has_md5;
    uint8_t md5[PH_MD5_SIZE];
} ph_debug_file_entry;

typedef struct {
    char *symbol;
    char *name; /* without scope or template arguments */
    uint32_t file;
    uint32_t first_line, last_line;
    bool is_artificial; /* made by the compiler, so its name need not be in the source */
} ph_debug_function;

/* The functions that have code, if only inlined, and the files in which they start. A function
 * comes once more for each other symbol that its code has. */
typedef struct {
    PH_ARRAY(ph_debug_file_entry) files;
    PH_ARRAY(ph_debug_function) functions;
} ph_debug_sources;

/* DWARF that libdw cannot read gives no functions. */
ph_debug_sources ph_debug_sources_read(Elf *elf);
void ph_debug_sources_clear(ph_debug_sources *sources);

#endif
