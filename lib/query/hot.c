/* hot.c: LLVM's hot function list. */
#include "base/error.h"
#include "model/estimate.h"
#include "model/path.h"
#include "query/count_index.h"

#include <stdlib.h>

typedef struct {
    const ph_profile *profile;
    uint64_t hot_threshold;
    size_t top;
    uint64_t min_total; /* of a record that can still be among the top */
    ph_record_rows hot;
    ph_hot_list *out;
} collector;

static int compare_rows(const void *left, const void *right, void *profile)
{
    const ph_record_row *a = left;
    const ph_record_row *b = right;
    if (a->total != b->total)
        return ph_compare(b->total, a->total);
    return ph_path_compare(profile, ph_path_to(a->record), ph_path_to(b->record));
}

static void keep_best(collector *c)
{
    PH_SORT(&c->hot, compare_rows, c->profile);
    if (c->top && c->hot.count >= c->top) {
        c->hot.count = c->top;
        c->min_total = c->hot.items[c->top - 1].total;
    }
}

static bool collect(collector *c, const ph_record_row *row)
{
    bool is_hot = row->max_count >= c->hot_threshold;
    c->out->total_samples = ph_count_add(c->out->total_samples, row->total);
    c->out->matched += is_hot;
    if (row->total < c->min_total || !is_hot)
        return true;
    if (!PH_PUSH(&c->hot, *row))
        return false;
    if (c->top && c->hot.count / 2 > c->top)
        keep_best(c);
    return true;
}

static bool collect_all(collector *c, const ph_record_rows *rows)
{
    bool going = true;
    for (size_t i = 0; rows && going && i < rows->count; i++)
        going = collect(c, &rows->items[i]);
    for (size_t i = 0; !rows && going && i < c->profile->contexts.count; i++) {
        const ph_node *record = ph_profile_record_in_turn(c->profile, i);
        going = !record || collect(c, &(ph_record_row){record, record->total,
                                                       .max_count = ph_max_count_inside(record)});
    }
    return going;
}

ph_status ph_hot_list_compute_indexed(const ph_profile *profile, const ph_count_index *index,
                                      uint64_t hot_threshold, size_t top, ph_hot_list *out,
                                      ph_error *err)
{
    *out = (ph_hot_list){0};
    collector c = {profile, hot_threshold, top, .out = out};
    bool listed = collect_all(&c, ph_count_index_rows(index));
    keep_best(&c);

    out->items = calloc(c.hot.count + 1, sizeof *out->items);
    listed = listed && out->items;
    while (listed && out->count < c.hot.count) {
        const ph_record_row *from = &c.hot.items[out->count];
        ph_hot_function *row = &out->items[out->count++];
        *row = (ph_hot_function){ph_path_text(profile, ph_path_to(from->record)), from->total,
                                 from->max_count, ph_head_estimate(profile, from->record, NULL)};
        listed = row->context != NULL;
    }
    free(c.hot.items);
    return listed ? PH_OK : ph_fail_memory(err);
}

ph_status ph_hot_list_compute(const ph_profile *profile, uint64_t hot_threshold, size_t top,
                              ph_hot_list *out, ph_error *err)
{
    return ph_hot_list_compute_indexed(profile, NULL, hot_threshold, top, out, err);
}

void ph_hot_list_free(ph_hot_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].context);
    free(list->items);
    *list = (ph_hot_list){0};
}
