#include "query/lines.h"

#include "query/calls.h"

#include <stdlib.h>

typedef struct {
    const ph_profile *profile;
    /* The subject's own lines are counted where they are, and so not again in a recursive call. */
    uint32_t skipped_name;
    uint64_t *inlined_below; /* by context, in a profile with contexts */
    ph_line_items *out;
} search;

/* This is not the node's total, which profilers weight by the size of each instruction. */
static uint64_t sum_line_counts(const search *s, const ph_node *node)
{
    if (node->name == s->skipped_name)
        return 0;
    uint64_t sum = s->inlined_below && !node->parent ? s->inlined_below[node->context] : 0;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_LINE)
            sum = ph_count_add(sum, entry->count);
        else if (entry->kind == PH_INLINEE)
            sum = ph_count_add(sum, sum_line_counts(s, entry->inlinee));
    }
    return sum;
}

static bool sum_inlined_contexts(search *s)
{
    const ph_contexts *contexts = &s->profile->contexts;
    s->inlined_below = calloc(contexts->count + 1, sizeof *s->inlined_below);
    if (!s->inlined_below)
        return false;
    for (size_t i = contexts->count; i-- > 0;) {
        const ph_context *child = &contexts->items[i];
        if (child->parent == PH_NONE || !child->record ||
            !(child->record->attributes & PH_WAS_INLINED))
            continue;
        uint64_t *sum = &s->inlined_below[child->parent];
        *sum = ph_count_add(*sum, sum_line_counts(s, child->record));
    }
    return true;
}

static bool add_call(void *closure, const ph_edge *edge)
{
    const search *s = closure;
    bool inlined = ph_edge_was_inlined(edge);
    /* A nested instance is part of its caller's samples, whoever decided to inline it. */
    bool is_part = inlined || (edge->instance && edge->instance->parent);
    uint64_t samples = is_part ? sum_line_counts(s, edge->instance) : 0;
    return PH_PUSH(s->out, (ph_line_item){edge->location, edge->callee, edge->count, samples,
                                          inlined, edge->estimated});
}

static bool add_lines_of(const ph_node *node, ph_line_items *out)
{
    PH_EACH_ENTRY (entry, node) {
        ph_line_item line = {.location = entry->location, .callee = PH_NONE, .count = entry->count};
        if (entry->kind == PH_LINE && !PH_PUSH(out, line))
            return false;
    }
    return true;
}

static bool add_lines(const ph_profile *profile, const ph_subject *subject, ph_line_items *out)
{
    if (subject->is_path) {
        const ph_node *node = ph_path_node(profile, subject->path);
        return !node || add_lines_of(node, out);
    }
    for (const ph_node *node = ph_instance_first(profile, subject->name); node;
         node = ph_instance_next(profile, node)) {
        if (!add_lines_of(node, out))
            return false;
    }
    return true;
}

static int compare_items(const void *left, const void *right, void *names)
{
    const ph_line_item *a = left;
    const ph_line_item *b = right;
    const ph_name *items = names;
    if (a->location != b->location || a->callee == b->callee)
        return ph_compare(a->location, b->location);
    if (a->callee == PH_NONE || b->callee == PH_NONE)
        return a->callee == PH_NONE ? -1 : 1;
    return ph_name_compare(&items[a->callee], &items[b->callee]);
}

static void join_repeats(const ph_profile *profile, ph_line_items *list)
{
    PH_SORT(list, compare_items, profile->names.items);
    size_t kept = 0;
    for (size_t at = 0; at < list->count;) {
        ph_line_item sum = list->items[at++];
        for (; at < list->count && !compare_items(&sum, &list->items[at], profile->names.items);
             at++) {
            const ph_line_item *more = &list->items[at];
            sum.count = ph_count_add(sum.count, more->count);
            sum.inlined_samples = ph_count_add(sum.inlined_samples, more->inlined_samples);
            sum.inlined |= more->inlined;
            sum.estimated |= more->estimated;
        }
        list->items[kept++] = sum;
    }
    list->count = kept;
}

bool ph_line_items_find(const ph_profile *profile, const ph_subject *subject, ph_line_items *out)
{
    *out = (ph_line_items){0};
    search s = {profile, subject->is_path ? PH_NONE : subject->name, NULL, out};
    bool found = (!(profile->flags & PH_CONTEXTS) || sum_inlined_contexts(&s)) &&
                 add_lines(profile, subject, out) &&
                 ph_edges_visit(profile, subject, &(uint64_t){0}, add_call, &s);
    free(s.inlined_below);
    if (found)
        join_repeats(profile, out);
    return found;
}
