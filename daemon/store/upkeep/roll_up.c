#include "daemon/store/upkeep/roll_up.h"

#include "common/values.h"
#include "daemon/store/append.h"
#include "daemon/store/chunks.h"
#include "daemon/store/sql.h"
#include "daemon/store/upkeep/remove.h"

#include <stdlib.h>

enum { STEP_BYTES = 3 << 20, MOST_SOURCES = 48 };

void roll_up_job_clear(roll_up_job *job)
{
    catalog_clear(&job->sources);
    *job = (roll_up_job){.series = job->series};
}

/* Fills job->sources. */
static bool find_day(database *db, roll_up_job *job, int64_t ended_by)
{
    SCOPED db_rows *row = db_query(
        db,
        "SELECT w.series, w.start / ?1 * ?1 AS day, w.sealed FROM checked_windows w"
        " WHERE w.series >= ?3 AND w.start < ?2 / ?1 * ?1"
        " AND EXISTS (SELECT 1 FROM checked_windows o WHERE o.series = w.series"
        "  AND o.start >= day AND o.start < day + ?1 AND o.id != w.id AND o.sealed = w.sealed"
        "  AND o.damage IS NULL AND o.sound)"
        " AND w.damage IS NULL AND w.sound ORDER BY w.series, w.start LIMIT 1",
        PH_DAY, ended_by, job->series);
    if (!db_next(row))
        return false;
    job->series = column_integer(row, 0);
    catalog *day = &job->sources;
    catalog_read_series(db, job->series, column_integer(row, 1), column_integer(row, 1) + PH_DAY,
                        day);
    size_t kept = 0;
    for (size_t i = 0; i < day->windows.count && kept < MOST_SOURCES; i++) {
        if (day->windows.items[i].is_sealed == (column_integer(row, 2) != 0) &&
            !day->windows.items[i].damage)
            day->windows.items[kept++] = day->windows.items[i];
    }
    day->windows.count = kept;
    return true;
}

static int64_t first_unfolded(const catalog *sources)
{
    for (size_t i = 0; i < sources->windows.count; i++) {
        if (sources->windows.items[i].unfolded_bytes)
            return sources->windows.items[i].id;
    }
    return 0;
}

/* Returns whether all chunks are merged. */
static bool merge_some_chunks(database *db, roll_up_job *job)
{
    const window_info *sources = job->sources.windows.items;
    size_t count = job->sources.windows.count;
    chunk *heads = must_have(calloc(count + 1, sizeof *heads));
    chunk_merger merger = {0};
    uint32_t lowest = 0;
    for (size_t bytes = 0; bytes < STEP_BYTES && lowest != UINT32_MAX && db_ok(db);) {
        lowest = UINT32_MAX;
        for (size_t i = 0; i < count; i++) {
            if ((heads[i].count && heads[i].number >= job->next_chunk) ||
                chunk_read(db, sources[i].id, job->next_chunk, UINT32_MAX, &heads[i]))
                lowest = heads[i].number < lowest ? heads[i].number : lowest;
        }
        for (size_t i = 0; i < count && db_ok(db); i++) {
            for (size_t r = 0; heads[i].number == lowest && r < heads[i].count; r++) {
                merger_add(&merger, db, heads[i].records[r], NULL);
                bytes += ph_cursor_left(&heads[i].records[r].variants);
            }
            db_blame_window(db, sources[i].id);
        }
        if (lowest != UINT32_MAX) {
            chunk_write(db, job->target, lowest, merger_finish(&merger, db));
            job->next_chunk = lowest + 1;
        }
    }
    merger_clear(&merger);
    for (size_t i = 0; i < count; i++)
        chunk_clear(&heads[i]);
    free(heads);
    return lowest == UINT32_MAX;
}

static bool sources_are_unchanged(database *db, const catalog *sources)
{
    for (size_t i = 0; i < sources->windows.count; i++) {
        const window_info *window = &sources->windows.items[i];
        if (!db_number(db, "SELECT last_seq = ? AND damage IS NULL FROM windows WHERE id = ?",
                       window->last_seq, window->id))
            return false;
    }
    return true;
}

static void replace_sources(store *self, const roll_up_job *job)
{
    database *db = &self->db;
    extent totals = {0};
    for (size_t i = 0; i < job->sources.windows.count; i++) {
        const window_info *window = &job->sources.windows.items[i];
        chunks_expect_all(db, window->id);
        extent_add(&totals, window);
        db_run(db, "UPDATE fragments SET window = ? WHERE window = ?", job->target, window->id);
    }
    window_insert(db, job->target, job->series, &totals);
    for (size_t i = 0; i < job->sources.windows.count; i++) {
        binary_uses_add_window(db, job->target, job->sources.windows.items[i].id);
        store_retire_window(self, job->sources.windows.items[i].id);
    }
    db_run(db, "UPDATE windows SET last_seq = ?1, folded_seq = ?1, sealed = ?2 WHERE id = ?3",
           self->state.seq, (int64_t)job->sources.windows.items[0].is_sealed, job->target);
    chunks_record_count(db, job->target);
    db_run(db, "DELETE FROM pending_deletes WHERE window = ?", job->target);
}

bool store_roll_up_step(store *self, roll_up_job *job, fold_job *folding, int64_t ended_by)
{
    database *db = &self->db;
    if (!job->target) {
        if (!find_day(db, job, ended_by))
            return false;
        int64_t unfolded = first_unfolded(&job->sources);
        if (unfolded) {
            store_fold_some(self, folding, unfolded);
            roll_up_job_clear(job);
            return true;
        }
        job->target = store_reserve_window(self);
    }
    if (!sources_are_unchanged(db, &job->sources)) {
        /* The next round tries this series again, so that late pushes cannot hold up the others. */
        job->series++;
    } else if (merge_some_chunks(db, job)) {
        replace_sources(self, job);
    } else {
        return true;
    }
    roll_up_job_clear(job);
    return true;
}
