#include "cli/collect/binary.h"

#include "cli/elf_file.h"
#include "cli/memory.h"
#include "cli/output/message.h"

#include <gelf.h>
#include <stdlib.h>

static void put_build_id(Elf_Data *notes, ph_buffer *hex)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *bytes = notes->d_buf;
    GElf_Nhdr note;
    size_t name, id;
    for (size_t at = 0; !hex->size && (at = gelf_getnote(notes, at, &note, &name, &id));) {
        if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU ||
            memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) != 0)
            continue;
        for (size_t i = id; i < id + note.n_descsz; i++)
            ph_put_bytes(hex, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
    }
}

/* Returns what is wrong with the file, or NULL. */
static const char *read_sections(ph_binary *binary, Elf *elf)
{
    ph_buffer id = {0};
    bool has_code = false, has_lines = false;
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name)
            continue;
        Elf_Data *notes = header.sh_type == SHT_NOTE ? elf_getdata(section, NULL) : NULL;
        if (notes)
            put_build_id(notes, &id);
        has_code |= header.sh_type == SHT_PROGBITS && header.sh_flags & SHF_EXECINSTR;
        has_lines |= strcmp(name, ".debug_line") == 0;
        binary->has_probes |= strcmp(name, ".pseudo_probe") == 0;
    }
    binary->build_id = ph_must(ph_buffer_take_string(&id));
    if (!has_lines)
        return "has no debug info; compile it with -g or -gline-tables-only, or give the copy that "
               "is not stripped";
    return has_code ? NULL : "has debug info but no code; give the binary that it was split from";
}

static void read_segments(ph_binary *binary, Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_LOAD && header.p_flags & PF_X)
            PH_APPEND(&binary->segments,
                      (ph_code_segment){header.p_offset, header.p_filesz, header.p_vaddr});
    }
}

bool ph_binary_load(ph_binary *binary, const char *name)
{
    *binary = (ph_binary){.name = name};
    ph_elf_file file;
    if (ph_elf_file_open(&file, name)) {
        read_segments(binary, file.elf);
        const char *problem = binary->segments.count ? read_sections(binary, file.elf)
                                                     : "is not a linked program or shared library";
        if (problem)
            ph_complain("%s %s", name, problem);
        else if (!(binary->real_path = realpath(name, NULL)))
            ph_complain("%s has been deleted; give a copy of it", name);
    }
    ph_elf_file_close(&file);
    return binary->real_path;
}

void ph_binary_clear(ph_binary *binary)
{
    free(binary->real_path);
    free(binary->build_id);
    free(binary->segments.items);
}

uint64_t ph_binary_address(const ph_binary *binary, uint64_t offset)
{
    for (size_t i = 0; i < binary->segments.count; i++) {
        const ph_code_segment *segment = &binary->segments.items[i];
        if (offset - segment->offset < segment->size)
            return segment->address + (offset - segment->offset);
    }
    return 0;
}

bool ph_binary_has_id(const ph_binary *binary, const char *id)
{
    /* perf cuts a long id to this, and some versions pad a short one with zeros. */
    enum { PERF_ID_DIGITS = 40 };
    size_t length = strnlen(binary->build_id, PERF_ID_DIGITS);
    return length && strncmp(id, binary->build_id, length) == 0 &&
           !id[length + strspn(id + length, "0")];
}

bool ph_binary_has_name(const ph_binary *binary, const char *path)
{
    return strcmp(basename(path), basename(binary->real_path)) == 0 ||
           strcmp(basename(path), basename(binary->name)) == 0;
}
