#include "daemon/metrics/missing_binaries.h"

#include "base/count.h"
#include "common/memory.h"

#include <stdlib.h>
#include <sys/param.h>

void missing_binaries_init(missing_binaries *self)
{
    *self = (missing_binaries){0};
    must(uv_mutex_init(&self->lock) == 0);
}

static void clear_list(missing_list *list)
{
    free(list->rows.items);
    ph_arena_clear(&list->strings);
}

void missing_binaries_destroy(missing_binaries *self)
{
    clear_list(&self->list);
    uv_mutex_destroy(&self->lock);
}

static const char *keep(missing_list *list, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(must_have(ph_arena_alloc(&list->strings, size)), text, size);
}

static void add_row(void *closure, const waiting_addresses *row)
{
    missing_list *list = closure;
    const waiting_addresses *last =
        list->rows.count ? &list->rows.items[list->rows.count - 1] : NULL;
    list->totals.binaries += !last || strcmp(last->profile, row->profile) != 0 ||
                             strcmp(last->build_id, row->build_id) != 0;
    list->totals.samples = ph_count_add(list->totals.samples, row->samples);
    const waiting_addresses kept = {
        keep(list, row->profile), keep(list, row->build), keep(list, row->build_id),
        keep(list, row->name),    row->fragments,         row->samples};
    PH_APPEND(&list->rows, kept);
}

static int compare_samples(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(((const waiting_addresses *)b)->samples,
                      ((const waiting_addresses *)a)->samples);
}

void missing_binaries_follow_store(missing_binaries *self, database *db)
{
    missing_list list = {0};
    db_begin_reading(db);
    addresses_visit_waiting(db, NULL, add_row, &list);
    if (db_finish(db, &(failure){0})) {
        PH_SORT(&list.rows, compare_samples, NULL);
        list.rows.count = MIN(list.rows.count, MOST_LISTED_MISSING);
        uv_mutex_lock(&self->lock);
        const missing_list earlier = self->list;
        self->list = list;
        list = earlier;
        uv_mutex_unlock(&self->lock);
    }
    clear_list(&list);
}

missing_totals missing_binaries_visit(missing_binaries *self, waiting_visitor visit, void *closure)
{
    uv_mutex_lock(&self->lock);
    missing_totals totals = self->list.totals;
    for (size_t i = 0; visit && i < self->list.rows.count; i++)
        visit(closure, &self->list.rows.items[i]);
    uv_mutex_unlock(&self->lock);
    return totals;
}
