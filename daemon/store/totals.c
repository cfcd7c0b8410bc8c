#include "daemon/store/totals.h"

#include "daemon/store/chunks.h"
#include "daemon/store/sql.h"

#include <xxhash.h>

void totals_read(database *db, int64_t series, total_list *out)
{
    SCOPED db_rows *row = db_query(db,
                                   "SELECT id, start, span, members, chunks, saturated, sound"
                                   " FROM checked_totals WHERE series = ? ORDER BY span DESC",
                                   series);
    while (db_next(row))
        must(PH_PUSH(out, (total_info){column_integer(row, 0), series, column_integer(row, 1),
                                       column_integer(row, 2), column_count(row, 3),
                                       column_count(row, 4), column_integer(row, 5),
                                       column_integer(row, 6)}));
}

static bool belongs_in(const total_info *total, const window_info *window)
{
    return window->series == total->series && window->start >= total->start &&
           window->start < total->start + total->span;
}

uint64_t total_members(const total_info *total, const window_list *windows)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < windows->count; i++) {
        const window_info *window = windows->items[i];
        if (!belongs_in(total, window))
            continue;
        if (window->damage)
            return 0;
        const uint64_t version[] = {(uint64_t)window->id, window->last_seq};
        sum += XXH3_64bits(version, sizeof version);
    }
    return sum;
}

bool total_fits(const total_info *total, const window_list *windows)
{
    return total->is_sound && total->members == total_members(total, windows);
}

uint64_t total_samples(const total_info *total, const window_list *windows)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < windows->count; i++) {
        if (belongs_in(total, windows->items[i]))
            sum = ph_count_add(sum, windows->items[i]->samples);
    }
    return sum;
}

void total_remove_members(const total_info *total, window_list *windows)
{
    size_t kept = 0;
    for (size_t i = 0; i < windows->count; i++) {
        if (!belongs_in(total, windows->items[i]))
            windows->items[kept++] = windows->items[i];
    }
    windows->count = kept;
}

void total_check(database *db, const total_info *total)
{
    db_check_sound(db, chunks_check(db, total->id) == total->chunks, "a total");
}

void total_add(database *db, const total_info *total)
{
    db_run(db, "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", total->id, total->series,
           total->start, total->span, total->members, total->chunks, (int64_t)total->is_saturated);
}

bool total_discard(database *db, int64_t id)
{
    db_run(db, "DELETE FROM totals WHERE id = ?", id);
    if (!db_changes(db))
        return false;
    /* An id that is damaged could be that of a window, now or later. */
    db_run(db,
           "INSERT INTO pending_deletes (window) SELECT ?1 WHERE ?1 NOT IN (SELECT id FROM windows)"
           " AND EXISTS (SELECT 1 FROM chunks"
           " WHERE window_and_chunk BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff)",
           id);
    return true;
}
