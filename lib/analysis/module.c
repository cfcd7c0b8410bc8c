#include "analysis/module.h"

#include "analysis/calls.h"

#include <stdlib.h>

/* Both are positions in the module's definitions. */
typedef struct {
    uint32_t from;
    uint32_t to;
} dependence;

typedef struct {
    const ph_profile *profile;
    ph_module *module;
    uint32_t *owners; /* by context: its innermost defined function, or PH_NONE */
    PH_ARRAY(dependence) dependences;
} survey;

static int compare_guids(const void *left, const void *right, void *profile)
{
    const ph_name *names = ((const ph_profile *)profile)->names.items;
    const ph_definition *a = left;
    const ph_definition *b = right;
    return ph_compare(names[a->name].guid, names[b->name].guid);
}

static bool define(ph_module *module, const ph_profile *profile, const ph_id_list *names)
{
    module->position = calloc(profile->names.count + 1, sizeof *module->position);
    if (!module->position)
        return false;
    memset(module->position, 0xff, profile->names.count * sizeof *module->position);
    for (size_t i = 0; i < names->count; i++) {
        uint32_t name = names->items[i];
        if (module->position[name] == PH_NONE &&
            !PH_PUSH(&module->definitions, (ph_definition){.name = name}))
            return false;
        module->position[name] = 0;
    }
    PH_SORT(&module->definitions, compare_guids, profile);
    for (uint32_t i = 0; i < module->definitions.count; i++)
        module->position[module->definitions.items[i].name] = i;
    return true;
}

static bool find_owners(survey *s)
{
    const ph_contexts *contexts = &s->profile->contexts;
    s->owners = calloc(contexts->count + 1, sizeof *s->owners);
    for (size_t i = 0; s->owners && i < contexts->count; i++) {
        uint32_t own = s->module->position[contexts->items[i].name];
        uint32_t parent = contexts->items[i].parent;
        s->owners[i] = own == PH_NONE && parent != PH_NONE ? s->owners[parent] : own;
    }
    return s->owners != NULL;
}

static bool note_call(void *closure, const ph_edge *edge)
{
    survey *s = closure;
    uint32_t caller = s->module->position[ph_path_name(s->profile, edge->caller)];
    dependence order = {edge->caller.inlinee ? caller : s->owners[edge->caller.context],
                        s->module->position[edge->callee]};
    if (order.from != PH_NONE && order.to != PH_NONE && !PH_PUSH(&s->dependences, order))
        return false;
    return caller == PH_NONE ||
           PH_PUSH(&s->module->sites, (ph_module_site){caller, edge->callee, edge->location});
}

static int compare_sites(const void *left, const void *right)
{
    const ph_module_site *a = left;
    const ph_module_site *b = right;
    int order = ph_compare(a->caller, b->caller);
    return order ? order : ph_compare(a->location, b->location);
}

static void join_sites(ph_module *module)
{
    ph_module_site *sites = module->sites.items;
    if (!module->sites.count)
        return;
    qsort(sites, module->sites.count, sizeof *sites, compare_sites);
    size_t kept = 1;
    for (size_t i = 1; i < module->sites.count; i++) {
        if (compare_sites(&sites[kept - 1], &sites[i]) != 0)
            sites[kept++] = sites[i];
        else if (sites[kept - 1].callee != sites[i].callee)
            sites[kept - 1].callee = PH_NONE;
    }
    module->sites.count = kept;
    for (size_t i = 0; i < kept; i++) {
        ph_definition *caller = &module->definitions.items[sites[i].caller];
        caller->calls_itself |= sites[i].callee == caller->name;
    }
}

static int compare_dependences(const void *left, const void *right, void *unused)
{
    (void)unused;
    const dependence *a = left;
    const dependence *b = right;
    return a->from != b->from ? ph_compare(a->from, b->from) : ph_compare(a->to, b->to);
}

typedef struct {
    size_t next; /* its dependences still to follow */
    size_t end;
    uint32_t reached_from;
    bool seen;
} search_state;

/* The reverse of the order in which a depth-first search leaves the functions. */
static bool order_top_down(survey *s)
{
    ph_id_list *order = &s->module->top_down;
    size_t unplaced = s->module->definitions.count;
    search_state *states = calloc(unplaced + 1, sizeof *states);
    if (!states || !PH_RESERVE(order, unplaced)) {
        free(states);
        return false;
    }
    PH_SORT(&s->dependences, compare_dependences, NULL);
    for (size_t i = 0; i < s->dependences.count; i++) {
        search_state *from = &states[s->dependences.items[i].from];
        from->next = from->end ? from->next : i;
        from->end = i + 1;
    }
    order->count = unplaced;
    for (uint32_t start = 0; start < order->count; start++) {
        if (states[start].seen)
            continue;
        states[start].seen = true;
        states[start].reached_from = PH_NONE;
        for (uint32_t at = start; at != PH_NONE;) {
            if (states[at].next == states[at].end) {
                order->items[--unplaced] = at;
                at = states[at].reached_from;
                continue;
            }
            uint32_t to = s->dependences.items[states[at].next++].to;
            if (!states[to].seen) {
                states[to].seen = true;
                states[to].reached_from = at;
                at = to;
            }
        }
    }
    free(states);
    return true;
}

bool ph_module_init(ph_module *module, const ph_profile *profile, const ph_id_list *names)
{
    *module = (ph_module){0};
    survey s = {.profile = profile, .module = module};
    const uint64_t min_count = 1;
    bool complete = define(module, profile, names) && find_owners(&s) &&
                    ph_edges_visit(profile, NULL, &min_count, note_call, &s) && order_top_down(&s);
    join_sites(module);
    free(s.owners);
    free(s.dependences.items);
    return complete;
}

void ph_module_clear(ph_module *module)
{
    free(module->definitions.items);
    free(module->position);
    free(module->top_down.items);
    free(module->sites.items);
    *module = (ph_module){0};
}

bool ph_module_call_is_indirect(const ph_module *module, uint32_t caller, ph_location location)
{
    if (!module->sites.count)
        return false;
    const ph_module_site key = {.caller = module->position[caller], .location = location};
    const ph_module_site *site =
        bsearch(&key, module->sites.items, module->sites.count, sizeof key, compare_sites);
    return site && site->callee == PH_NONE;
}
