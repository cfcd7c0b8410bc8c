/* zstd_sections.h: debug sections that are compressed with zstd, which libdw reads only from
 * version 0.189 on, and only if it was built to. */
#ifndef PH_CLI_FILES_ZSTD_SECTIONS_H
#define PH_CLI_FILES_ZSTD_SECTIONS_H

#include "cli/files/elf_file.h"

/* Decompresses them in memory, until ph_elf_file_close(). A damaged section stays as it is. */
void ph_zstd_sections_expand(ph_elf_file *file);

#endif
