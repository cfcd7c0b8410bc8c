#include "cli/convert/binary.h"

#include "addresses/addresses.h"
#include "cli/convert/units.h"
#include "cli/files/debug_file.h"
#include "cli/files/elf_file.h"
#include "cli/output/message.h"
#include "common/memory.h"

#include <gelf.h>
#include <stdlib.h>

/* A file that the user named. */
typedef struct {
    const char *name;
    const char *path; /* as in ph_binary_file */
    ph_elf_contents contents;
} named_file;

typedef PH_ARRAY(named_file) named_files;

/* Reads the segments too, unless `binary` is NULL. */
static bool read_file(const char *name, ph_elf_contents *contents, ph_binary *binary)
{
    ph_elf_file file;
    bool is_linked = false;
    if (ph_elf_file_open(&file, name)) {
        GElf_Phdr header;
        for (int i = 0; gelf_getphdr(file.elf, i, &header); i++) {
            if (header.p_type != PT_LOAD || !(header.p_flags & PF_X))
                continue;
            is_linked = true;
            if (binary)
                PH_APPEND(&binary->segments,
                          (ph_code_segment){header.p_offset, header.p_filesz, header.p_vaddr});
        }
        if (is_linked)
            *contents = ph_elf_contents_read(file.elf);
        else
            ph_complain("%s is not a linked program or shared library", name);
    }
    ph_elf_file_close(&file);
    return is_linked;
}

/* Returns a path to free(), or NULL after reporting. */
static char *find_code(const named_files *files, const named_file *file)
{
    if (file->contents.has_code)
        return must_have(strdup(file->name));
    for (size_t i = 0; i < files->count; i++) {
        const named_file *other = &files->items[i];
        if (other->contents.has_code && ph_is_debug_file_of(file->name, &other->contents))
            return must_have(strdup(other->name));
    }
    char *found = ph_find_stripped_program(file->name, &file->contents);
    if (!found)
        ph_complain("%s is a debug file, without code; add --binary with the program or library "
                    "of the same build",
                    file->name);
    return found;
}

static bool find_debug_info(const named_files *files, ph_binary *binary,
                            const ph_elf_contents *contents)
{
    if (contents->has_debug_info)
        return true;
    for (size_t i = 0; i < files->count && !binary->debug_path; i++) {
        if (ph_is_debug_file_of(files->items[i].name, contents))
            binary->debug_path = must_have(strdup(files->items[i].name));
    }
    if (!binary->debug_path)
        binary->debug_path = ph_find_debug_file(binary->name, contents);
    return binary->debug_path;
}

static void explain_missing_debug_info(const ph_binary *binary, const ph_elf_contents *contents)
{
    if (contents->debug_link)
        ph_complain("%s has its debug info in %s, and no such file of the same build was found; "
                    "add --binary with the path of that file",
                    binary->name, contents->debug_link);
    else
        ph_complain("%s has no debug info; compile it with -g, or add --binary with its debug "
                    "file or the copy that is not stripped",
                    binary->name);
}

static bool load(const named_files *files, const named_file *file, bool needs_debug_info,
                 ph_binary *binary)
{
    ph_elf_contents contents = {0};
    char *name = find_code(files, file);
    bool was_read = name && read_file(file->path ? file->path : name, &contents, binary);
    binary->name = name;
    if (!was_read)
        return false;
    binary->build_id = must_have(strdup(contents.build_id));
    binary->has_probes = contents.has_probes || file->contents.has_probes;
    binary->real_path = file->path ? must_have(strdup(file->path)) : realpath(binary->name, NULL);
    if (!binary->real_path)
        ph_complain("%s has been deleted; give --binary a copy of the same build", binary->name);
    else
        binary->lacks_debug_info = !find_debug_info(files, binary, &contents);
    bool is_useless = needs_debug_info && binary->lacks_debug_info;
    if (is_useless)
        explain_missing_debug_info(binary, &contents);
    ph_elf_contents_clear(&contents);
    return binary->real_path && !is_useless;
}

static void clear_binary(ph_binary *binary)
{
    free(binary->name);
    free(binary->real_path);
    free(binary->debug_path);
    free(binary->dwp_path);
    free(binary->why_unreadable);
    free(binary->build_id);
    free(binary->segments.items);
}

static bool is_listed(const ph_binaries *binaries, const ph_binary *binary)
{
    for (size_t i = 0; i < binaries->count; i++) {
        const ph_binary *other = &binaries->items[i];
        if (*binary->build_id ? strcmp(binary->build_id, other->build_id) == 0
                              : strcmp(binary->real_path, other->real_path) == 0)
            return true;
    }
    return false;
}

static bool agree_on_probes(const ph_binary *first, const ph_binary *other)
{
    if (first->lacks_debug_info || other->lacks_debug_info)
        return true;
    if (first->has_probes != other->has_probes)
        ph_complain("%s has pseudo probes and %s has none, and one profile cannot hold both kinds; "
                    "compile both with -fpseudo-probe-for-profiling, or neither",
                    (first->has_probes ? first : other)->name,
                    (first->has_probes ? other : first)->name);
    return first->has_probes == other->has_probes;
}

static bool load_all(ph_binaries *binaries, const ph_binary_file *given, size_t count,
                     bool needs_debug_info)
{
    *binaries = (ph_binaries){0};
    named_files files = {0};
    ph_package_names packages = {0};
    bool loaded = true;
    for (size_t i = 0; i < count && loaded; i++) {
        if (ph_is_package_name(given[i].name)) {
            PH_APPEND(&packages, given[i].name);
            continue;
        }
        named_file file = {.name = given[i].name, .path = given[i].path};
        loaded = read_file(file.path ? file.path : file.name, &file.contents, NULL);
        PH_APPEND(&files, file);
    }
    for (size_t i = 0; i < files.count && loaded; i++) {
        ph_binary binary = {.index = binaries->count};
        loaded = load(&files, &files.items[i], needs_debug_info, &binary);
        if (!loaded || is_listed(binaries, &binary)) {
            clear_binary(&binary);
            continue;
        }
        if (!binary.lacks_debug_info)
            loaded = needs_debug_info ? ph_binary_read_units(&binary, &packages)
                                      : ph_binary_try_units(&binary, &packages);
        PH_APPEND(binaries, binary);
        loaded = loaded && agree_on_probes(binaries->items, &binary);
    }
    loaded = loaded && ph_packages_are_used(&packages, binaries);
    free((void *)packages.items);
    for (size_t i = 0; i < files.count; i++)
        ph_elf_contents_clear(&files.items[i].contents);
    free(files.items);
    return loaded;
}

bool ph_binaries_load_one(ph_binaries *binaries, const char *name, const char *path,
                          const char *debug_path, const char *dwp_path)
{
    *binaries = (ph_binaries){0};
    ph_binary binary = {.name = must_have(strdup(name)),
                        .real_path = must_have(strdup(path)),
                        .debug_path = debug_path ? must_have(strdup(debug_path)) : NULL,
                        .dwp_path = dwp_path ? must_have(strdup(dwp_path)) : NULL};
    ph_elf_contents code = {0}, debug = {0};
    bool loaded =
        read_file(path, &code, &binary) && (!debug_path || read_file(debug_path, &debug, NULL));
    binary.build_id = must_have(strdup(loaded ? code.build_id : ""));
    binary.has_probes = code.has_probes || debug.has_probes;
    loaded = loaded && ph_binary_read_units(&binary, NULL);
    PH_APPEND(binaries, binary);
    ph_elf_contents_clear(&code);
    ph_elf_contents_clear(&debug);
    return loaded;
}

bool ph_binaries_load_as_they_are(ph_binaries *binaries, const ph_binary_file *given, size_t count)
{
    return load_all(binaries, given, count, false);
}

bool ph_binaries_load(ph_binaries *binaries, const char *const *names, size_t count)
{
    PH_ARRAY(ph_binary_file) given = {0};
    for (size_t i = 0; i < count; i++)
        PH_APPEND(&given, (ph_binary_file){.name = names[i]});
    bool loaded = load_all(binaries, given.items, given.count, true);
    free(given.items);
    return loaded;
}

void ph_binaries_clear(ph_binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++)
        clear_binary(&binaries->items[i]);
    free(binaries->items);
}

static bool has_id(const ph_binary *binary, const char *id)
{
    /* perf cuts a long id to this, and some versions pad a short one with zeros. */
    enum { PERF_ID_DIGITS = 40 };
    size_t length = strnlen(binary->build_id, PERF_ID_DIGITS);
    return length &&
           (strcmp(id, binary->build_id) == 0 ||
            (strncmp(id, binary->build_id, length) == 0 && !id[length + strspn(id + length, "0")]));
}

static bool has_name(const ph_binary *binary, const char *path)
{
    return strcmp(basename(path), basename(binary->real_path)) == 0 ||
           strcmp(basename(path), basename(binary->name)) == 0;
}

const ph_binary *ph_binaries_find(const ph_binaries *binaries, const char *id, const char *path)
{
    const ph_binary *same_name = NULL;
    for (size_t i = 0; i < binaries->count; i++) {
        const ph_binary *binary = &binaries->items[i];
        if (id ? has_id(binary, id) : strcmp(path, binary->real_path) == 0)
            return binary;
        if (!id && !same_name && has_name(binary, path))
            same_name = binary;
    }
    return same_name;
}

const ph_binary *ph_binaries_first_without_id(const ph_binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++) {
        if (!ph_is_build_id(binaries->items[i].build_id, strlen(binaries->items[i].build_id)))
            return &binaries->items[i];
    }
    return NULL;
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
