/* graphs.h: the control-flow graphs of builds. All run inside a transaction. */
#ifndef PROFHUBD_STORE_GRAPHS_H
#define PROFHUBD_STORE_GRAPHS_H

#include "cfg/cfg.h"
#include "daemon/store/store.h"
#include "model/profile.h"

typedef struct {
    uint64_t guid;
    ph_cursor bytes;
} encoded_graph;

/* Replaces those of the same functions. False if the build is gone. */
bool graphs_store(store *self, int64_t build, const encoded_graph *graphs, size_t count);

/* Builds are given by id, and the first that has a function decides. */
typedef PH_ARRAY(int64_t) build_ids;

/* False if there is none. Clear *out either way. */
bool graphs_load(database *db, const build_ids *builds, uint64_t guid, ph_cfg *out);

bool graphs_has(database *db, const build_ids *builds, uint64_t guid);

/* Replaces the list with the calls that the graphs tell of and the profile does not. */
void graphs_estimate_calls(database *db, const build_ids *builds, ph_profile *profile,
                           ph_estimated_calls *out);

#endif
