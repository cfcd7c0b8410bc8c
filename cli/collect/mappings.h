/* mappings.h: which files each recorded process has in memory, as the recording goes on. */
#ifndef PH_CLI_COLLECT_MAPPINGS_H
#define PH_CLI_COLLECT_MAPPINGS_H

#include "cli/convert/binary.h"

/* Stands for the process of a sample that names none. It has the latest mappings of them all. */
enum { PH_ANY_PROCESS = -2 };

typedef struct {
    uint64_t start;
    uint64_t size;
    uint64_t offset;
} ph_mapping;

/* What the recording has shown of one binary. */
typedef struct {
    bool was_mapped;
    bool was_mapped_unchecked; /* known by its name alone */
    bool was_replaced;         /* a deleted file of its name was mapped */
    char *other_build;         /* the id of a mapped file that only has its name, or NULL */
} ph_binary_use;

typedef struct {
    const ph_binaries *binaries;
    ph_binary_use *uses; /* by the binary's index */
    void *files;         /* a tsearch() tree, by path */
    void *processes;     /* likewise, by id */
} ph_mappings;

void ph_mappings_init(ph_mappings *mappings, const ph_binaries *binaries);
void ph_mappings_clear(ph_mappings *mappings);

/* Gives the build id to assume for mappings of the path that have none of their own. */
void ph_mappings_identify(ph_mappings *mappings, const char *path, const char *id);

/* Takes every mapping of code. `id` is the file's build id in hex, or NULL if it is not known. */
void ph_mappings_map(ph_mappings *mappings, int pid, ph_mapping mapping, const char *id,
                     const char *path);
void ph_mappings_fork(ph_mappings *mappings, int parent, int child);
void ph_mappings_exec(ph_mappings *mappings, int pid);

ph_code_address ph_mappings_resolve(const ph_mappings *mappings, int pid, uint64_t address);

/* The path of the file at an address in a process, which belongs to `mappings`; or NULL. */
const char *ph_mappings_path_at(const ph_mappings *mappings, int pid, uint64_t address);

/* The binary that a process has mapped from the path, or NULL. */
const ph_binary *ph_mappings_binary_from(const ph_mappings *mappings, int pid, const char *path);

/* Reports a binary in whose place another build ran, and then returns false. */
bool ph_mappings_check_builds(const ph_mappings *mappings);

/* Warns of binaries that no process loaded, and of those that were known by name alone. */
void ph_mappings_warn(const ph_mappings *mappings);

#endif
