#include "cli/collect/mappings.h"

#include "cli/memory.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    char *path;
    char *id;
} known_file;

typedef struct {
    int pid;
    PH_ARRAY(ph_mapping) mappings; /* of the binary; none overlaps another */
} process;

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const known_file *)a)->path, ((const known_file *)b)->path);
}

static int compare_processes(const void *a, const void *b)
{
    int left = ((const process *)a)->pid, right = ((const process *)b)->pid;
    return (left > right) - (left < right);
}

static void free_file(void *node)
{
    known_file *file = node;
    free(file->path);
    free(file->id);
    free(file);
}

static void free_process(void *node)
{
    free(((process *)node)->mappings.items);
    free(node);
}

void ph_mappings_clear(ph_mappings *mappings)
{
    tdestroy(mappings->files, free_file);
    tdestroy(mappings->processes, free_process);
    free(mappings->other_build);
}

static known_file *find_file(const ph_mappings *mappings, const char *path)
{
    void *node = tfind(&(known_file){.path = (char *)path}, &mappings->files, compare_files);
    return node ? *(known_file **)node : NULL;
}

static process *find_process(const ph_mappings *mappings, int pid)
{
    void *node = tfind(&(process){.pid = pid}, &mappings->processes, compare_processes);
    return node ? *(process **)node : NULL;
}

void ph_mappings_identify(ph_mappings *mappings, const char *path, const char *id)
{
    known_file *file = find_file(mappings, path);
    if (!file) {
        file = ph_must(calloc(1, sizeof *file));
        file->path = ph_must(strdup(path));
        ph_must(tsearch(file, &mappings->files, compare_files));
    }
    free(file->id);
    file->id = ph_must(strdup(id));
}

bool ph_mappings_is_binary(const ph_mappings *mappings, const char *path)
{
    const known_file *file = find_file(mappings, path);
    return file ? ph_binary_has_id(mappings->binary, file->id)
                : ph_binary_has_name(mappings->binary, path);
}

static void add(ph_mappings *mappings, int pid, ph_mapping mapping)
{
    process *owner = find_process(mappings, pid);
    if (!owner) {
        owner = ph_must(calloc(1, sizeof *owner));
        owner->pid = pid;
        ph_must(tsearch(owner, &mappings->processes, compare_processes));
    }
    PH_APPEND(&owner->mappings, mapping);
}

/* What lies on either side of the hole stays. */
static void unmap(ph_mappings *mappings, int pid, ph_mapping hole)
{
    process *owner = find_process(mappings, pid);
    uint64_t end = hole.start + hole.size;
    for (size_t i = owner ? owner->mappings.count : 0; i-- > 0;) {
        ph_mapping old = owner->mappings.items[i];
        uint64_t old_end = old.start + old.size;
        if (old_end <= hole.start || end <= old.start)
            continue;
        owner->mappings.items[i] = owner->mappings.items[--owner->mappings.count];
        if (old.start < hole.start)
            add(mappings, pid, (ph_mapping){old.start, hole.start - old.start, old.offset});
        if (end < old_end)
            add(mappings, pid, (ph_mapping){end, old_end - end, old.offset + (end - old.start)});
    }
}

static void note_namesake(ph_mappings *mappings, const char *path)
{
    const known_file *file = find_file(mappings, path);
    if (file && !mappings->other_build && ph_binary_has_name(mappings->binary, path))
        mappings->other_build = ph_must(strdup(file->id));
    const char *mark = strstr(path, " (deleted)");
    if (mark) {
        char *former = ph_must(strndup(path, (size_t)(mark - path)));
        mappings->was_replaced |= ph_binary_has_name(mappings->binary, former);
        free(former);
    }
}

void ph_mappings_map(ph_mappings *mappings, int pid, ph_mapping mapping, const char *path)
{
    unmap(mappings, pid, mapping);
    if (!ph_mappings_is_binary(mappings, path)) {
        note_namesake(mappings, path);
        return;
    }
    mappings->was_mapped = true;
    mappings->was_mapped_unchecked |= !find_file(mappings, path);
    add(mappings, pid, mapping);
    unmap(mappings, PH_ANY_PROCESS, mapping);
    add(mappings, PH_ANY_PROCESS, mapping);
}

void ph_mappings_fork(ph_mappings *mappings, int parent, int child)
{
    if (parent == child) /* a thread */
        return;
    ph_mappings_exec(mappings, child); /* its id may have been used before */
    const process *from = find_process(mappings, parent);
    for (size_t i = 0; from && i < from->mappings.count; i++)
        add(mappings, child, from->mappings.items[i]);
}

void ph_mappings_exec(ph_mappings *mappings, int pid)
{
    process *owner = find_process(mappings, pid);
    if (owner)
        owner->mappings.count = 0;
}

uint64_t ph_mappings_resolve(const ph_mappings *mappings, int pid, uint64_t address)
{
    const process *owner = find_process(mappings, pid);
    for (size_t i = 0; owner && i < owner->mappings.count; i++) {
        const ph_mapping *mapping = &owner->mappings.items[i];
        if (address - mapping->start < mapping->size)
            return ph_binary_address(mappings->binary, address - mapping->start + mapping->offset);
    }
    return 0;
}
