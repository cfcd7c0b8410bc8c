#include "cli/files/elf_file.h"

#include "cli/output/message.h"
#include "common/memory.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* One ELF file, which may be a member of an archive. */
typedef struct {
    ph_elf_file *file;
    ph_sighting_visitor visit;
    void *closure;
    Elf *elf;
    const char *name;
    bool is_big_endian;
} scanner;

static bool damaged(const char *name, const char *part)
{
    ph_complain("%s is damaged or cut short: cannot read the files %s", name, part);
    return false;
}

static bool starts_with(Elf *elf, const char *magic)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

static bool refuse_format(Elf *elf, const char *name)
{
    if (starts_with(elf, ELFMAG))
        return damaged(name, "header");
    if (starts_with(elf, "BC\xc0\xde"))
        ph_complain("%s is LLVM bitcode, not ELF; give the linked program", name);
    else if (starts_with(elf, "!<thin>\n"))
        ph_complain("%s is a thin archive, which holds no code; give the linked program", name);
    else
        ph_complain("%s is not an ELF file", name);
    return false;
}

bool ph_elf_file_open(ph_elf_file *file, const char *name)
{
    /* O_NONBLOCK, so as not to wait for the writer of a FIFO. */
    *file = (ph_elf_file){.name = name, .fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat status;
    if (file->fd < 0 || fstat(file->fd, &status) != 0) {
        ph_complain("cannot read %s: %s", name, strerror(errno));
        return false;
    }
    if (!S_ISREG(status.st_mode)) {
        ph_complain("%s is not a regular file", name);
        return false;
    }
    file->size = (uint64_t)status.st_size;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    if (!file->elf)
        return damaged(name, "header");
    return elf_kind(file->elf) != ELF_K_NONE || refuse_format(file->elf, name);
}

void ph_elf_file_close(ph_elf_file *file)
{
    elf_end(file->elf);
    for (size_t i = 0; i < file->expanded_sections.count; i++)
        free(file->expanded_sections.items[i]);
    free((void *)file->expanded_sections.items);
    if (file->fd >= 0)
        close(file->fd);
    *file = (ph_elf_file){.fd = -1};
}

static void report(const scanner *s, ph_sighting sighting)
{
    if (sighting.length)
        s->visit(s->closure, &sighting);
}

static bool scan_symbols(const scanner *s, Elf_Scn *section)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !gelf_getshdr(section, &header))
        return damaged(s->name, "symbol table");
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        bool is_defined = symbol.st_shndx != SHN_UNDEF;
        if (is_defined && type != STT_FUNC && type != STT_GNU_IFUNC)
            continue;
        const char *name = elf_strptr(s->elf, header.sh_link, symbol.st_name);
        if (!name)
            return damaged(s->name, "symbol names");
        report(s, (ph_sighting){is_defined ? PH_SEEN_DEFINED : PH_SEEN_IMPORTED, name,
                                .length = strcspn(name, "@")}); /* without a version */
    }
    return true;
}

static bool open_section(Elf_Scn *section, ph_cursor *content)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) ||
        (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
        return false;
    Elf_Data *data = elf_getdata(section, NULL);
    if (data)
        *content = ph_cursor_over(data->d_buf, data->d_buf ? data->d_size : 0);
    return data;
}

/* Splits off the next bytes, or none if there are too few. */
static ph_cursor take(ph_cursor *from, uint64_t size)
{
    if (size > ph_cursor_left(from)) {
        *from = (ph_cursor){from->end, from->end, PH_CURSOR_TRUNCATED};
        size = 0;
    }
    from->at += size;
    return ph_cursor_over(from->at - size, size);
}

static uint64_t take_number(const scanner *s, ph_cursor *from, size_t width)
{
    ph_cursor bytes = take(from, width);
    uint64_t number = 0;
    for (size_t i = 0; i < ph_cursor_left(&bytes); i++)
        number = number << 8 | bytes.at[s->is_big_endian ? i : width - 1 - i];
    return number;
}

/* A descriptor is a GUID, a checksum, and the name that has that GUID after its length. */
static bool scan_descriptors(const scanner *s, Elf_Scn *section)
{
    ph_cursor content;
    if (!open_section(section, &content))
        return damaged(s->name, "probe descriptors");
    while (ph_cursor_left(&content)) {
        take(&content, sizeof(uint64_t));
        uint64_t checksum = take_number(s, &content, sizeof checksum);
        ph_cursor name = take(&content, ph_get_varint(&content));
        if (content.fault)
            return damaged(s->name, "probe descriptors");
        report(s, (ph_sighting){PH_SEEN_PROBED, (const char *)name.at, ph_cursor_left(&name),
                                checksum});
    }
    return true;
}

/* Linkers store "hash" as the end of "rehash", where only DWARF 5's table of offsets finds it. */
static void scan_string_tails(const scanner *s, ph_cursor strings, ph_cursor offsets)
{
    enum { VERSION_AND_PADDING = 4, LONGEST_TAIL = 1024 };
    size_t size = ph_cursor_left(&strings);
    while (ph_cursor_left(&offsets)) {
        size_t width = sizeof(uint32_t);
        uint64_t unit_size = take_number(s, &offsets, width);
        if (unit_size == UINT32_MAX) {
            width = sizeof(uint64_t);
            unit_size = take_number(s, &offsets, width);
        }
        ph_cursor unit = take(&offsets, unit_size);
        take(&unit, VERSION_AND_PADDING);
        while (ph_cursor_left(&unit)) {
            uint64_t at = take_number(s, &unit, width);
            if (!at || at >= size || !strings.at[at - 1])
                continue;
            const char *tail = (const char *)strings.at + at;
            const char *end = memchr(tail, 0, size - at < LONGEST_TAIL ? size - at : LONGEST_TAIL);
            if (end)
                report(s, (ph_sighting){PH_SEEN_IN_DEBUG, tail, .length = (size_t)(end - tail)});
        }
    }
}

/* These only add to the symbols, and libelf may lack their compression, so failing is no error. */
static void scan_debug_strings(const scanner *s, Elf_Scn *section, Elf_Scn *offset_section)
{
    ph_cursor strings, offsets;
    if (!open_section(section, &strings)) {
        ph_complain("warning: going on without the debug strings of %s: %s", s->name,
                    elf_errmsg(-1));
        return;
    }
    if (offset_section && open_section(offset_section, &offsets))
        scan_string_tails(s, strings, offsets);
    ph_sighting sighting = {.evidence = PH_SEEN_IN_DEBUG};
    while ((sighting.name = ph_get_string(&strings, &sighting.length)))
        report(s, sighting);
}

static void note_compilers(ph_elf_file *file, Elf_Scn *section)
{
    ph_cursor comments;
    if (!open_section(section, &comments))
        return;
    size_t length;
    for (const char *comment; (comment = ph_get_string(&comments, &length));) {
        file->names_gcc |= strstr(comment, "GCC: ") != NULL;
        file->names_llvm |= strstr(comment, "clang") || strstr(comment, "rustc");
    }
}

static bool scan_sections(const scanner *s, size_t section_names)
{
    Elf_Scn *symbols = NULL, *dynamic_symbols = NULL, *strings = NULL, *string_offsets = NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(s->elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header)
                               ? elf_strptr(s->elf, section_names, header.sh_name)
                               : NULL;
        if (!name)
            return damaged(s->name, "section names");
        /* Its dots would be taken for suffixes, and its inlinees are in tables of Go's own. */
        if (strcmp(name, ".go.buildinfo") == 0) {
            ph_complain(
                "%s is built by Go, and match knows only how LLVM and GCC look functions up; "
                "'go build -gcflags=-m' shows what a profile has changed",
                s->name);
            return false;
        }
        if (header.sh_type == SHT_SYMTAB)
            symbols = section;
        else if (header.sh_type == SHT_DYNSYM)
            dynamic_symbols = section;
        else if (strcmp(name, ".comment") == 0)
            note_compilers(s->file, section);
        else if (strcmp(name, ".debug_str") == 0)
            strings = section;
        else if (strcmp(name, ".debug_str_offsets") == 0)
            string_offsets = section;
        else if (strcmp(name, ".pseudo_probe_desc") == 0 && !scan_descriptors(s, section))
            return false;
    }
    if (strings)
        scan_debug_strings(s, strings, string_offsets);
    s->file->has_symbol_table |= symbols != NULL;
    return (!symbols && !dynamic_symbols) || scan_symbols(s, symbols ? symbols : dynamic_symbols);
}

static bool scan_object(scanner s)
{
    if (elf_kind(s.elf) != ELF_K_ELF)
        return refuse_format(s.elf, s.name);
    GElf_Ehdr header;
    if (!gelf_getehdr(s.elf, &header))
        return damaged(s.name, "header");
    if (header.e_type == ET_CORE) {
        ph_complain("%s is a core dump; give the program", s.name);
        return false;
    }
    /* Where the table lies past the end of the file, libelf just finds no sections. */
    size_t sections, section_names;
    if (elf_getshdrnum(s.elf, &sections) != 0 || (header.e_shoff && !sections) ||
        elf_getshdrstrndx(s.elf, &section_names) != 0)
        return damaged(s.name, "table of sections");
    s.file->is_unlinked |= header.e_type == ET_REL;
    s.is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    return scan_sections(&s, section_names);
}

/* Moves *end past the member. */
static bool scan_member(scanner s, uint64_t *end)
{
    const Elf_Arhdr *header = elf_getarhdr(s.elf);
    if (!header)
        return damaged(s.file->name, "members");
    *end = (uint64_t)elf_getbase(s.elf) + (uint64_t)header->ar_size;
    if (header->ar_name[0] == '/') /* the archive's own tables */
        return true;
    char *name = ph_sprintf("%s(%s)", s.file->name, header->ar_name);
    s.name = name;
    bool scanned = scan_object(s);
    free(name);
    return scanned;
}

static bool scan_archive(scanner s)
{
    ph_elf_file *file = s.file;
    uint64_t end = SARMAG;
    Elf_Cmd next = ELF_C_READ_MMAP;
    while ((s.elf = elf_begin(file->fd, next, file->elf))) {
        bool scanned = scan_member(s, &end);
        next = elf_next(s.elf);
        elf_end(s.elf);
        if (!scanned)
            return false;
    }
    /* A bad header looks like the end, which may have one byte of padding. */
    if (end + 1 < file->size)
        return damaged(file->name, "members");
    if (!file->is_unlinked)
        ph_complain("%s is an archive without object files", file->name);
    return file->is_unlinked;
}

bool ph_elf_file_scan(ph_elf_file *file, ph_sighting_visitor visit, void *closure)
{
    scanner s = {file, visit, closure, file->elf, .name = file->name};
    return elf_kind(file->elf) == ELF_K_AR ? scan_archive(s) : scan_object(s);
}
