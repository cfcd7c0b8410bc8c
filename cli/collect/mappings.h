/* mappings.h: where each recorded process has the binary in memory, as the recording goes on. */
#ifndef PH_CLI_COLLECT_MAPPINGS_H
#define PH_CLI_COLLECT_MAPPINGS_H

#include "cli/collect/binary.h"

/* Stands for the process of a sample that names none. It has the latest mappings of them all. */
enum { PH_ANY_PROCESS = -2 };

typedef struct {
    uint64_t start;
    uint64_t size;
    uint64_t offset;
} ph_mapping;

/* Start it as {binary}. */
typedef struct {
    const ph_binary *binary;
    void *files;     /* a tsearch() tree, by path */
    void *processes; /* likewise, by id */
    bool was_mapped;
    bool was_mapped_unchecked; /* known by its name alone */
    bool was_replaced;         /* a deleted file of its name was mapped */
    char *other_build;         /* the id of a mapped file that only has its name, or NULL */
} ph_mappings;

void ph_mappings_clear(ph_mappings *mappings);

/* Says which build id a path has from now on. */
void ph_mappings_identify(ph_mappings *mappings, const char *path, const char *id);

bool ph_mappings_is_binary(const ph_mappings *mappings, const char *path);

/* Takes every mapping of code, since any file may take the binary's place. */
void ph_mappings_map(ph_mappings *mappings, int pid, ph_mapping mapping, const char *path);
void ph_mappings_fork(ph_mappings *mappings, int parent, int child);
void ph_mappings_exec(ph_mappings *mappings, int pid);

/* The ELF address for an address in a process, or 0 if that is not in the binary. */
uint64_t ph_mappings_resolve(const ph_mappings *mappings, int pid, uint64_t address);

#endif
