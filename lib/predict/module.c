#include "predict/module.h"

#include "query/calls.h"
#include "query/graph.h"

#include <stdlib.h>

typedef struct {
    const ph_profile *profile;
    ph_module *module;
    uint32_t *owners;     /* by context: its innermost defined function, or PH_NONE */
    ph_graph dependences; /* between positions in the module's definitions */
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
    ph_graph_edge order = {edge->caller.inlinee ? caller : s->owners[edge->caller.context],
                           s->module->position[edge->callee], edge->count, false};
    if (order.caller != PH_NONE && order.callee != PH_NONE &&
        !PH_PUSH(&s->dependences.edges, order))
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

static bool order_top_down(survey *s)
{
    for (size_t i = 0; i < s->module->definitions.count; i++) {
        if (!PH_PUSH(&s->dependences.names, s->module->definitions.items[i].name))
            return false;
    }
    return ph_graph_sum_edges(&s->dependences, 0) &&
           ph_graph_top_down(&s->dependences, &s->module->top_down);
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
    ph_graph_clear(&s.dependences);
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
