#include "daemon/store/upkeep/remove.h"

#include "daemon/store/append.h"
#include "daemon/store/receipts.h"
#include "daemon/store/sources.h"
#include "daemon/store/sql.h"
#include "daemon/store/upkeep/unused_binaries.h"

#include <stdlib.h>
#include <sys/param.h>

void store_retire_window(store *self, int64_t window)
{
    database *db = &self->db;
    self->state.seq++;
    self->state.unfolded_bytes =
        ph_count_less(self->state.unfolded_bytes,
                      db_number(db, "SELECT unfolded_bytes FROM windows WHERE id = ?", window));
    binary_uses_remove_window(db, window);
    db_run(db, "DELETE FROM windows WHERE id = ?", window);
    db_run(db, "INSERT INTO pending_deletes (window) VALUES (?)", window);
}

int64_t store_reserve_window(store *self)
{
    database *db = &self->db;
    db_run(db, "INSERT INTO windows (series, start, span) VALUES (0, 0, 0)");
    int64_t window = db_last_id(db);
    db_run(db, "DELETE FROM windows WHERE id = ?", window);
    db_run(db, "INSERT INTO pending_deletes (window) VALUES (?)", window);
    return window;
}

static void note_removal(store *self, uint64_t build, const extent *window, uint64_t windows,
                         removal_cause why)
{
    static const char *const causes[] = {[BY_DROP] = "drop",
                                         [BY_RETENTION] = "retention",
                                         [BY_EXPIRE] = "expire",
                                         [BY_RETRACT] = "retract",
                                         [BY_REPLACEMENT] =
                                             "an earlier copy or a more common kind"};
    const char *cause = causes[why];
    removal *entry = self->removals.items;
    const removal *end = entry + self->removals.count;
    while (entry < end && (entry->build != build || entry->cause != cause))
        entry++;
    if (entry == end) {
        SCOPED db_rows *row = db_query(
            &self->db, "SELECT printf('%s, build %s', profile, name) FROM builds WHERE id = ?",
            build);
        char *name = must_have(strdup(db_next(row) ? column_text(row, 0) : ""));
        must(PH_PUSH(&self->removals, (removal){build, name, cause, .since = window->since}));
        entry = &self->removals.items[self->removals.count - 1];
    }
    entry->windows += windows;
    entry->fragments += window->fragments;
    entry->since = MIN(entry->since, window->since);
    entry->until = MAX(entry->until, window->until);
    self->state.removed_windows += windows;
    self->state.removed_fragments += window->fragments;
}

#define WINDOWS_OF_BUILD " FROM series s CROSS JOIN windows w ON w.series = s.id WHERE s.build = ?1"

static void remove_build(database *db, uint64_t build, uint64_t dictionary)
{
    sources_remove_of_build(db, build);
    db_run(db, "DELETE FROM builds WHERE id = ?", build);
    db_run(db,
           "DELETE FROM dictionaries WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM builds WHERE "
           "dictionary = ?1)",
           dictionary);
    uint64_t unused = db_changes(db) ? dictionary : 0;
    db_run(db, "DELETE FROM unindexed WHERE dictionary = ?", unused);
    db_run(db, "INSERT INTO pending_deletes (build, dictionary) VALUES (?, nullif(?, 0))", build,
           unused);
}

/* After a build has lost samples, it keeps nothing that only those gave it. */
static void settle_build(store *self, uint64_t build, removal_cause cause)
{
    database *db = &self->db;
    uint64_t dictionary = db_number(db, "SELECT dictionary FROM builds WHERE id = ?", build);
    db_run(db, "UPDATE dictionaries SET unswept_seq = ? WHERE id = ?", self->state.seq, dictionary);
    if (cause != BY_REPLACEMENT &&
        !db_number(db, "SELECT EXISTS (SELECT 1 FROM series WHERE build = ?)", build)) {
        if (cause == BY_RETRACT)
            binaries_keep_of_build(db, build);
        else
            binaries_remove_of_build(self, build);
        remove_build(db, build, dictionary);
        return;
    }
    for (unsigned sort = SEEN_PLAIN; sort <= SEEN_FS; sort <<= 1)
        db_run(db,
               "UPDATE builds SET discriminators = discriminators - ?2, kind = iif(discriminators "
               "= ?2, NULL, kind)"
               " WHERE id = ?1 AND discriminators & ?2 AND NOT EXISTS (SELECT 1" WINDOWS_OF_BUILD
               " AND w.discriminators & ?2)",
               build, sort);
    if (symbols_forget_unused(db, (int64_t)build))
        db_run(db, "UPDATE builds SET symbols_seq = ? WHERE id = ?", self->state.seq, build);
}

typedef struct {
    int64_t series;
    uint64_t build;
    extent extent;
} window_place;

static bool find_place(database *db, int64_t window, window_place *out)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT w.series, s.build, w.start, w.start + w.span, w.fragments"
                 " FROM windows w LEFT JOIN series s ON s.id = w.series WHERE w.id = ?",
                 window);
    if (!db_next(row))
        return false;
    *out = (window_place){column_integer(row, 0),
                          column_count(row, 1),
                          {.since = column_integer(row, 2),
                           .until = column_integer(row, 3),
                           .fragments = column_count(row, 4)}};
    return true;
}

/* Keys go by their hour, but another window for that hour may stay. */
static void forget_keys(database *db, int64_t window, const window_place *place)
{
    db_run(db,
           "DELETE FROM receipts WHERE series = ? AND hour >= ? AND hour < ?"
           " AND (SELECT f.window FROM fragments f WHERE f.seq = receipts.seq) = ?",
           place->series, place->extent.since, place->extent.until, window);
    receipts_forget(db, place->series, place->extent.since, place->extent.until);
}

void store_remove_window(store *self, int64_t window, removal_cause cause)
{
    database *db = &self->db;
    window_place place;
    if (!find_place(db, window, &place))
        return;
    note_removal(self, place.build, &place.extent, 1, cause);
    binaries_note_window(db, window);
    store_retire_window(self, window);
    if (cause == BY_DROP || cause == BY_RETRACT || !self->forwards)
        forget_keys(db, window, &place);
    db_run(
        db,
        "DELETE FROM series WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM windows WHERE series = ?1)",
        place.series);
    settle_build(self, place.build, cause);
}

typedef struct {
    store *store;
    int64_t series;
    const uint64_t *seqs; /* still to be found */
    size_t count;
    extent kept;
    extent taken;
    uint64_t kept_bytes;
    uint64_t last_seq;
} rebuild;

static bool sort_fragment(void *closure, const fragment_row *row)
{
    rebuild *self = closure;
    database *db = &self->store->db;
    while (self->count && *self->seqs < row->seq) {
        self->seqs++;
        self->count--;
    }
    if (self->count && *self->seqs == row->seq) {
        extent_add_fragment(&self->taken, row);
        receipt_forget(db, self->series, row->collected_ms, row->seq);
    } else if (db_check_sound(db, row->is_sound, "a fragment's row")) {
        extent_add_fragment(&self->kept, row);
        self->kept_bytes += row->bytes;
        self->last_seq = row->seq;
    }
    return true;
}

/* Counts saturate and flags are ORed, so nothing can be subtracted. */
void store_retract(store *self, int64_t window, const uint64_t *seqs, size_t count,
                   removal_cause cause)
{
    database *db = &self->db;
    window_place place;
    if (!find_place(db, window, &place))
        return;
    rebuild sorted = {self, place.series, seqs, .count = count};
    fragments_visit(db, window, sort_fragment, &sorted);
    if (sorted.kept.fragments + sorted.taken.fragments != place.extent.fragments)
        db_check_decoded(db, PH_EFORMAT, "the list of a window's fragments");
    db_blame_window(db, window);
    if (!sorted.kept.fragments) {
        store_remove_window(self, window, cause);
        return;
    }
    if (!sorted.taken.fragments)
        return;
    note_removal(self, place.build, &sorted.taken, 0, cause);
    binaries_note_window(db, window);
    int64_t rebuilt = window_insert(db, 0, place.series, &sorted.kept);
    db_run(db, "UPDATE windows SET last_seq = ?, unfolded_bytes = ? WHERE id = ?", sorted.last_seq,
           sorted.kept_bytes, rebuilt);
    self->state.unfolded_bytes += sorted.kept_bytes;
    /* The fragments that stay with the old window go when it is deleted. */
    db_run(db, "UPDATE fragments SET window = ? WHERE window = ?", rebuilt, window);
    for (size_t i = 0; i < count; i++)
        db_run(db, "UPDATE fragments SET window = ? WHERE seq = ? AND window = ?", window, seqs[i],
               rebuilt);
    binary_uses_sum_fragments(db, rebuilt);
    db_blame_window(db, window);
    store_retire_window(self, window);
    settle_build(self, place.build, cause);
}

bool store_seal_some(store *self, int64_t before)
{
#define DUE                                                                                        \
    "SELECT id FROM windows WHERE NOT sealed AND last_push < ?1 AND start + span <= ?1 AND "       \
    "unfolded_bytes = 0 AND damage IS NULL ORDER BY last_push, id LIMIT 256"
    db_run(&self->db,
           "INSERT INTO pending_deletes (window, only_deltas) SELECT id, 1 FROM (" DUE ")", before);
    db_run(&self->db, "UPDATE windows SET sealed = 1 WHERE id IN (" DUE ")", before);
    return db_changes(&self->db);
}
