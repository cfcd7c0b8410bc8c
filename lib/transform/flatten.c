/* flatten.c: one record for each function, out of its contexts or inlined instances. */
#include "model/estimate.h"
#include "transform/steps.h"

#include <stdlib.h>

typedef struct {
    ph_rewriter *rewriter;
    PH_ARRAY(const ph_node *) instances;
    PH_ARRAY(const ph_node *) inlinees;
} flattener;

static int compare_checksums(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare((*(const ph_node *const *)a)->checksum,
                      (*(const ph_node *const *)b)->checksum);
}

/* As in merging, the one with the most samples, or else the larger. 0 goes with any. */
static uint64_t prevailing_checksum(flattener *f)
{
    PH_SORT(&f->instances, compare_checksums, NULL);
    uint64_t best = 0;
    uint64_t most = 0;
    uint64_t samples = 0;
    for (size_t i = 0; i < f->instances.count; i++) {
        const ph_node *node = f->instances.items[i];
        bool same = i > 0 && f->instances.items[i - 1]->checksum == node->checksum;
        samples = ph_count_add(same ? samples : 0, node->total);
        if (node->checksum && samples >= most) {
            best = node->checksum;
            most = samples;
        }
    }
    return best;
}

static int compare_inlinees(const void *left, const void *right, void *names)
{
    const ph_node *a = *(const ph_node *const *)left;
    const ph_node *b = *(const ph_node *const *)right;
    const ph_name *items = names;
    return a->site != b->site ? ph_compare(a->site, b->site)
                              : ph_name_compare(&items[a->name], &items[b->name]);
}

/* Returns the instance's total with each inlinee replaced by a call. That stops at 0 on the way, so
 * their order matters. */
static uint64_t add_calls(flattener *f, ph_node *record, const ph_node *instance)
{
    const ph_profile *source = f->rewriter->source;
    f->inlinees.count = 0;
    PH_EACH_ENTRY (entry, instance) {
        if (entry->kind == PH_INLINEE)
            f->rewriter->failed |= !PH_PUSH(&f->inlinees, entry->inlinee);
    }
    PH_SORT(&f->inlinees, compare_inlinees, source->names.items);
    uint64_t total = instance->total;
    for (size_t i = 0; i < f->inlinees.count; i++) {
        const ph_node *inlinee = f->inlinees.items[i];
        uint64_t calls = ph_head_estimate(source, inlinee, NULL);
        ph_rewriter_add_call(f->rewriter, record, inlinee->site, inlinee->name, calls);
        total = ph_count_add(ph_count_less(total, inlinee->total), calls);
    }
    return total;
}

static void flatten_function(flattener *f, uint32_t name)
{
    ph_rewriter *rewriter = f->rewriter;
    ph_node *record = ph_rewriter_function(rewriter, name);
    if (!record)
        return;
    record->checksum = prevailing_checksum(f);
    for (size_t i = 0; i < f->instances.count; i++) {
        const ph_node *instance = f->instances.items[i];
        uint64_t total = instance->total;
        if (instance->checksum && instance->checksum != record->checksum) {
            rewriter->left_out = ph_count_add(rewriter->left_out, total);
            continue;
        }
        total = add_calls(f, record, instance);
        ph_rewriter_add_body(rewriter, record, instance);
        ph_profile_accumulate(rewriter->profile, &record->total, total);
        ph_profile_accumulate(rewriter->profile, &record->head, instance->head);
        record->attributes |= rewriter->source->flags & PH_CONTEXTS ? 0 : instance->attributes;
    }
    ph_rewriter_settle(rewriter, record);
    if (!(rewriter->source->flags & PH_CONTEXTS))
        record->head = ph_head_estimate(rewriter->profile, record, NULL);
}

void ph_flatten(ph_rewriter *rewriter)
{
    const ph_profile *source = rewriter->source;
    flattener f = {.rewriter = rewriter};
    for (uint32_t name = 0; name < source->names.count && !rewriter->failed; name++) {
        f.instances.count = 0;
        for (const ph_node *node = ph_instance_first(source, name); node;
             node = ph_instance_next(source, node))
            rewriter->failed |= !PH_PUSH(&f.instances, node);
        if (f.instances.count)
            flatten_function(&f, name);
    }
    free((void *)f.instances.items);
    free((void *)f.inlinees.items);
}
