/* handlers.h: the routes that read the store. proto/openapi.yaml describes their replies. */
#ifndef PROFHUBD_QUERY_HANDLERS_H
#define PROFHUBD_QUERY_HANDLERS_H

#include "daemon/http/request.h"

/* list.c */
bool handle_profiles(request *req, database *db);
bool handle_builds(request *req, database *db);

/* functions.c */
bool handle_head(request *req, database *db);
bool handle_hot(request *req, database *db);
bool handle_summary(request *req, database *db);

/* calls.c */
bool handle_candidates(request *req, database *db);

/* preinline.c: the candidates or, with `plan`, the pre-inliner's decisions. */
bool handle_inline(request *req, database *db);

/* diff.c */
bool handle_diff(request *req, database *db);
bool handle_diff_with_file(request *req, database *db);

/* flame.c */
bool handle_flame(request *req, database *db);

/* graph.c */
bool handle_graph(request *req, database *db);

/* callees.c */
bool handle_callees(request *req, database *db);

/* imports.c */
bool handle_imports(request *req, database *db);

/* blocks.c */
bool handle_blocks(request *req, database *db);

/* export.c */
bool handle_export(request *req, database *db);

/* snapshots.c */
bool handle_snapshot_create(request *req, database *db);
bool handle_snapshot_list(request *req, database *db);
bool handle_snapshot_get(request *req, database *db);
bool handle_snapshot_delete(request *req, database *db);

/* build_files.c */
bool handle_replay(request *req, database *db);
bool handle_order(request *req, database *db);

/* safekeeping.c */
bool handle_backup(request *req, database *db);
bool handle_verify(request *req, database *db);

/* supplement.c */
bool handle_supplement(request *req, database *db);

#endif
