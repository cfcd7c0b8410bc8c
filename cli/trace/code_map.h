/* code_map.h: the files whose code a running process has in memory. */
#ifndef PH_CLI_TRACE_CODE_MAP_H
#define PH_CLI_TRACE_CODE_MAP_H

#include "base/array.h"

#include <stdint.h>
#include <sys/types.h>

/* What the kernel puts after the path of a file that has been deleted or replaced. */
#define PH_DELETED_MARK " (deleted)"

typedef struct {
    uint64_t device;
    uint64_t inode;
    char *path;     /* as the process saw it; or a name such as [vdso] */
    char *build_id; /* in hex; empty if it has none */
    bool is_deleted;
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

/* Where build ids are read. Both work for a process in a container. */
typedef enum {
    PH_IDS_FROM_MEMORY, /* takes the right to ptrace */
    PH_IDS_FROM_FILES   /* finds none for a library that has been deleted */
} ph_id_source;

/* Adds nothing for a thread that has ended. */
void ph_code_map_read(ph_code_map *map, pid_t thread, ph_mapped_files *files, ph_id_source source);

/* The path that a link in /proc leads to, without PH_DELETED_MARK, to free(). Empty on failure. */
char *ph_link_target(const char *link);

/* NULL if no code is there. */
const ph_code_mapping *ph_code_map_find(const ph_code_map *map, uint64_t address);

void ph_mapped_files_clear(ph_mapped_files *files);

#endif
