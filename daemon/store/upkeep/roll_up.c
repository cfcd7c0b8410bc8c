#include "daemon/store/upkeep/roll_up.h"

#include "common/values.h"
#include "daemon/store/catalog.h"
#include "daemon/store/load.h"
#include "daemon/store/records.h"
#include "daemon/store/sql.h"
#include "daemon/store/upkeep/remove.h"

#include <stdlib.h>

/* Beyond the first window, which may be most of a day already. */
enum { STEP_BYTES = 16 * 1024 * 1024 };

typedef struct {
    int64_t series;
    int64_t build;
    int64_t start;
} day;

static bool find_day(database *db, int64_t ended_by, day *out)
{
    SCOPED db_rows *row = db_query(db,
                                   "SELECT w.series, s.build, w.start / ?1 * ?1 AS day"
                                   " FROM windows w JOIN series s ON s.id = w.series"
                                   " WHERE w.series >= ?3 AND w.start < ?2 / ?1 * ?1"
                                   " AND EXISTS (SELECT 1 FROM windows o WHERE o.series = w.series"
                                   "  AND o.start >= day AND o.start < day + ?1 AND o.id != w.id)"
                                   " ORDER BY w.series, w.start LIMIT 1",
                                   PH_DAY, ended_by, out->series);
    bool found = db_next(row);
    if (found)
        *out = (day){column_integer(row, 0), column_integer(row, 1), column_integer(row, 2)};
    return found;
}

static int compare_longer(const void *left, const void *right, void *unused)
{
    (void)unused;
    const window_info *a = left;
    const window_info *b = right;
    int order = ph_compare((uint64_t)(b->end - b->start), (uint64_t)(a->end - a->start));
    return order ? order : ph_compare((uint64_t)a->start, (uint64_t)b->start);
}

static int64_t add_window(store *self, int64_t series, const extent *total)
{
    database *db = &self->db;
    db_run(db,
           "INSERT INTO windows (series, start, span, flags, fragments, samples, last_push,"
           " last_seq, folded_seq, trimmed_seq, first_ms, observations, estimated_fragments)"
           " VALUES (?, ?, ?, ?, ?, ?, ?, ?8, ?8, ?8, ?, ?, ?)",
           series, total->since, total->until - total->since, total->flags, total->fragments,
           total->samples, total->last_push, self->state.seq, total->first_ms,
           total->amount.observations, total->amount.estimated_fragments);
    return db_last_id(db);
}

bool store_roll_up_step(store *self, int64_t ended_by, int64_t *from_series)
{
    database *db = &self->db;
    day found = {.series = *from_series};
    if (!find_day(db, ended_by, &found))
        return false;
    *from_series = found.series;
    catalog hours = {0};
    catalog_read_series(db, found.series, found.start, found.start + PH_DAY, &hours);
    PH_SORT(&hours.windows, compare_longer, NULL);

    dictionary *ids = dictionary_of(&self->dictionaries, db, found.build);
    extent total = {0};
    uint64_t bytes = 0;
    for (size_t i = 0; i < hours.windows.count && bytes < STEP_BYTES; i++) {
        const window_info *window = &hours.windows.items[i];
        uint64_t read = load_window(db, window->id, window->folded_seq, ids->profile, &ids->stored);
        bytes += i ? read : 0;
        extent_add(&total, window);
        store_retire_window(self, window->id);
    }
    store_add_records(db, add_window(self, found.series, &total), ids);
    catalog_clear(&hours);
    return true;
}
