/* debug_file.h: a program and the debug file that was split from it, and finding one from the
 * other. Only this machine's files are searched. */
#ifndef PH_CLI_FILES_DEBUG_FILE_H
#define PH_CLI_FILES_DEBUG_FILE_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *build_id;   /* in hex; empty if it has none */
    char *debug_link; /* the file name in .gnu_debuglink, or NULL */
    uint32_t debug_link_crc;
    bool has_code;
    bool has_debug_info;
    bool has_probes;
} ph_elf_contents;

/* In hex, to free(); empty if it has none. Accepts NULL. */
char *ph_elf_build_id(Elf *elf);

/* The caller ends with ph_elf_contents_clear(). */
ph_elf_contents ph_elf_contents_read(Elf *elf);
void ph_elf_contents_clear(ph_elf_contents *contents);

/* Whether the file at `path` has the debug info of the program: by build id, or else by CRC. */
bool ph_is_debug_file_of(const char *path, const ph_elf_contents *program);

/* Each takes the path and the contents of one of the two files, and returns the path of the other
 * to free(), or NULL. */
char *ph_find_debug_file(const char *path, const ph_elf_contents *program);
char *ph_find_stripped_program(const char *path, const ph_elf_contents *debug_file);

#endif
