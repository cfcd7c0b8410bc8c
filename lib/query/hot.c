/* hot.c: LLVM's hot function list. */
#include "base/error.h"
#include "model/estimate.h"
#include "model/path.h"

#include <stdlib.h>

static int compare_records(const void *left, const void *right, void *profile)
{
    const ph_node *a = *(const ph_node *const *)left;
    const ph_node *b = *(const ph_node *const *)right;
    if (a->total != b->total)
        return ph_compare(b->total, a->total);
    return ph_path_compare(profile, ph_path_to(a), ph_path_to(b));
}

ph_status ph_hot_list_compute(const ph_profile *profile, uint64_t hot_threshold, size_t top,
                              ph_hot_list *out, ph_error *err)
{
    *out = (ph_hot_list){0};
    PH_ARRAY(const ph_node *) hot = {0};
    bool listed = true;
    for (size_t i = 0; i < profile->contexts.count && listed; i++) {
        const ph_node *record = ph_profile_record_in_turn(profile, i);
        if (!record)
            continue;
        out->total_samples = ph_count_add(out->total_samples, record->total);
        if (ph_max_count_inside(record) >= hot_threshold)
            listed = PH_PUSH(&hot, record);
    }
    PH_SORT(&hot, compare_records, profile);

    out->matched = hot.count;
    size_t wanted = top && top < hot.count ? top : hot.count;
    out->items = calloc(wanted + 1, sizeof *out->items);
    listed = listed && out->items;
    while (listed && out->count < wanted) {
        const ph_node *record = hot.items[out->count];
        ph_hot_function *row = &out->items[out->count++];
        *row =
            (ph_hot_function){ph_path_text(profile, ph_path_to(record)), record->total,
                              ph_max_count_inside(record), ph_head_estimate(profile, record, NULL)};
        listed = row->context != NULL;
    }
    free((void *)hot.items);
    return listed ? PH_OK : ph_fail_memory(err);
}

void ph_hot_list_free(ph_hot_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].context);
    free(list->items);
    *list = (ph_hot_list){0};
}
