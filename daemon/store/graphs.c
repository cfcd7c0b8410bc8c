#include "daemon/store/graphs.h"

#include "daemon/store/sql.h"

#include "cfg/encoding.h"
#include "daemon/store/checksum.h"
#include "query/sampled_blocks.h"

bool graphs_store(store *self, int64_t build, const encoded_graph *graphs, size_t count)
{
    database *db = &self->db;
    db_run(db, "UPDATE builds SET graphs_seq = ? WHERE id = ?", self->state.seq + 1, build);
    if (db_ok(db) && !db_changes(db))
        return false;
    self->state.seq++;
    for (size_t i = 0; i < count; i++) {
        ph_cursor bytes = graphs[i].bytes;
        db_run(db, "REPLACE INTO graphs (build, guid, checksum, graph) VALUES (?, ?, ?, ?)", build,
               graphs[i].guid,
               checksum_of((int64_t)graphs[i].guid, bytes.at, ph_cursor_left(&bytes)), bytes);
    }
    return true;
}

static bool decode(database *db, db_rows *row, uint64_t guid, ph_cfg *out)
{
    if (!checksum_matches(row, 1, checksum_of_column((int64_t)guid, row, 0),
                          "a control-flow graph") ||
        !db_check_sound(db, column_integer(row, 2), "a control-flow graph"))
        return false;
    ph_status status = ph_cfg_decode(column_bytes(row, 0), out, NULL);
    db_check_decoded(db, status == PH_OK && !out->scopes.count ? PH_EFORMAT : status,
                     "a control-flow graph");
    return db_ok(db);
}

bool graphs_load(database *db, const build_ids *builds, uint64_t guid, ph_cfg *out)
{
    *out = (ph_cfg){0};
    for (size_t i = 0; i < builds->count; i++) {
        SCOPED db_rows *row = db_query(
            db, "SELECT graph, checksum, sound FROM checked_graphs WHERE build = ? AND guid = ?",
            builds->items[i], guid);
        if (db_next(row))
            return decode(db, row, guid, out);
    }
    return false;
}

bool graphs_has(database *db, const build_ids *builds, uint64_t guid)
{
    for (size_t i = 0; i < builds->count; i++) {
        if (db_number(db, "SELECT 1 FROM graphs WHERE build = ? AND guid = ?", builds->items[i],
                      guid))
            return true;
    }
    return false;
}

typedef struct {
    database *db;
    const build_ids *builds;
} graph_source;

static bool is_stored(void *closure, uint64_t guid)
{
    const graph_source *self = closure;
    return graphs_has(self->db, self->builds, guid);
}

void graphs_estimate_calls(database *db, const build_ids *builds, ph_profile *profile,
                           ph_estimated_calls *out)
{
    out->count = 0;
    for (uint32_t name = 0; builds->count && name < profile->names.count && db_ok(db); name++) {
        ph_cfg cfg = {0};
        if (ph_instance_first(profile, name) &&
            graphs_load(db, builds, profile->names.items[name].guid, &cfg) &&
            !ph_calls_estimate(profile, &cfg, is_stored, &(graph_source){db, builds}, out))
            db_check_decoded(db, PH_ENOMEM, "a control-flow graph");
        ph_cfg_clear(&cfg);
    }
    ph_estimated_calls_settle(out);
}
