#include "query/function.h"

#include "query/calls.h"

#include <stdlib.h>

typedef struct {
    const ph_profile *profile;
    const ph_subject *subject;
    ph_function_report *report;
} search;

static bool note_caller(void *closure, const ph_edge *edge)
{
    const search *s = closure;
    if (edge->callee != s->subject->name)
        return true;
    if (s->subject->is_path &&
        (!edge->instance || edge->instance != ph_path_node(s->profile, s->subject->path)))
        return true;
    return PH_PUSH(&s->report->callers,
                   (ph_caller){ph_path_name(s->profile, edge->caller), edge->location, edge->count,
                               ph_edge_was_inlined(edge), edge->estimated});
}

static int compare_sites(const void *left, const void *right, void *names)
{
    const ph_caller *a = left;
    const ph_caller *b = right;
    const ph_name *items = names;
    return a->name == b->name ? ph_compare(a->location, b->location)
                              : ph_name_compare(&items[a->name], &items[b->name]);
}

static int compare_busier_callers(const void *left, const void *right, void *names)
{
    int order = ph_compare(((const ph_caller *)right)->count, ((const ph_caller *)left)->count);
    return order ? order : compare_sites(left, right, names);
}

static bool find_callers(const ph_profile *profile, const ph_subject *subject,
                         ph_function_report *out)
{
    if (!ph_edges_visit(profile, NULL, &(uint64_t){0}, note_caller,
                        &(search){profile, subject, out}))
        return false;
    PH_SORT(&out->callers, compare_sites, profile->names.items);
    ph_caller *callers = out->callers.items;
    size_t kept = 0;
    for (size_t at = 0; at < out->callers.count;) {
        ph_caller sum = callers[at++];
        for (; at < out->callers.count && !compare_sites(&sum, &callers[at], profile->names.items);
             at++) {
            sum.count = ph_count_add(sum.count, callers[at].count);
            sum.inlined |= callers[at].inlined;
            sum.estimated |= callers[at].estimated;
        }
        callers[kept++] = sum;
    }
    out->callers.count = kept;
    PH_SORT(&out->callers, compare_busier_callers, profile->names.items);
    return true;
}

static int compare_instances(const void *left, const void *right, void *profile)
{
    const ph_node *a = *(const ph_node *const *)left;
    const ph_node *b = *(const ph_node *const *)right;
    return a->total != b->total ? ph_compare(b->total, a->total)
                                : ph_path_compare(profile, ph_path_to(a), ph_path_to(b));
}

static bool find_instances(const ph_profile *profile, const ph_subject *subject,
                           ph_function_report *out)
{
    if (subject->is_path) {
        const ph_node *node = ph_path_node(profile, subject->path);
        return !node || PH_PUSH(&out->instances, node);
    }
    for (const ph_node *node = ph_instance_first(profile, subject->name); node;
         node = ph_instance_next(profile, node)) {
        if (!PH_PUSH(&out->instances, node))
            return false;
    }
    PH_SORT(&out->instances, compare_instances, profile);
    return true;
}

static int compare_locations(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(((const ph_line_heat *)a)->location, ((const ph_line_heat *)b)->location);
}

static int compare_hotter_lines(const void *a, const void *b, void *unused)
{
    int order = ph_compare(((const ph_line_heat *)b)->count, ((const ph_line_heat *)a)->count);
    return order ? order : compare_locations(a, b, unused);
}

static bool sum_lines(ph_function_report *out)
{
    for (size_t i = 0; i < out->instances.count; i++) {
        PH_EACH_ENTRY (entry, out->instances.items[i]) {
            if (entry->kind == PH_LINE &&
                !PH_PUSH(&out->lines, (ph_line_heat){entry->location, entry->count}))
                return false;
        }
    }
    PH_SORT(&out->lines, compare_locations, NULL);
    ph_line_heat *lines = out->lines.items;
    size_t kept = 0;
    for (size_t at = 0; at < out->lines.count; at++) {
        if (kept && lines[kept - 1].location == lines[at].location)
            lines[kept - 1].count = ph_count_add(lines[kept - 1].count, lines[at].count);
        else
            lines[kept++] = lines[at];
    }
    out->lines.count = kept;
    PH_SORT(&out->lines, compare_hotter_lines, NULL);
    return true;
}

bool ph_function_report_make(const ph_profile *profile, const ph_subject *subject,
                             ph_function_report *out)
{
    *out = (ph_function_report){0};
    return find_callers(profile, subject, out) && find_instances(profile, subject, out) &&
           sum_lines(out);
}

void ph_function_report_clear(ph_function_report *report)
{
    free(report->callers.items);
    free((void *)report->instances.items);
    free(report->lines.items);
    *report = (ph_function_report){0};
}
