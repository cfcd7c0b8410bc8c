/* The places are GDB's. libdw knows them too, but goes on to ask the servers in $DEBUGINFOD_URLS,
 * and cannot go from a debug file back to its program. */
#include "cli/files/debug_file.h"

#include "common/memory.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

typedef PH_ARRAY(char *) path_list;

char *ph_elf_build_id(Elf *elf)
{
    static const char digits[] = "0123456789abcdef";
    const void *id;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
    ph_buffer hex = {0};
    for (ssize_t i = 0; i < size; i++) {
        unsigned byte = ((const unsigned char *)id)[i];
        ph_put_bytes(&hex, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
    }
    return must_have(ph_buffer_take_string(&hex));
}

ph_elf_contents ph_elf_contents_read(Elf *elf)
{
    ph_elf_contents contents = {.build_id = ph_elf_build_id(elf)};
    const char *link = dwelf_elf_gnu_debuglink(elf, &contents.debug_link_crc);
    contents.debug_link = link ? must_have(strdup(link)) : NULL;
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name || header.sh_type == SHT_NOBITS)
            continue;
        contents.has_code |= (header.sh_flags & SHF_EXECINSTR) != 0;
        contents.has_debug_info |= strcmp(name, ".debug_line") == 0;
        contents.has_probes |= strcmp(name, ".pseudo_probe") == 0;
    }
    return contents;
}

void ph_elf_contents_clear(ph_elf_contents *contents)
{
    free(contents->build_id);
    free(contents->debug_link);
    *contents = (ph_elf_contents){0};
}

/* Says nothing of a file that is absent or not ELF, as most candidates are. `crc` may be NULL. */
static ph_elf_contents peek(const char *path, uint32_t *crc)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    ph_elf_contents contents = {0};
    if (elf_kind(elf) == ELF_K_ELF) {
        contents = ph_elf_contents_read(elf);
        size_t size;
        const char *bytes = crc ? elf_rawfile(elf, &size) : NULL;
        if (bytes)
            *crc = (uint32_t)crc32_z(0, (const Bytef *)bytes, size);
    }
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return contents;
}

bool ph_is_debug_file_of(const char *path, const ph_elf_contents *program)
{
    uint32_t crc = 0;
    ph_elf_contents found = peek(path, *program->build_id ? NULL : &crc);
    bool fits = found.has_debug_info &&
                (*program->build_id ? strcmp(found.build_id, program->build_id) == 0
                                    : program->debug_link && crc == program->debug_link_crc);
    ph_elf_contents_clear(&found);
    return fits;
}

static const char *debug_directory(void)
{
    const char *given = getenv("PROFHUB_DEBUG_DIR");
    return given && *given ? given : "/usr/lib/debug";
}

static void add_by_build_id(path_list *places, const char *id, const char *suffix)
{
    if (*id)
        PH_APPEND(places,
                  ph_sprintf("%s/.build-id/%.2s/%s%s", debug_directory(), id, id + 2, suffix));
}

/* Returns the real directory to free(), and *name within the same allocation; or NULL. */
static char *split_path(const char *path, char **name)
{
    char *directory = realpath(path, NULL);
    if (directory) {
        *name = strrchr(directory, '/') + 1;
        (*name)[-1] = '\0';
    }
    return directory;
}

/* Frees the list, but for the path that it returns. */
static char *take_first(path_list *places, bool (*fits)(const char *place, const void *closure),
                        const void *closure)
{
    char *found = NULL;
    for (size_t i = 0; i < places->count; i++) {
        if (!found && fits(places->items[i], closure))
            found = places->items[i];
        else
            free(places->items[i]);
    }
    free((void *)places->items);
    return found;
}

static bool has_debug_info_of(const char *place, const void *program)
{
    return ph_is_debug_file_of(place, program);
}

char *ph_find_debug_file(const char *path, const ph_elf_contents *program)
{
    path_list places = {0};
    add_by_build_id(&places, program->build_id, ".debug");
    char *name, *directory = split_path(path, &name);
    if (directory) {
        char *usual_name = ph_sprintf("%s.debug", name);
        const char *link = program->debug_link ? program->debug_link : usual_name;
        PH_APPEND(&places, ph_sprintf("%s/%s", directory, link));
        PH_APPEND(&places, ph_sprintf("%s/.debug/%s", directory, link));
        PH_APPEND(&places, ph_sprintf("%s%s/%s", debug_directory(), directory, link));
        free(usual_name);
    }
    free(directory);
    return take_first(&places, has_debug_info_of, program);
}

static bool has_code_of(const char *place, const void *debug_path)
{
    ph_elf_contents found = peek(place, NULL);
    bool fits = found.has_code && ph_is_debug_file_of(debug_path, &found);
    ph_elf_contents_clear(&found);
    return fits;
}

char *ph_find_stripped_program(const char *path, const ph_elf_contents *debug_file)
{
    path_list places = {0};
    add_by_build_id(&places, debug_file->build_id, "");
    char *name, *directory = split_path(path, &name);
    if (directory) {
        char *suffix = strrchr(name, '.');
        if (suffix)
            *suffix = '\0';
        PH_APPEND(&places, ph_sprintf("%s/%s", directory, name));
        PH_APPEND(&places, ph_sprintf("%s/../%s", directory, name));
        size_t root = strlen(debug_directory());
        if (strncmp(directory, debug_directory(), root) == 0)
            PH_APPEND(&places, ph_sprintf("%s/%s", directory + root, name));
    }
    free(directory);
    return take_first(&places, has_code_of, path);
}
