#include "cli/converter/check.h"

#include "cli/files/debug_file.h"
#include "cli/files/elf_file.h"
#include "cli/output/message.h"

#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

static bool lies_within(const ph_elf_file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

static bool is_whole(const ph_elf_file *file)
{
    GElf_Ehdr header;
    size_t sections;
    /* Where the table lies past the end of the file, libelf just finds no sections. */
    if (!gelf_getehdr(file->elf, &header) || elf_getshdrnum(file->elf, &sections) != 0 ||
        (header.e_shoff && !sections))
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr part;
        if (!gelf_getshdr(section, &part) ||
            (part.sh_type != SHT_NOBITS && !lies_within(file, part.sh_offset, part.sh_size)))
            return false;
    }
    return true;
}

static bool open_quietly(ph_elf_file *file, const char *path)
{
    ph_buffer complaint = {0};
    ph_buffer *before = ph_complaints_divert(&complaint);
    bool opened = ph_elf_file_open(file, path);
    ph_complaints_divert(before);
    ph_buffer_clear(&complaint);
    return opened && elf_kind(file->elf) == ELF_K_ELF;
}

static bool read_contents(const char *path, const char *name, const char *build_id,
                          ph_elf_contents *contents)
{
    ph_elf_file file;
    if (!open_quietly(&file, path))
        ph_complain("%s is not an ELF file", name);
    else if (!is_whole(&file))
        ph_complain("%s is truncated or damaged; push the whole file", name);
    else
        *contents = ph_elf_contents_read(file.elf);
    ph_elf_file_close(&file);
    if (!contents->build_id)
        return false;
    if (!*contents->build_id)
        ph_complain("%s has no build id; push the linked file, and link it with -Wl,--build-id",
                    name);
    else if (strcmp(contents->build_id, build_id) != 0)
        ph_complain("%s has the build id %.128s, not %s; push the files of that build", name,
                    contents->build_id, build_id);
    return strcmp(contents->build_id, build_id) == 0;
}

static bool is_whole_package(void)
{
    ph_elf_file file;
    bool is_usable = open_quietly(&file, "dwp") && is_whole(&file);
    ph_elf_file_close(&file);
    if (!is_usable)
        ph_complain("the DWARF package is truncated or damaged; push the whole file");
    return is_usable;
}

/* llvm-profgen drops the functions of a unit whose .dwo file it cannot read. */
static bool check_split_units(const ph_binary *binary)
{
    if (binary->missing_units == PH_MOST_UNITS)
        ph_complain("%s was compiled with -gsplit-dwarf, and its DWARF package is missing; run "
                    "'llvm-dwp -e BINARY -o BINARY.dwp', and then 'profhub push-binary'",
                    binary->name);
    else if (binary->missing_units == PH_SOME_UNITS)
        ph_complain("warning: parts of %s were compiled with -gsplit-dwarf, and without a DWARF "
                    "package their samples are left out",
                    binary->name);
    return binary->missing_units != PH_MOST_UNITS;
}

bool ph_uploaded_binary_load(ph_binaries *binaries, const char *name, const char *build_id)
{
    *binaries = (ph_binaries){0};
    ph_elf_contents code = {0}, debug = {0};
    bool has_debug_file = access("debug", F_OK) == 0;
    bool has_package = access("dwp", F_OK) == 0;
    bool loaded = read_contents("code", name, build_id, &code) &&
                  (!has_debug_file || read_contents("debug", "the debug file", build_id, &debug)) &&
                  (!has_package || is_whole_package());
    if (loaded && !code.has_code)
        ph_complain("%s is a debug file, without code; push the program, and give this file as "
                    "--debug-file",
                    name);
    else if (loaded && !code.has_debug_info && !debug.has_debug_info)
        ph_complain(
            "%s has no debug info%s; compile it with -g, and push it before it is stripped, "
            "or with --debug-file",
            name, has_debug_file ? ", nor has the debug file" : "");
    loaded = loaded && code.has_code && (code.has_debug_info || debug.has_debug_info) &&
             ph_binaries_load_one(binaries, name, "code", debug.has_debug_info ? "debug" : NULL,
                                  has_package ? "dwp" : NULL) &&
             check_split_units(binaries->items);
    if (loaded && !binaries->items->has_units) {
        ph_complain("the debug info of %s is damaged, or describes no compiled code; compile it "
                    "with -g, and push it again",
                    name);
        loaded = false;
    }
    ph_elf_contents_clear(&code);
    ph_elf_contents_clear(&debug);
    return loaded;
}
