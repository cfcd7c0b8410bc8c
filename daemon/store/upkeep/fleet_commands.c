#include "daemon/store/upkeep/fleet_commands.h"

#include "common/memory.h"
#include "daemon/runtime/log.h"
#include "daemon/store/binary_uploads.h"
#include "daemon/store/damage.h"
#include "daemon/store/outbox.h"
#include "daemon/store/sources.h"
#include "daemon/store/sql.h"
#include "daemon/store/tombstones.h"
#include "daemon/store/uncounted.h"
#include "daemon/store/upkeep/admit.h"
#include "daemon/store/upkeep/remove.h"

#include <stdlib.h>
#include <sys/param.h>

void command_change_pin(database *db, ph_fleet_command *command, const char *build, int64_t now_ms)
{
    int64_t last = (int64_t)db_number(
        db, "SELECT time_ms FROM checked_pin_changes WHERE profile = ? AND sound",
        command->profile);
    /* Not the store's identity, which a replica that began as a copy shares. */
    int64_t origin = (int64_t)db_number(db, "SELECT random()");
    command->pin = (ph_pin_change){MAX(now_ms, last + 1), origin, build};
}

static bool add_unless_dropped(void *closure, const fragment_row *row)
{
    ph_fleet_command *command = closure;
    const ph_drop_rule *drop = &command->drop;
    int64_t collected = row->collected_ms / 1000;
    bool is_dropped = drop->targets.count && row->origin.received < drop->received_before &&
                      collected >= drop->since && collected < drop->until;
    if (!is_dropped && row->is_sound && row->origin.id)
        PH_APPEND(&command->retracted, row->origin.id);
    return true;
}

void command_cover_window(database *db, ph_fleet_command *command, int64_t window)
{
    fragments_visit(db, window, add_unless_dropped, command);
    uncounted_remove_copies_of_window(db, command->profile, window, &command->retracted);
}

/* Returns whether it is the latest. */
static bool note_pin_change(database *db, const ph_fleet_command *command)
{
    const ph_pin_change *pin = &command->pin;
    if (!pin->time_ms)
        return false;
    db_run(db,
           "REPLACE INTO pin_changes (profile, time_ms, origin) SELECT ?1, ?2, ?3 WHERE NOT EXISTS"
           " (SELECT 1 FROM checked_pin_changes WHERE profile = ?1 AND sound"
           " AND (time_ms, origin) >= (?2, ?3))",
           command->profile, pin->time_ms, pin->origin);
    return db_changes(db);
}

void store_send_command(store *self, const ph_fleet_command *command, int64_t now)
{
    if (!command->retracted.count && !command->drop.targets.count && !command->pin.time_ms)
        return;
    if (!self->forwards)
        tombstones_add(&self->db, command, now);
    note_pin_change(&self->db, command);
    outbox_add_command(self, command, now);
}

typedef struct {
    int64_t id;
    bool is_in_drop; /* it overlaps the selection */
} touched_window;

typedef PH_ARRAY(touched_window) touched_windows;

static void add_windows(touched_windows *list, db_rows *query, bool is_in_drop)
{
    SCOPED db_rows *row = query;
    while (db_next(row))
        PH_APPEND(list, (touched_window){column_integer(row, 0), is_in_drop});
}

static int compare_windows(const void *left, const void *right, void *unused)
{
    (void)unused;
    const touched_window *a = left;
    const touched_window *b = right;
    int order = ph_compare((uint64_t)a->id, (uint64_t)b->id);
    return order ? order : b->is_in_drop - a->is_in_drop;
}

/* By id; a window may come several times. */
static touched_windows find_windows(database *db, const ph_fleet_command *command)
{
    touched_windows list = {0};
    for (size_t i = 0; i < command->retracted.count; i++)
        add_windows(
            &list,
            db_query(db, "SELECT window FROM fragments WHERE id = ?", command->retracted.items[i]),
            false);
    const ph_drop_rule *drop = &command->drop;
    for (size_t i = 0; i < drop->targets.count; i++)
        add_windows(&list,
                    db_query(db,
                             "SELECT w.id FROM builds b JOIN series s ON s.build = b.id"
                             " JOIN windows w ON w.series = s.id WHERE b.profile = ?"
                             " AND ifnull(b.name = ?, 1) AND ifnull(s.workload = ?, 1)"
                             " AND (1 << s.method) & ? AND w.start + w.span > ? AND w.start < ?",
                             command->profile, drop->targets.items[i].build,
                             drop->targets.items[i].workload, drop->methods, drop->since,
                             drop->until),
                    true);
    PH_SORT(&list, compare_windows, NULL);
    return list;
}

typedef struct {
    database *db;
    ph_destination to;
    bool is_sealed;
    /* Samples without ids, from version 0.1.0, go with any drop that overlaps a sealed window. */
    bool takes_unnamed;
    uint64_t fragments; /* of the window, which may be more than it lists */
    uint64_t listed;
    PH_ARRAY(uint64_t) covered; /* seqs */
    uint64_t last_kept;         /* a seq, or 0 */
} coverage;

static bool sort_fragment(void *closure, const fragment_row *row)
{
    coverage *self = closure;
    self->to.first_ms = row->collected_ms;
    self->listed += row->count;
    if (row->is_sound && ((self->takes_unnamed && !row->origin.id) ||
                          tombstones_cover(self->db, &self->to, &row->origin)))
        PH_APPEND(&self->covered, row->seq);
    else
        self->last_kept = row->seq;
    return true;
}

/* False if the profile has no such window. */
static bool measure_coverage(database *db, const char *profile, touched_window window,
                             coverage *out)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT b.name, s.workload, s.method, w.sealed, w.fragments FROM checked_windows w"
                 " JOIN checked_series s ON s.id = w.series JOIN checked_builds b ON b.id = s.build"
                 " WHERE w.id = ? AND b.profile = ? AND w.sound AND s.sound AND b.sound",
                 window.id, profile);
    if (!db_next(row))
        return false;
    *out = (coverage){db,
                      {profile, column_text(row, 0), column_text(row, 1),
                       .method = (ph_method)column_count(row, 2)},
                      .is_sealed = column_integer(row, 3),
                      .takes_unnamed = window.is_in_drop && column_integer(row, 3),
                      .fragments = column_count(row, 4)};
    fragments_visit(db, window.id, sort_fragment, out);
    return true;
}

static void note_unremoved(store *self, int64_t window, uint64_t seq, int64_t now)
{
    db_run(&self->db, "INSERT OR IGNORE INTO unremoved (seq, time) VALUES (?, ?)", seq, now);
    if (db_changes(&self->db)) {
        failure why = {0};
        damage_describe_unremoved(&self->db, window, &why);
        log_at(LEVEL_WARNING, "%s", why.error.message);
        self->damage_notes++;
    }
}

static void remove_covered(store *self, const ph_fleet_command *command, touched_window window,
                           int64_t now)
{
    coverage found;
    if (!measure_coverage(&self->db, command->profile, window, &found))
        return;
    removal_cause cause = command->drop.targets.count ? BY_DROP : BY_RETRACT;
    bool has_unlisted = found.listed < found.fragments;
    bool done = true;
    savepoint start = store_save(self);
    if (!found.last_kept && (!has_unlisted || found.takes_unnamed))
        store_remove_window(self, window.id, cause);
    else if (found.is_sealed)
        done = !found.covered.count && !(has_unlisted && found.takes_unnamed);
    else if (found.covered.count)
        store_retract(self, window.id, found.covered.items, found.covered.count, cause);
    done &= store_release(self, start, &(failure){0});
    if (!done)
        note_unremoved(self, window.id,
                       found.covered.count ? found.covered.items[0] : found.last_kept, now);
    free(found.covered.items);
}

static void store_source_map(store *self, const char *profile, const ph_source_change *source)
{
    ph_source_map map;
    db_check_decoded(&self->db, ph_source_map_read(source->map, &map, NULL), "a source map");
    sources_store(&self->db, (source_owner){profile, source->build}, source->binary, &map,
                  source->time_ms);
    ph_source_map_clear(&map);
    self->state.seq++;
}

void store_apply_command(store *self, const ph_fleet_command *command, int64_t now)
{
    database *db = &self->db;
    tombstones_add(db, command, now);
    touched_windows list = find_windows(db, command);
    for (size_t i = 0; i < list.count; i++) {
        if (!i || list.items[i].id != list.items[i - 1].id)
            remove_covered(self, command, list.items[i], now);
    }
    free(list.items);
    if (command->retracted.count || command->drop.targets.count)
        store_review_uncounted(self, command->profile, now);
    if (command->source.time_ms)
        store_source_map(self, command->profile, &command->source);
    if (command->binary.time_ms)
        uploads_take_from_fleet(self, command->profile, &command->binary, now);
    if (note_pin_change(db, command)) {
        catalog_pin(db, command->profile, command->pin.build);
        self->state.seq++;
    }
}

bool store_forget_commands(store *self, int64_t before)
{
    db_run(&self->db, "DELETE FROM unremoved WHERE time < ?", before);
    self->damage_notes += db_changes(&self->db);
    return tombstones_forget(&self->db, before) || uncounted_forget_copies(&self->db, before);
}
