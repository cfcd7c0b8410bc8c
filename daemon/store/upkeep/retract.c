#include "daemon/store/upkeep/retract.h"

#include "common/memory.h"
#include "daemon/store/catalog.h"
#include "daemon/store/fragments.h"
#include "daemon/store/sql.h"
#include "daemon/store/upkeep/remove.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    int64_t window;
    size_t first; /* of its seqs */
    size_t count;
} window_part;

typedef struct {
    fragment_address *wanted; /* those of one series, by id */
    size_t wanted_count;
    bool is_sealed; /* the window that is being read */
    PH_ARRAY(uint64_t) seqs;
    PH_ARRAY(window_part) windows;
} search;

static int compare_series(const fragment_address *a, const fragment_address *b)
{
    int order = strcmp(a->build, b->build);
    order = order ? order : strcmp(a->workload, b->workload);
    return order ? order : ph_compare(a->method, b->method);
}

static int compare_ids(const void *a, const void *b)
{
    return ph_compare(((const fragment_address *)a)->id, ((const fragment_address *)b)->id);
}

static int compare_addresses(const void *a, const void *b, void *unused)
{
    (void)unused;
    int order = compare_series(a, b);
    return order ? order : compare_ids(a, b);
}

static bool note_if_wanted(void *closure, const fragment_row *row)
{
    search *self = closure;
    fragment_address *found = bsearch(&(fragment_address){.id = row->origin.id}, self->wanted,
                                      self->wanted_count, sizeof *found, compare_ids);
    if (!found || !found->id)
        return true;
    found->state = self->is_sealed ? FRAGMENT_SEALED : FRAGMENT_RETRACTABLE;
    if (!self->is_sealed)
        PH_APPEND(&self->seqs, row->seq);
    return true;
}

static void search_series(database *db, const char *profile, search *self)
{
    const fragment_address *series = self->wanted;
    int64_t first_hour = INT64_MAX;
    int64_t last_hour = INT64_MIN;
    for (size_t i = 0; i < self->wanted_count; i++) {
        self->wanted[i].state = FRAGMENT_ABSENT;
        first_hour = MIN(first_hour, self->wanted[i].hour);
        last_hour = MAX(last_hour, self->wanted[i].hour);
    }
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT w.id, w.sealed FROM builds b CROSS JOIN series s CROSS JOIN windows w"
                 " WHERE b.profile = ? AND b.name = ? AND s.build = b.id AND s.workload = ?"
                 " AND s.method = ? AND w.series = s.id AND w.start <= ? AND w.start + w.span > ?",
                 profile, series->build, series->workload, series->method, last_hour, first_hour);
    while (db_next(row)) {
        window_part part = {column_integer(row, 0), .first = self->seqs.count};
        self->is_sealed = column_integer(row, 1);
        fragments_visit(db, part.window, note_if_wanted, self);
        part.count = self->seqs.count - part.first;
        if (part.count)
            PH_APPEND(&self->windows, part);
    }
}

static search search_all(database *db, const char *profile, fragment_addresses *list)
{
    search found = {0};
    PH_SORT(list, compare_addresses, NULL);
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && compare_series(&list->items[first], &list->items[end]) == 0)
            end++;
        found.wanted = list->items + first;
        found.wanted_count = end - first;
        search_series(db, profile, &found);
    }
    return found;
}

/* Returns how many fragments it had found. */
static size_t end_search(search *self)
{
    free(self->seqs.items);
    free(self->windows.items);
    return self->seqs.count;
}

size_t fragments_locate(database *db, const char *profile, fragment_addresses *list)
{
    search found = search_all(db, profile, list);
    return end_search(&found);
}

static bool has_pinned_build(database *db, const char *profile)
{
    return db_number(db,
                     "SELECT count(*) FROM pins p JOIN builds b"
                     " ON b.profile = p.profile AND b.name = p.build WHERE p.profile = ?",
                     profile);
}

size_t store_retract_fragments(store *self, const char *profile, fragment_addresses *list)
{
    database *db = &self->db;
    search found = search_all(db, profile, list);
    bool had_pinned_build = has_pinned_build(db, profile);
    for (size_t i = 0; i < found.windows.count; i++) {
        const window_part *part = &found.windows.items[i];
        store_retract(self, part->window, found.seqs.items + part->first, part->count, BY_RETRACT);
    }
    bool has_builds = db_number(db, "SELECT count(*) FROM builds WHERE profile = ?", profile);
    if (found.windows.count &&
        (!has_builds || (had_pinned_build && !has_pinned_build(db, profile))))
        catalog_pin(db, profile, NULL);
    return end_search(&found);
}
