/* candidates.c: calls as lists: ranked for inlining, or summed by call site. */
#include "query/candidates.h"

#include "base/error.h"
#include "query/calls.h"
#include "query/count_index.h"

#include <stdlib.h>

typedef struct {
    ph_edge edge;
    uint64_t size;
    uint64_t guid;
    uint64_t total; /* of the instances there */
    bool inlined;
} candidate;

typedef struct {
    const ph_profile *profile;
    const ph_record_rows *rows; /* or NULL */
    PH_ARRAY(candidate) found;
    uint64_t *record_sizes; /* by name id, plus one; 0 until needed */
    size_t top;
    uint64_t min_count;
} collector;

static int compare_rank(const void *left, const void *right, void *profile)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->edge.count != b->edge.count)
        return ph_compare(b->edge.count, a->edge.count);
    if (a->size != b->size)
        return ph_compare(a->size, b->size);
    if (a->guid != b->guid)
        return ph_compare(b->guid, a->guid);
    int order = ph_path_compare(profile, a->edge.caller, b->edge.caller);
    return order ? order : ph_compare(a->edge.location, b->edge.location);
}

static void keep_best(collector *c)
{
    PH_SORT(&c->found, compare_rank, c->profile);
    if (c->top && c->found.count >= c->top) {
        c->found.count = c->top;
        c->min_count = c->found.items[c->top - 1].edge.count;
    }
}

/* A long function that is called from everywhere must not be measured each time. */
static uint64_t size_of(collector *c, const ph_edge *edge)
{
    if (edge->instance)
        return ph_edge_size(c->profile, edge);
    uint64_t *known = &c->record_sizes[edge->callee];
    if (!*known)
        *known = ph_edge_size(c->profile, edge) + 1;
    return *known - 1;
}

static bool collect(void *closure, const ph_edge *edge)
{
    collector *c = closure;
    candidate next = {*edge, size_of(c, edge), c->profile->names.items[edge->callee].guid,
                      edge->instance ? edge->instance->total : 0, ph_edge_was_inlined(edge)};
    if (!PH_PUSH(&c->found, next))
        return false;
    if (c->top && c->found.count / 2 > c->top)
        keep_best(c);
    return true;
}

/* Reads only the records that may have a call as frequent as the best so far. */
static bool collect_by_bound(collector *c)
{
    bool going = ph_estimated_edges_visit(c->profile, &c->min_count, collect, c);
    for (size_t i = 0; going && i < c->rows->count; i++) {
        const ph_record_row *row = &c->rows->items[i];
        going = row->call_bound < c->min_count ||
                ph_record_edges_visit(c->profile, row->record, &c->min_count, collect, c);
    }
    return going;
}

static bool collect_all(collector *c, const ph_subject *caller)
{
    c->min_count = 1;
    c->record_sizes = calloc(c->profile->names.count + 1, sizeof *c->record_sizes);
    bool complete =
        c->record_sizes &&
        (c->rows && !caller ? collect_by_bound(c)
                            : ph_edges_visit(c->profile, caller, &c->min_count, collect, c));
    free(c->record_sizes);
    return complete;
}

/* Names the caller after `subject` if there is one, else after each candidate's instance. */
static bool publish(const collector *c, const ph_subject *subject, ph_call_list *out)
{
    const ph_name *names = c->profile->names.items;
    out->items = calloc(c->found.count + 1, sizeof *out->items);
    bool published = out->items != NULL;
    while (published && out->count < c->found.count) {
        const candidate *from = &c->found.items[out->count];
        ph_call *call = &out->items[out->count++];
        *call = (ph_call){
            .caller = subject && !subject->is_path ? ph_name_text(&names[subject->name])
                                                   : ph_path_text(c->profile, from->edge.caller),
            .callee = ph_name_text(&names[from->edge.callee]),
            .callee_guid = from->guid,
            .offset = ph_location_offset(from->edge.location),
            .discriminator = ph_location_discriminator(from->edge.location),
            .count = from->edge.count,
            .head_estimate = from->edge.head_estimate,
            .target_count = from->edge.target_count,
            .size = from->size,
            .inlined = from->inlined,
            .estimated = from->edge.estimated,
        };
        published = call->caller && call->callee;
    }
    return published;
}

ph_status ph_candidates_rank_indexed(const ph_profile *profile, const ph_count_index *index,
                                     const char *caller, size_t top, ph_call_list *out,
                                     ph_error *err)
{
    *out = (ph_call_list){0};
    ph_subject subject;
    ph_status status = caller ? ph_subject_find(profile, caller, &subject, err) : PH_OK;
    if (status != PH_OK)
        return status;

    collector c = {profile, ph_count_index_rows(index), .top = top};
    bool ranked = collect_all(&c, caller ? &subject : NULL);
    keep_best(&c);
    ranked = ranked && publish(&c, NULL, out);
    free(c.found.items);
    return ranked ? PH_OK : ph_fail_memory(err);
}

ph_status ph_candidates_rank(const ph_profile *profile, const char *caller, size_t top,
                             ph_call_list *out, ph_error *err)
{
    return ph_candidates_rank_indexed(profile, NULL, caller, top, out, err);
}

static int compare_site_and_callee(const void *left, const void *right, void *unused)
{
    (void)unused;
    const candidate *a = left;
    const candidate *b = right;
    int order = ph_compare(a->edge.location, b->edge.location);
    return order ? order : ph_compare(b->guid, a->guid);
}

static int compare_site_and_count(const void *left, const void *right, void *unused)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->edge.location == b->edge.location && a->edge.count != b->edge.count)
        return ph_compare(b->edge.count, a->edge.count);
    return compare_site_and_callee(a, b, unused);
}

static void sum_over_instances(collector *c)
{
    PH_SORT(&c->found, compare_site_and_callee, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < c->found.count; i++) {
        const candidate *next = &c->found.items[i];
        if (kept == 0 || compare_site_and_callee(&c->found.items[kept - 1], next, NULL) != 0) {
            c->found.items[kept++] = *next;
            continue;
        }
        candidate *sum = &c->found.items[kept - 1];
        sum->edge.count = ph_count_add(sum->edge.count, next->edge.count);
        sum->edge.head_estimate = ph_count_add(sum->edge.head_estimate, next->edge.head_estimate);
        sum->edge.target_count = ph_count_add(sum->edge.target_count, next->edge.target_count);
        sum->total = ph_count_add(sum->total, next->total);
        sum->size = ph_count_max(sum->size, next->size);
        sum->inlined |= next->inlined;
        sum->edge.estimated |= next->edge.estimated;
    }
    c->found.count = kept;
    PH_SORT(&c->found, compare_site_and_count, NULL);
}

bool ph_callees_with_totals(const ph_profile *profile, const ph_subject *caller, ph_call_list *out,
                            uint64_t **totals)
{
    *out = (ph_call_list){0};
    collector c = {.profile = profile};
    bool listed = collect_all(&c, caller);
    sum_over_instances(&c);
    *totals = calloc(c.found.count + 1, sizeof **totals);
    listed = listed && *totals && publish(&c, caller, out);
    for (size_t i = 0; listed && i < c.found.count; i++)
        (*totals)[i] = c.found.items[i].total;
    free(c.found.items);
    return listed;
}

ph_status ph_callees_find(const ph_profile *profile, const char *subject, ph_call_list *out,
                          ph_error *err)
{
    *out = (ph_call_list){0};
    ph_subject caller;
    ph_status status = ph_subject_find(profile, subject, &caller, err);
    if (status != PH_OK)
        return status;

    uint64_t *totals;
    bool listed = ph_callees_with_totals(profile, &caller, out, &totals);
    free(totals);
    return listed ? PH_OK : ph_fail_memory(err);
}

void ph_call_list_free(ph_call_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].caller);
        free(list->items[i].callee);
    }
    free(list->items);
    *list = (ph_call_list){0};
}
