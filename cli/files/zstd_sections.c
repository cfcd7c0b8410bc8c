#include "cli/files/zstd_sections.h"

#include "common/memory.h"

#include <gelf.h>
#include <stdlib.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older headers lack */

static void expand(ph_elf_file *file, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr compression;
    if (!gelf_getshdr(section, &header) || !gelf_getchdr(section, &compression) ||
        compression.ch_type != COMPRESSED_WITH_ZSTD || !compression.ch_size)
        return;
    Elf_Data *raw = elf_rawdata(section, NULL), *data = elf_getdata(section, NULL);
    size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (!raw || !data || raw->d_size < skipped)
        return;
    void *bytes = must_have(malloc(compression.ch_size));
    PH_APPEND(&file->expanded_sections, bytes);
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = compression.ch_size;
    if (ZSTD_decompress(bytes, header.sh_size, (const char *)raw->d_buf + skipped,
                        raw->d_size - skipped) == header.sh_size &&
        gelf_update_shdr(section, &header))
        *raw = *data = (Elf_Data){bytes, ELF_T_BYTE, EV_CURRENT, header.sh_size, .d_align = 1};
}

void ph_zstd_sections_expand(ph_elf_file *file)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        expand(file, section);
}
