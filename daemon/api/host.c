#include "daemon/api/host.h"

#include "answers/places.h"
#include "daemon/api/rows.h"
#include "daemon/cache/merged.h"
#include "daemon/cache/plan.h"
#include "daemon/store/sources.h"
#include "query/count_index.h"

#include <stdlib.h>

static bool cached_summary(query *q, ph_summary *out)
{
    return merged_summary(served(q)->merged, out, q->why);
}

static bool rank_candidates(query *q, const char *caller, ph_call_list *out)
{
    const ph_count_index *counts = merged_counts(served(q)->merged, q->why);
    return counts && query_check(q, ph_candidates_rank_indexed(q->profile, counts, caller, q->top,
                                                               out, query_error(q)));
}

static bool list_hot(query *q, uint64_t threshold, ph_hot_list *out)
{
    const ph_count_index *counts = merged_counts(served(q)->merged, q->why);
    return counts && query_check(q, ph_hot_list_compute_indexed(q->profile, counts, threshold,
                                                                q->top, out, query_error(q)));
}

static json_object *stream_row(query *q, json_object *array)
{
    return rows_append(served(q)->rows, q->reply, array);
}

static source_owner only_build(const query *q)
{
    return (source_owner){served(q)->req->profile, served(q)->plan->builds.items[0]->name};
}

static bool has_places(query *q)
{
    if (served(q)->plan->builds.count != 1 || q->profile->flags & PH_PROBES)
        return false;
    database *db = served(q)->call->db;
    db_begin_reading(db);
    bool exists = sources_exist(db, only_build(q));
    return db_finish(db, q->why) && exists;
}

static void find_places(query *q, function_place *functions, size_t count)
{
    database *db = served(q)->call->db;
    db_begin_reading(db);
    for (size_t i = 0; i < count; i++) {
        uint32_t name = functions[i].name;
        source_place found;
        if (sources_find(db, only_build(q), q->profile->names.items[name].guid, &found))
            functions[i] = (function_place){name, found.first_line, found.last_line,
                                            must_have(strdup(found.path))};
    }
    db_finish(db, q->why);
}

static bool has_graph(query *q, uint64_t guid)
{
    database *db = served(q)->call->db;
    build_ids builds = plan_builds_with_graphs(served(q)->plan);
    db_begin_reading(db);
    bool found = graphs_has(db, &builds, guid);
    free(builds.items);
    return db_finish(db, q->why) && found;
}

const query_host daemon_host = {.summary = cached_summary,
                                .rank_candidates = rank_candidates,
                                .list_hot = list_hot,
                                .begin_metering = meter_begin_refusing,
                                .end_metering = meter_end_refusing,
                                .append_row = stream_row,
                                .has_places = has_places,
                                .find_places = find_places,
                                .has_graph = has_graph};
