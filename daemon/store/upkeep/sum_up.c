#include "daemon/store/upkeep/sum_up.h"

#include "common/values.h"
#include "daemon/store/disk_space.h"
#include "daemon/store/sql.h"
#include "daemon/store/upkeep/remove.h"

#include <stdlib.h>

enum { STEP_BYTES = 2 << 20, BYTES_FOR_A_ROW = 512 };

/* Each is a multiple of the one before, and they are counted from 1970. */
static const int64_t spans[] = {16L * PH_DAY, 128L * PH_DAY};

void sum_up_job_clear(sum_up_job *job)
{
    free(job->sources.items);
    merger_clear(&job->merger);
    ph_buffer_clear(&job->shape.bytes);
    *job = (sum_up_job){.series = job->series};
}

typedef struct {
    catalog rows;
    window_list windows; /* by start */
    total_list totals;
} series_history;

static series_history read_history(database *db, int64_t series, int64_t from, int64_t before)
{
    series_history self = {0};
    catalog_read_series(db, series, from, before, &self.rows);
    for (size_t i = 0; i < self.rows.windows.count; i++)
        must(PH_PUSH(&self.windows, &self.rows.windows.items[i]));
    totals_read(db, series, &self.totals);
    return self;
}

static void history_clear(series_history *self)
{
    catalog_clear(&self->rows);
    free((void *)self->windows.items);
    free(self->totals.items);
}

static bool discard_stale_totals(database *db, const series_history *history)
{
    bool found = false;
    for (size_t i = 0; i < history->totals.count; i++) {
        const total_info *total = &history->totals.items[i];
        if (!total_fits(total, &history->windows))
            found |= total_discard(db, total->id);
    }
    return found;
}

/* Fills the job, if its total is due. Uses up the list of that total's windows. */
static bool plan_total(sum_up_job *job, const total_list *totals, window_list *windows,
                       int64_t quiet_since)
{
    for (size_t i = 0; i < windows->count; i++) {
        if (windows->items[i]->unfolded_bytes || windows->items[i]->last_push > quiet_since)
            return false;
    }
    job->total.members = total_members(&job->total, windows);
    for (size_t i = 0; i < totals->count; i++) {
        const total_info *part = &totals->items[i];
        if (part->span <= job->total.span && total_fits(part, windows)) {
            must(PH_PUSH(&job->sources, part->id));
            job->total.is_saturated |= part->is_saturated;
            total_remove_members(part, windows);
        }
    }
    job->shares_shapes = !job->sources.count;
    for (size_t i = 0; i < windows->count; i++)
        must(PH_PUSH(&job->sources, windows->items[i]->id));
    return job->total.members && job->sources.count >= FEWEST_IN_A_TOTAL;
}

static bool find_span(sum_up_job *job, const series_history *history, int64_t span,
                      int64_t ended_by, int64_t quiet_since)
{
    const window_list *all = &history->windows;
    window_list members = {0};
    bool found = false;
    for (size_t next = 0; next < all->count && !found;) {
        int64_t start = all->items[next]->start / span * span;
        for (members.count = 0; next < all->count && all->items[next]->start < start + span; next++)
            must(PH_PUSH(&members, all->items[next]));
        job->total = (total_info){.series = job->series, .start = start, .span = span};
        job->sources.count = 0;
        found =
            start + span <= ended_by && plan_total(job, &history->totals, &members, quiet_since);
    }
    free((void *)members.items);
    return found;
}

/* Moves job->series to the first from there on that has or may need a total. */
static bool find_series(database *db, sum_up_job *job, int64_t ended_by)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT series FROM totals WHERE series BETWEEN ?1 AND 1 << 62 UNION ALL"
                 " SELECT * FROM (SELECT series FROM windows"
                 " WHERE series BETWEEN ?1 AND 1 << 62 AND start < ?2 GROUP BY series"
                 " HAVING count(*) >= ?3 ORDER BY series LIMIT 1) ORDER BY 1",
                 job->series, ended_by, FEWEST_IN_A_TOTAL);
    if (!db_next(row))
        return false;
    job->series = column_integer(row, 0);
    return true;
}

/* Returns whether to go on: it has started a total, discarded one, or read enough for one step. */
static bool start_total(store *self, sum_up_job *job, int64_t ended_by, int64_t quiet_since)
{
    database *db = &self->db;
    for (size_t bytes = 0; find_series(db, job, ended_by); job->series++) {
        if (bytes >= STEP_BYTES)
            return true;
        series_history history = read_history(db, job->series, INT64_MIN, INT64_MAX);
        bytes += history.windows.count * BYTES_FOR_A_ROW;
        bool has_discarded = discard_stale_totals(db, &history);
        bool found = false;
        for (size_t i = 0; i < PH_LENGTH(spans) && !has_discarded && !found; i++)
            found = find_span(job, &history, spans[i], ended_by, quiet_since);
        history_clear(&history);
        if (found && store_reserve_space(self, STEP_BYTES, &(failure){0}))
            job->total.id = store_reserve_window(self);
        else
            sum_up_job_clear(job);
        if (job->total.id || has_discarded)
            return true;
    }
    return false;
}

static bool windows_are_unchanged(database *db, const total_info *total)
{
    series_history history =
        read_history(db, total->series, total->start, total->start + total->span);
    bool same = total_members(total, &history.windows) == total->members;
    history_clear(&history);
    return same;
}

/* Moves job->number to the first from there on that any source has. */
static bool find_chunk(database *db, sum_up_job *job)
{
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < job->sources.count; i++) {
        int64_t source = job->sources.items[i];
        uint64_t key = db_number(
            db, "SELECT window_and_chunk FROM chunks WHERE window_and_chunk BETWEEN ? AND ?",
            chunk_key(source, job->number), chunk_key(source, UINT32_MAX));
        lowest = key && (uint32_t)key < lowest ? (uint32_t)key : lowest;
    }
    job->number = (uint32_t)lowest;
    return lowest < UINT32_MAX;
}

/* These two work on the next source, and return the bytes that they have gone through. */

static size_t add_source(database *db, sum_up_job *job, chunk *part)
{
    int64_t source = job->sources.items[job->summed++];
    size_t bytes = chunk_read(db, source, job->number, job->number, part) ? part->plain.size : 0;
    for (size_t i = 0; i < part->count; i++)
        merger_add(&job->merger, db, part->records[i], NULL);
    merger_settle(&job->merger, db);
    db_blame_window(db, source);
    if (job->summed < job->sources.count || !db_ok(db))
        return bytes;
    const ph_buffer *sum = merger_finish(&job->merger, db);
    if (job->shares_shapes) {
        chunk_shape_add(db, sum, &job->shape);
        chunk_write_split(db, job->total.id, job->number, sum, &job->shape);
    } else {
        chunk_write(db, job->total.id, job->number, sum);
    }
    job->total.chunks++;
    return bytes + sum->size;
}

static size_t split_source(database *db, sum_up_job *job, chunk *part)
{
    int64_t source = job->sources.items[job->split++];
    if (!chunk_read(db, source, job->number, job->number, part))
        return 0;
    chunk_write_split(db, source, job->number, &part->plain, &job->shape);
    return part->plain.size + job->shape.bytes.size / 2;
}

/* Returns whether all chunks are done. */
static bool sum_some_chunks(database *db, sum_up_job *job)
{
    chunk part = {0};
    bool is_done = false;
    for (size_t bytes = 0; bytes < STEP_BYTES && !is_done && db_ok(db); bytes += BYTES_FOR_A_ROW) {
        if (!job->summed && !find_chunk(db, job)) {
            is_done = true;
        } else if (job->summed < job->sources.count) {
            bytes += add_source(db, job, &part);
        } else if (job->shares_shapes && job->split < job->sources.count) {
            bytes += split_source(db, job, &part);
        } else {
            job->number++;
            job->summed = job->split = 0;
        }
    }
    chunk_clear(&part);
    return is_done;
}

bool store_sum_up_step(store *self, sum_up_job *job, int64_t ended_by, int64_t quiet_since)
{
    database *db = &self->db;
    if (!job->total.id)
        return start_total(self, job, ended_by, quiet_since);
    if (!windows_are_unchanged(db, &job->total) ||
        !store_reserve_space(self, STEP_BYTES, &(failure){0})) {
        /* The next round tries this series again. */
        job->series++;
    } else if (sum_some_chunks(db, job)) {
        for (size_t i = 0; i < job->sources.count; i++)
            chunks_expect_all(db, job->sources.items[i]);
        job->total.is_saturated |= job->merger.has_saturated;
        total_add(db, &job->total);
        db_run(db, "DELETE FROM pending_deletes WHERE window = ?", job->total.id);
    } else {
        return true;
    }
    sum_up_job_clear(job);
    return true;
}
