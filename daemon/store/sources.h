/* sources.h: the source maps of builds. All run inside a transaction.
 *
 * Each binary of a build has a row in `source_maps`, under the build's name, as the build may have
 * no samples yet. A map is kept in parts: each file with its functions, and the functions that have
 * no file. The maps of a profile share equal parts. `source_functions` is an index of the parts. */
#ifndef PROFHUBD_STORE_SOURCES_H
#define PROFHUBD_STORE_SOURCES_H

#include "daemon/store/db.h"
#include "model/names.h"
#include "source/map.h"

enum { MOST_BINARIES_OF_A_BUILD = 1024, DAYS_OF_MAP_WITHOUT_SAMPLES = 30 };

typedef struct {
    const char *profile;
    const char *build;
} source_owner;

/* Replaces that binary's map, unless the stored one has a later time. */
void sources_store(database *db, source_owner owner, const char *binary, const ph_source_map *map,
                   int64_t time_ms);

/* The ids of the binaries that have a map. Free each and the list. */
typedef PH_ARRAY(char *) source_binaries;
source_binaries sources_binaries(database *db, source_owner owner);
void source_binaries_clear(source_binaries *binaries);

bool sources_exist(database *db, source_owner owner);

/* The path of a file whose lines differ between two binaries of the build, to free(); or NULL. */
char *sources_find_conflict(database *db, source_owner owner);

/* The path of a file that both builds have, with other content, to free(); or NULL. */
char *sources_find_difference(database *db, source_owner owner, const char *other_build);

/* Joins the maps of the build's binaries, cut down to the `wanted` functions and their files. Clear
 * *out whatever happens. */
void sources_load(database *db, source_owner owner, const ph_names *wanted, ph_source_map *out);

typedef struct {
    char path[PH_SOURCE_PATH_MAX + 1];
    uint32_t first_line;
    uint32_t last_line;
    uint32_t digest; /* ph_source_function_digest() */
} source_place;

/* False if the build has no map, or the function is not in exactly one place in the tree. */
bool sources_find(database *db, source_owner owner, uint64_t guid, source_place *out);

/* Before the build's own row goes. */
void sources_remove_of_build(database *db, uint64_t build);

/* Deletes some maps from before that time whose build has no samples, or parts that no map uses.
 * False if there are none. */
bool sources_forget(database *db, int64_t before);

/* Fails the transaction unless the part can be read, and its index is right. */
void sources_check_part(database *db, int64_t part);

#endif
