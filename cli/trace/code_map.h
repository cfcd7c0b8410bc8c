/* code_map.h: the files whose code a running process has in memory. */
#ifndef PH_CLI_TRACE_CODE_MAP_H
#define PH_CLI_TRACE_CODE_MAP_H

#include "base/array.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    uint64_t device;
    uint64_t inode;
    char *path;     /* as the process saw it; or a name such as [vdso] */
    char *build_id; /* in hex; empty if it has none */
} ph_mapped_file;

typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    const ph_mapped_file *file;
} ph_code_mapping;

/* By address. free(map.items) releases it. */
typedef PH_ARRAY(ph_code_mapping) ph_code_map;

/* The files of all maps so far, which the mappings point into. Zeroed, it is empty. */
typedef PH_ARRAY(ph_mapped_file *) ph_mapped_files;

/* Adds nothing for a thread that has ended. Build ids are read from the process's own memory, so
 * they hold even if the file was replaced, or lies in a container. */
void ph_code_map_read(ph_code_map *map, pid_t thread, ph_mapped_files *files);

/* NULL if no code is there. */
const ph_code_mapping *ph_code_map_find(const ph_code_map *map, uint64_t address);

void ph_mapped_files_clear(ph_mapped_files *files);

#endif
