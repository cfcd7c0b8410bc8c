/* walk.c: showing a profile's instances to a visitor, in an order that name ids do not affect. */
#include "base/error.h"
#include "model/path.h"

#include <assert.h>
#include <stdlib.h>

typedef PH_ARRAY(const ph_node *) node_list;

typedef struct {
    const ph_profile *profile;
    ph_visitor visit;
    void *closure;
    PH_ARRAY(ph_frame) frames;
    PH_ARRAY(ph_counter) counters;
    node_list pending; /* a stack, with the next instance on top */
} walker;

static ph_symbol symbol_of(const walker *w, uint32_t name)
{
    return (ph_symbol){w->profile->names.items[name].text, w->profile->names.items[name].guid};
}

static bool list_frames(walker *w, const ph_node *node)
{
    const ph_profile *profile = w->profile;
    size_t count = 1;
    ph_path path = ph_path_to(node);
    for (ph_path up = path; ph_path_has_caller(profile, up); up = ph_path_caller(profile, up))
        count++;
    if (!PH_RESERVE(&w->frames, count))
        return false;
    w->frames.count = count;
    for (; count-- > 0; path = ph_path_caller(profile, path)) {
        w->frames.items[count] = (ph_frame){symbol_of(w, ph_path_name(profile, path)),
                                            ph_path_site(profile, path), node ? node->checksum : 0};
        node = node ? node->parent : NULL;
    }
    return true;
}

static int compare_counters(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_counter *a = left;
    const ph_counter *b = right;
    int order = ph_compare(a->location, b->location);
    order = order ? order : ph_compare(a->kind, b->kind);
    return order ? order
                 : ph_name_compare(&(ph_name){.text = a->target.name, .guid = a->target.guid},
                                   &(ph_name){.text = b->target.name, .guid = b->target.guid});
}

/* Also puts the node's inlinees on the stack. */
static bool list_counters(walker *w, const ph_node *node)
{
    static const ph_counter_kind kinds[] = {[PH_LINE] = PH_COUNTER_LINE,
                                            [PH_TARGET] = PH_COUNTER_CALL,
                                            [PH_VTABLE] = PH_COUNTER_VTABLE};
    assert(node->sorted == node->count && !node->superseded);
    w->counters.count = 0;
    PH_EACH_ENTRY (entry, node) {
        ph_symbol target = entry->kind == PH_LINE ? (ph_symbol){0} : symbol_of(w, entry->name);
        bool listed = entry->kind == PH_INLINEE
                          ? PH_PUSH(&w->pending, entry->inlinee)
                          : PH_PUSH(&w->counters, (ph_counter){kinds[entry->kind], entry->location,
                                                               target, entry->count});
        if (!listed)
            return false;
    }
    PH_SORT(&w->counters, compare_counters, NULL);
    return true;
}

static int compare_last_first(const void *a, const void *b, void *profile)
{
    return ph_path_compare(profile, ph_path_to(*(const ph_node *const *)b),
                           ph_path_to(*(const ph_node *const *)a));
}

/* Orders what was put on the stack above its first `kept` nodes. */
static void sort_pending(walker *w, size_t kept)
{
    if (w->pending.count > kept)
        ph_sort((void *)(w->pending.items + kept), w->pending.count - kept,
                sizeof *w->pending.items, compare_last_first, w->profile);
}

static bool walk(walker *w)
{
    for (size_t i = 0; i < w->profile->contexts.count; i++) {
        const ph_node *record = w->profile->contexts.items[i].record;
        if (record && !PH_PUSH(&w->pending, record))
            return false;
    }
    sort_pending(w, 0);
    for (bool going = true; going && w->pending.count;) {
        const ph_node *node = w->pending.items[--w->pending.count];
        size_t kept = w->pending.count;
        if (!list_frames(w, node) || !list_counters(w, node))
            return false;
        sort_pending(w, kept);
        const ph_instance instance = {.size = sizeof instance,
                                      .frames = w->frames.items,
                                      .frame_count = w->frames.count,
                                      .counters = w->counters.items,
                                      .counter_count = w->counters.count,
                                      .total_samples = node->total,
                                      .head_samples = node->head,
                                      .attributes = node->attributes};
        going = w->visit(w->closure, &instance);
    }
    return true;
}

ph_status ph_profile_walk(const ph_profile *profile, ph_visitor visit, void *closure, ph_error *err)
{
    walker w = {.profile = profile, .visit = visit, .closure = closure};
    bool allocated = walk(&w);
    free(w.frames.items);
    free(w.counters.items);
    free((void *)w.pending.items);
    return allocated ? PH_OK : ph_fail_memory(err);
}
