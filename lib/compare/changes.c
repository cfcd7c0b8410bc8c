#include "compare/changes.h"

#include "compare/overlap.h"
#include "query/calls.h"

#include <stdlib.h>

/* A record or a call. */
typedef struct {
    ph_uint128 size; /* the change of share, times both sums */
    ph_path path;
    ph_location location;
    uint64_t counts[PH_SIDES];
    uint32_t callee; /* or PH_NONE */
    ph_side side;    /* that `path` and `callee` belong to: the new one, if it has them */
    bool rose;
} row;

typedef struct {
    const ph_node *base;
    const ph_node *newer; /* or NULL */
} node_pair;

typedef struct {
    const ph_pairing *pairing;
    ph_change_list *out;
    PH_ARRAY(row) rows;
    ph_index calls;              /* into `rows`, for the new side's */
    PH_ARRAY(node_pair) callers; /* the inlinees that have been looked for */
    ph_index callers_by_base;
    bool failed;
} change_finder;

static bool add_row(change_finder *f, row next, uint64_t count)
{
    next.counts[next.side] = count;
    return PH_PUSH(&f->rows, next);
}

static bool add_records(change_finder *f, ph_side side)
{
    const ph_profile *profile = f->pairing->profiles[side];
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const ph_node *record = ph_profile_record_in_turn(profile, i);
        const ph_node *paired = record ? ph_paired_record(f->pairing, side, i) : NULL;
        if (!record || (paired && side == PH_BASE))
            continue;
        row next = {.path = ph_path_to(record), .callee = PH_NONE, .side = side};
        next.counts[PH_BASE] = paired ? ph_line_sum(paired) : 0;
        if (!add_row(f, next, ph_line_sum(record)))
            return false;
    }
    return true;
}

/* The new side's instance, or NULL. Remembering inlinees keeps deep nesting from being walked once
 * for each call in it. */
static const ph_node *paired_node(change_finder *f, const ph_node *base)
{
    if (!base->parent)
        return ph_paired_record(f->pairing, PH_BASE, base->context);
    ph_index_search search = {.hash = ph_hash_pair((uintptr_t)base, 0)};
    for (uint32_t id; (id = ph_index_next(&f->callers_by_base, &search)) < f->callers.count;) {
        if (f->callers.items[id].base == base)
            return f->callers.items[id].newer;
    }
    const ph_node *found =
        ph_paired_inlinee(f->pairing, PH_BASE, base, paired_node(f, base->parent));
    f->failed |= !PH_PUSH(&f->callers, (node_pair){base, found}) ||
                 !ph_index_add(&f->callers_by_base, search.hash, (uint32_t)f->callers.count - 1);
    return found;
}

static uint32_t hash_of_call(ph_path caller, ph_location location, uint32_t callee)
{
    uint64_t place = ph_hash_pair((uintptr_t)caller.inlinee + caller.context, location);
    return ph_hash_pair(place, callee);
}

/* The row of the new side for a call of the base, or NULL. */
static row *paired_call(change_finder *f, const ph_edge *edge)
{
    const ph_id_map *across = &f->pairing->across[PH_BASE];
    ph_path caller = {edge->caller.inlinee ? paired_node(f, edge->caller.inlinee) : NULL,
                      ph_id_in(&across->contexts, edge->caller.context)};
    uint32_t callee = ph_id_in(&across->names, edge->callee);
    ph_index_search search = {.hash = hash_of_call(caller, edge->location, callee)};
    for (uint32_t id; (id = ph_index_next(&f->calls, &search)) < f->rows.count;) {
        row *call = &f->rows.items[id];
        if (call->path.inlinee == caller.inlinee && call->path.context == caller.context &&
            call->location == edge->location && call->callee == callee)
            return call;
    }
    return NULL;
}

static bool add_call(change_finder *f, ph_side side, const ph_edge *edge)
{
    return add_row(
        f,
        (row){
            .path = edge->caller, .location = edge->location, .callee = edge->callee, .side = side},
        edge->count);
}

static bool add_new_call(void *closure, const ph_edge *edge)
{
    change_finder *f = closure;
    return add_call(f, PH_NEW, edge) &&
           ph_index_add(&f->calls, hash_of_call(edge->caller, edge->location, edge->callee),
                        (uint32_t)f->rows.count - 1);
}

static bool add_base_call(void *closure, const ph_edge *edge)
{
    change_finder *f = closure;
    row *paired = paired_call(f, edge);
    if (paired)
        paired->counts[PH_BASE] = edge->count;
    return !f->failed && (paired || add_call(f, PH_BASE, edge));
}

static int compare_rows(const void *left, const void *right, void *closure)
{
    const row *a = left;
    const row *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    if (a->rose != b->rose || a->side != b->side)
        return a->rose != b->rose ? ph_compare(b->rose, a->rose) : ph_compare(b->side, a->side);
    const ph_profile *profile = ((const ph_pairing *)closure)->profiles[a->side];
    int order = ph_path_compare(profile, a->path, b->path);
    order = order ? order : ph_compare(a->location, b->location);
    if (order || a->callee == b->callee)
        return order;
    return ph_name_compare(&profile->names.items[a->callee], &profile->names.items[b->callee]);
}

/* Leaves the `top` largest changes, in order. */
static void rank(change_finder *f, size_t top)
{
    uint64_t *sums = f->out->sums;
    size_t all = f->rows.count;
    for (size_t i = 0; i < all; i++) {
        for (size_t side = 0; side < PH_SIDES; side++)
            sums[side] = ph_count_add(sums[side], f->rows.items[i].counts[side]);
    }
    ph_uint128 least = 1;
    f->rows.count = 0;
    for (size_t i = 0; i < all; i++) {
        row next = f->rows.items[i];
        ph_uint128 before = (ph_uint128)next.counts[PH_BASE] * ph_count_max(sums[PH_NEW], 1);
        ph_uint128 after = (ph_uint128)next.counts[PH_NEW] * ph_count_max(sums[PH_BASE], 1);
        next.rose = after > before;
        next.size = next.rose ? after - before : before - after;
        f->out->changed += next.size > 0;
        if (next.size >= least)
            f->rows.items[f->rows.count++] = next;
        if (i + 1 < all && (!top || f->rows.count / 2 <= top))
            continue;
        PH_SORT(&f->rows, compare_rows, f->pairing);
        if (top && f->rows.count > top) {
            f->rows.count = top;
            least = f->rows.items[top - 1].size;
        }
    }
}

/* A shallow copy whose hashes have the other side's spellings. The caller frees its names.items,
 * which is NULL when out of memory. */
static ph_profile respelled(const ph_pairing *pairing, ph_side side)
{
    const ph_names *own = &pairing->profiles[side]->names;
    const ph_names *others = &pairing->profiles[ph_other_side(side)]->names;
    ph_profile copy = *pairing->profiles[side];
    copy.names.items = calloc(own->count + 1, sizeof *own->items);
    for (size_t i = 0; copy.names.items && i < own->count; i++) {
        uint32_t other = ph_id_in(&pairing->across[side].names, i);
        copy.names.items[i] =
            own->items[i].text || other == PH_NONE ? own->items[i] : others->items[other];
    }
    return copy;
}

static bool publish(const change_finder *f)
{
    ph_change_list *out = f->out;
    ph_profile named[PH_SIDES] = {[PH_BASE] = respelled(f->pairing, PH_BASE),
                                  [PH_NEW] = respelled(f->pairing, PH_NEW)};
    out->items = calloc(f->rows.count + 1, sizeof *out->items);
    bool published = out->items && named[PH_BASE].names.items && named[PH_NEW].names.items;
    while (published && out->count < f->rows.count) {
        const row *from = &f->rows.items[out->count];
        const ph_profile *profile = &named[from->side];
        bool is_call = from->callee != PH_NONE;
        ph_change *change = &out->items[out->count++];
        *change = (ph_change){.context = ph_path_text(profile, from->path),
                              .callee = is_call ? ph_name_text(&profile->names.items[from->callee])
                                                : NULL,
                              .location = from->location};
        memcpy(change->counts, from->counts, sizeof change->counts);
        published = change->context && (change->callee || !is_call);
    }
    free(named[PH_BASE].names.items);
    free(named[PH_NEW].names.items);
    return published;
}

static bool finish(change_finder *f, bool complete, size_t top)
{
    ph_index_clear(&f->calls);
    ph_index_clear(&f->callers_by_base);
    free(f->callers.items);
    if (complete)
        rank(f, top);
    complete = complete && publish(f);
    free(f->rows.items);
    return complete;
}

bool ph_function_changes(const ph_pairing *pairing, size_t top, ph_change_list *out)
{
    *out = (ph_change_list){0};
    change_finder f = {.pairing = pairing, .out = out};
    return finish(&f, add_records(&f, PH_NEW) && add_records(&f, PH_BASE), top);
}

bool ph_candidate_changes(const ph_pairing *pairing, size_t top, ph_change_list *out)
{
    *out = (ph_change_list){0};
    change_finder f = {.pairing = pairing, .out = out};
    const uint64_t min_count = 1;
    bool complete = ph_edges_visit(pairing->profiles[PH_NEW], NULL, &min_count, add_new_call, &f) &&
                    ph_edges_visit(pairing->profiles[PH_BASE], NULL, &min_count, add_base_call, &f);
    return finish(&f, complete, top);
}

void ph_change_list_free(ph_change_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].context);
        free(list->items[i].callee);
    }
    free(list->items);
    *list = (ph_change_list){0};
}
