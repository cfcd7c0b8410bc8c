#include "cli/collect/mappings.h"

#include "cli/output/message.h"
#include "common/memory.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    char *path;
    char *id; /* or NULL */
} known_file;

typedef struct {
    ph_mapping range;
    const char *path;        /* a known_file's */
    const ph_binary *binary; /* NULL for any other file */
} mapped_file;

typedef struct {
    int pid;
    PH_ARRAY(mapped_file) mappings; /* none overlaps another */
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

void ph_mappings_init(ph_mappings *mappings, const ph_binaries *binaries)
{
    *mappings =
        (ph_mappings){binaries, .uses = must_have(calloc(binaries->count, sizeof(ph_binary_use)))};
}

void ph_mappings_clear(ph_mappings *mappings)
{
    tdestroy(mappings->files, free_file);
    tdestroy(mappings->processes, free_process);
    for (size_t i = 0; i < mappings->binaries->count; i++)
        free(mappings->uses[i].other_build);
    free(mappings->uses);
}

static known_file *intern_file(ph_mappings *mappings, const char *path)
{
    void *node = tfind(&(known_file){.path = (char *)path}, &mappings->files, compare_files);
    if (node)
        return *(known_file **)node;
    known_file *file = must_have(calloc(1, sizeof *file));
    file->path = must_have(strdup(path));
    must_have(tsearch(file, &mappings->files, compare_files));
    return file;
}

static process *find_process(const ph_mappings *mappings, int pid)
{
    void *node = tfind(&(process){.pid = pid}, &mappings->processes, compare_processes);
    return node ? *(process **)node : NULL;
}

void ph_mappings_identify(ph_mappings *mappings, const char *path, const char *id)
{
    known_file *file = intern_file(mappings, path);
    free(file->id);
    file->id = must_have(strdup(id));
}

static void add(ph_mappings *mappings, int pid, mapped_file mapped)
{
    process *owner = find_process(mappings, pid);
    if (!owner) {
        owner = must_have(calloc(1, sizeof *owner));
        owner->pid = pid;
        must_have(tsearch(owner, &mappings->processes, compare_processes));
    }
    PH_APPEND(&owner->mappings, mapped);
}

/* What lies on either side of the hole stays. */
static void unmap(ph_mappings *mappings, int pid, ph_mapping hole)
{
    process *owner = find_process(mappings, pid);
    uint64_t end = hole.start + hole.size;
    for (size_t i = owner ? owner->mappings.count : 0; i-- > 0;) {
        mapped_file rest = owner->mappings.items[i];
        ph_mapping old = rest.range;
        uint64_t old_end = old.start + old.size;
        if (old_end <= hole.start || end <= old.start)
            continue;
        owner->mappings.items[i] = owner->mappings.items[--owner->mappings.count];
        if (old.start < hole.start) {
            rest.range = (ph_mapping){old.start, hole.start - old.start, old.offset};
            add(mappings, pid, rest);
        }
        if (end < old_end) {
            rest.range = (ph_mapping){end, old_end - end, old.offset + (end - old.start)};
            add(mappings, pid, rest);
        }
    }
}

static void note_namesake(ph_mappings *mappings, const char *id, const char *path)
{
    const char *mark = strstr(path, " (deleted)");
    char *former = must_have(strndup(path, mark ? (size_t)(mark - path) : strlen(path)));
    const ph_binary *binary = ph_binaries_find(mappings->binaries, NULL, former);
    free(former);
    if (!binary)
        return;
    ph_binary_use *use = &mappings->uses[binary->index];
    use->was_replaced |= mark != NULL;
    if (id && !use->other_build)
        use->other_build = must_have(strdup(id));
}

void ph_mappings_map(ph_mappings *mappings, int pid, ph_mapping mapping, const char *id,
                     const char *path)
{
    const known_file *file = intern_file(mappings, path);
    id = id ? id : file->id;
    mapped_file mapped = {mapping, file->path, ph_binaries_find(mappings->binaries, id, path)};
    unmap(mappings, pid, mapping);
    add(mappings, pid, mapped);
    if (!mapped.binary) {
        note_namesake(mappings, id, path);
        return;
    }
    mappings->uses[mapped.binary->index].was_mapped = true;
    mappings->uses[mapped.binary->index].was_mapped_unchecked |= !id;
    unmap(mappings, PH_ANY_PROCESS, mapping);
    add(mappings, PH_ANY_PROCESS, mapped);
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

static const mapped_file *mapped_at(const ph_mappings *mappings, int pid, uint64_t address)
{
    const process *owner = find_process(mappings, pid);
    for (size_t i = 0; owner && i < owner->mappings.count; i++) {
        const mapped_file *mapped = &owner->mappings.items[i];
        if (address - mapped->range.start < mapped->range.size)
            return mapped;
    }
    return NULL;
}

ph_code_address ph_mappings_resolve(const ph_mappings *mappings, int pid, uint64_t address)
{
    const mapped_file *mapped = mapped_at(mappings, pid, address);
    if (!mapped || !mapped->binary)
        return (ph_code_address){0};
    uint64_t found =
        ph_binary_address(mapped->binary, address - mapped->range.start + mapped->range.offset);
    return (ph_code_address){found ? mapped->binary : NULL, found};
}

const char *ph_mappings_path_at(const ph_mappings *mappings, int pid, uint64_t address)
{
    const mapped_file *mapped = mapped_at(mappings, pid, address);
    return mapped ? mapped->path : NULL;
}

const ph_binary *ph_mappings_binary_from(const ph_mappings *mappings, int pid, const char *path)
{
    const process *owner = find_process(mappings, pid);
    for (size_t i = 0; owner && i < owner->mappings.count; i++) {
        const mapped_file *mapped = &owner->mappings.items[i];
        if (mapped->binary && strcmp(mapped->path, path) == 0)
            return mapped->binary;
    }
    return NULL;
}

bool ph_mappings_check_builds(const ph_mappings *mappings)
{
    for (size_t i = 0; i < mappings->binaries->count; i++) {
        const ph_binary *binary = &mappings->binaries->items[i];
        const ph_binary_use *use = &mappings->uses[i];
        if (use->was_mapped || (!use->was_replaced && !use->other_build))
            continue;
        if (use->was_replaced)
            ph_complain("%s was replaced after the process started; restart the process",
                        binary->name);
        else
            ph_complain(
                "the recording is of build %s, and %s has %s%s; give --binary the file that ran",
                use->other_build, binary->name, *binary->build_id ? "build id " : "no build id",
                binary->build_id);
        return false;
    }
    return true;
}

void ph_mappings_warn(const ph_mappings *mappings)
{
    for (size_t i = 0; i < mappings->binaries->count; i++) {
        const ph_binary *binary = &mappings->binaries->items[i];
        if (!mappings->uses[i].was_mapped)
            ph_complain("warning: no recorded process has loaded %s", binary->name);
        else if (mappings->uses[i].was_mapped_unchecked && *binary->build_id)
            ph_complain(
                "warning: the recording has no build id for %s, so only its name was checked",
                binary->name);
    }
}
