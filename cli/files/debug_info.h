/* debug_info.h: what the DWARF of a linked binary tells of how it was compiled.
 *
 * DWARF that libdw cannot read tells nothing, and is no error: llvm-profgen may still read it. */
#ifndef PH_CLI_FILES_DEBUG_INFO_H
#define PH_CLI_FILES_DEBUG_INFO_H

#include "cli/files/dwarf_package.h"

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

/* How the numbers that tell the blocks of one line apart are encoded. */
typedef enum {
    PH_DISCRIMINATORS_LLVM,
    PH_DISCRIMINATORS_PLAIN,       /* GCC up to 15 */
    PH_DISCRIMINATORS_HIERARCHICAL /* GCC 16 and later */
} ph_discriminators;

/* How much of the code is in units whose other halves were not found. */
typedef enum { PH_NO_UNITS, PH_SOME_UNITS, PH_MOST_UNITS } ph_missing_units;

/* Where the units of a binary differ, those with most of its code decide. */
typedef struct {
    ph_discriminators discriminators;
    bool lacks_start_lines;         /* the first line of each function, which offsets count from */
    char *unit_without_start_lines; /* the name of the largest, to free(); NULL if there is none */
    const char *missing_flag;       /* for that unit's compiler */
    bool has_units;                 /* that can be read, and have code */
    ph_missing_units missing_units;
    bool lacks_dwo_files; /* for most of the code. LLVM reads some of those that libdw cannot */
    bool has_split_units; /* whose other halves were found */
} ph_debug_info;

/* Split units are looked for in the package, or if that is NULL, in their .dwo files. */
ph_debug_info ph_debug_info_read(Elf *elf, ph_dwarf_package *package);

/* Visits the functions that have a start line, by their linkage names. */
typedef void (*ph_start_line_visitor)(void *closure, const char *function, uint32_t line);
void ph_debug_info_visit_start_lines(Elf *elf, ph_start_line_visitor visit, void *closure);

#endif
