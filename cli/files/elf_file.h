/* elf_file.h: an executable, shared library, object file or static archive on disk. Each function
 * reports its own failure. */
#ifndef PH_CLI_FILES_ELF_FILE_H
#define PH_CLI_FILES_ELF_FILE_H

#include "base/array.h"
#include "predict/presence.h"

#include <libelf.h>

typedef struct {
    const char *name;
    int fd;
    Elf *elf;
    uint64_t size;
    PH_ARRAY(void *) expanded_sections; /* see zstd_sections.h */
    /* ph_elf_file_scan() finds these out. */
    bool has_symbol_table; /* and not only the dynamic one */
    bool is_unlinked;      /* an object file or an archive */
    bool names_gcc;        /* as its compiler, in .comment */
    bool names_llvm;
} ph_elf_file;

/* Even after a failure, the caller ends with ph_elf_file_close(). */
bool ph_elf_file_open(ph_elf_file *file, const char *name);
void ph_elf_file_close(ph_elf_file *file);

typedef void (*ph_sighting_visitor)(void *closure, const ph_sighting *sighting);

/* Visits the function symbols, undefined symbols, probe descriptors and debug strings, once. */
bool ph_elf_file_scan(ph_elf_file *file, ph_sighting_visitor visit, void *closure);

#endif
