#include "cli/trace/code_map.h"

#include "cli/files/debug_file.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Linkers put the note just after the headers. NULL if the process has just ended. */
static char *build_id_at(pid_t thread, uint64_t start)
{
    enum { FIRST_PAGE = 4096 };
    union {
        Elf64_Ehdr header;
        char bytes[FIRST_PAGE];
    } page;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process */
    const struct iovec theirs = {(void *)(uintptr_t)start, sizeof page};
    if (process_vm_readv(thread, &(struct iovec){&page, sizeof page}, 1, &theirs, 1, 0) <= 0)
        return errno == ESRCH ? NULL : must_have(strdup(""));
    /* The table of sections is not in memory. */
    page.header.e_shoff = page.header.e_shnum = page.header.e_shstrndx = 0;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(page.bytes, sizeof page);
    char *id = ph_elf_build_id(elf);
    elf_end(elf);
    return id;
}

static bool cut_deleted_mark(char *path)
{
    char *mark = strstr(path, PH_DELETED_MARK);
    if (mark)
        *mark = '\0';
    return mark;
}

char *ph_link_target(const char *link)
{
    char target[PATH_MAX];
    ssize_t length = readlink(link, target, sizeof target - 1);
    target[length < 0 ? 0 : length] = '\0';
    cut_deleted_mark(target);
    return must_have(strdup(target));
}

/* Returns a path to free() that opens the mapped file, or NULL. */
static char *path_from_here(pid_t thread, const ph_mapped_file *file)
{
    char *link = ph_sprintf("/proc/%d/exe", thread);
    char *program = ph_link_target(link);
    bool is_program = *program && strcmp(program, file->path) == 0;
    free(program);
    if (is_program)
        return link;
    free(link);
    return *file->path == '/' && !file->is_deleted
               ? ph_sprintf("/proc/%d/root%s", thread, file->path)
               : NULL;
}

static char *build_id_in_file(pid_t thread, const ph_mapped_file *file)
{
    char *path = path_from_here(thread, file);
    struct stat info;
    /* To open a device may have effects. */
    bool is_regular = path && stat(path, &info) == 0 && S_ISREG(info.st_mode);
    int fd = is_regular ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    free(path);
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    char *id = ph_elf_build_id(elf);
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return id;
}

static const ph_mapped_file *intern(ph_mapped_files *files, ph_mapped_file wanted, pid_t thread,
                                    uint64_t header, ph_id_source source)
{
    for (size_t i = 0; i < files->count; i++) {
        const ph_mapped_file *known = files->items[i];
        if (known->inode == wanted.inode && known->device == wanted.device &&
            strcmp(known->path, wanted.path) == 0)
            return known;
    }
    wanted.build_id = source == PH_IDS_FROM_MEMORY ? build_id_at(thread, header)
                                                   : build_id_in_file(thread, &wanted);
    if (!wanted.build_id)
        return NULL;
    wanted.path = must_have(strdup(wanted.path));
    ph_mapped_file *file = must_have(malloc(sizeof *file));
    *file = wanted;
    PH_APPEND(files, file);
    return file;
}

static uint64_t take_number(char **at, int base)
{
    uint64_t number = strtoull(*at, at, base);
    *at += **at != '\0';
    return number;
}

/* A line is START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH. */
void ph_code_map_read(ph_code_map *map, pid_t thread, ph_mapped_files *files, ph_id_source source)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/maps", thread);
    FILE *lines = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;
    uint64_t header = 0, header_inode = 0;
    while (lines && getline(&line, &capacity, lines) > 0) {
        char *at = line;
        *strchrnul(line, '\n') = '\0';
        ph_code_mapping mapping = {.start = take_number(&at, 16)};
        mapping.end = take_number(&at, 16);
        const char *permissions = strsep(&at, " ");
        if (!at)
            continue;
        mapping.offset = take_number(&at, 16);
        ph_mapped_file file = {.device = take_number(&at, 16) << 32};
        file.device |= take_number(&at, 16);
        file.inode = take_number(&at, 10);
        file.path = at + strspn(at, " ");
        file.is_deleted = cut_deleted_mark(file.path);
        if (!mapping.offset) {
            header = mapping.start;
            header_inode = file.inode;
        }
        if (!strchr(permissions, 'x'))
            continue;
        mapping.file = intern(files, file, thread,
                              file.inode && file.inode == header_inode ? header : 0, source);
        if (mapping.file)
            PH_APPEND(map, mapping);
    }
    free(line);
    if (lines)
        fclose(lines);
}

const ph_code_mapping *ph_code_map_find(const ph_code_map *map, uint64_t address)
{
    for (size_t low = 0, high = map->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (address < map->items[middle].start)
            high = middle;
        else if (address >= map->items[middle].end)
            low = middle + 1;
        else
            return &map->items[middle];
    }
    return NULL;
}

void ph_mapped_files_clear(ph_mapped_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i]->path);
        free(files->items[i]->build_id);
        free(files->items[i]);
    }
    free((void *)files->items);
}
