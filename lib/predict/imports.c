/* imports.c: follows the sample loader through a module, without changing the profile.
 *
 * The loader merges instances that it does not inline into their function's own record, and holds
 * the sums against the threshold. Here a group of instances stands for what they would merge into,
 * and the groups still to visit are on a stack, as contexts may be of any depth. */
#include "predict/imports.h"

#include "base/error.h"
#include "model/estimate.h"
#include "predict/module.h"
#include "predict/promotion.h"

#include <stdlib.h>

typedef struct {
    ph_path path;
    ph_location site;
    uint32_t name;
    bool in_place; /* under the function's own record, where the pre-inliner's word holds */
} member;

typedef PH_ARRAY(member) member_list;

typedef struct {
    size_t first;   /* its members are from here to the next group's, or to the end */
    bool in_module; /* the call is in the function, or in code that was inlined into it */
} group;

typedef struct {
    uint64_t total;
    uint64_t estimate;
    uint32_t attributes;
    bool has_samples;
} group_counts;

typedef struct {
    uint32_t first_child; /* both are 0 for none, which is the id of no child */
    uint32_t next_sibling;
    bool taken; /* inlined, or merged into its function's own record */
} context_state;

typedef struct {
    const ph_profile *profile;
    uint64_t hot_threshold;
    ph_module module;
    context_state *contexts;
    member_list *outlined; /* by definition: the inlinees that were not inlined again */
    uint32_t importer;
    member_list current; /* the group that is being visited */
    member_list members; /* of the groups on the stack */
    PH_ARRAY(group) stack;
    PH_ARRAY(ph_entry) targets;
    ph_import_list *found;
} loader;

static bool has_contexts(const loader *l)
{
    return l->profile->flags & PH_CONTEXTS;
}

static bool is_defined(const loader *l, uint32_t name)
{
    return l->module.position[name] != PH_NONE;
}

static const ph_node *node_of(const loader *l, size_t index)
{
    return ph_path_node(l->profile, l->current.items[index].path);
}

static bool link_contexts(loader *l)
{
    const ph_contexts *contexts = &l->profile->contexts;
    l->contexts = calloc(contexts->count + 1, sizeof *l->contexts);
    for (uint32_t i = 0; l->contexts && i < contexts->count; i++) {
        uint32_t parent = contexts->items[i].parent;
        if (parent != PH_NONE) {
            l->contexts[i].next_sibling = l->contexts[parent].first_child;
            l->contexts[parent].first_child = i;
        }
    }
    return l->contexts != NULL;
}

/* Estimates do not add: of merged instances, only those with the lowest first location count. */
static group_counts count_current(const loader *l)
{
    group_counts counts = {0};
    uint64_t head = 0;
    ph_location lowest = UINT64_MAX;
    for (size_t i = 0; i < l->current.count; i++) {
        const ph_node *node = node_of(l, i);
        if (!node)
            continue;
        counts.has_samples = true;
        counts.total = ph_count_add(counts.total, node->total);
        counts.attributes |= node->attributes;
        head = ph_count_add(head, node->head);
        if (!node->count || node->entries[0].location > lowest)
            continue;
        uint64_t others = node->entries[0].location == lowest ? counts.estimate : 0;
        lowest = node->entries[0].location;
        counts.estimate = ph_count_add(others, ph_head_estimate(l->profile, node, NULL));
    }
    counts.estimate =
        has_contexts(l) && head ? head : ph_count_max(counts.estimate, counts.total > 0);
    return counts;
}

static int compare_members(const void *left, const void *right, void *unused)
{
    (void)unused;
    const member *a = left;
    const member *b = right;
    return a->site != b->site ? ph_compare(a->site, b->site) : ph_compare(a->name, b->name);
}

static bool list_callees(loader *l, const member *caller)
{
    if (!has_contexts(l)) {
        PH_EACH_ENTRY (entry, ph_path_node(l->profile, caller->path)) {
            if (entry->kind == PH_INLINEE &&
                !PH_PUSH(&l->members, (member){ph_path_to(entry->inlinee), entry->location,
                                               entry->name, caller->in_place}))
                return false;
        }
        return true;
    }
    for (uint32_t id = l->contexts[caller->path.context].first_child; id;
         id = l->contexts[id].next_sibling) {
        const ph_context *child = &l->profile->contexts.items[id];
        if (!l->contexts[id].taken &&
            !PH_PUSH(&l->members, (member){{NULL, id}, child->site, child->name, caller->in_place}))
            return false;
    }
    return true;
}

/* Stacks a group for each site and callee of the current one. */
static bool descend(loader *l, bool in_module)
{
    size_t first = l->members.count;
    for (size_t i = 0; i < l->current.count; i++) {
        if (!list_callees(l, &l->current.items[i]))
            return false;
    }
    if (first == l->members.count)
        return true;
    member *members = l->members.items;
    ph_sort(members + first, l->members.count - first, sizeof *members, compare_members, NULL);
    for (size_t i = first; i < l->members.count; i++) {
        if ((i == first || compare_members(&members[i - 1], &members[i], NULL) != 0) &&
            !PH_PUSH(&l->stack, (group){i, in_module}))
            return false;
    }
    return true;
}

static bool ask_for(loader *l, uint32_t name, uint64_t count, ph_import_basis ground)
{
    return is_defined(l, name) || PH_PUSH(l->found, (ph_import){name, l->importer, count, ground});
}

static int compare_targets(const void *left, const void *right, void *unused)
{
    (void)unused;
    ph_uint128 a = ph_entry_key(left);
    ph_uint128 b = ph_entry_key(right);
    return (a > b) - (a < b);
}

static bool ask_for_targets(loader *l, uint64_t threshold)
{
    l->targets.count = 0;
    for (size_t i = 0; i < l->current.count; i++) {
        const ph_node *node = node_of(l, i);
        for (uint32_t at = 0; node && at < node->count; at++) {
            if (node->entries[at].kind == PH_TARGET && !PH_PUSH(&l->targets, node->entries[at]))
                return false;
        }
    }
    PH_SORT(&l->targets, compare_targets, NULL);
    uint64_t sum = 0;
    for (size_t i = 0; i < l->targets.count; i++) {
        const ph_entry *target = &l->targets.items[i];
        sum = ph_count_add(sum, target->count);
        if (i + 1 < l->targets.count && compare_targets(target, target + 1, NULL) == 0)
            continue;
        if (sum > threshold && !ask_for(l, target->name, sum, PH_BY_TARGET_COUNT))
            return false;
        sum = 0;
    }
    return true;
}

static bool is_preinlined(const loader *l)
{
    return l->profile->flags & PH_PREINLINED;
}

/* For a call that cannot be inlined before the link. */
static bool import_current(loader *l, group_counts counts)
{
    uint64_t threshold = is_preinlined(l) && !has_contexts(l) ? 0 : l->hot_threshold;
    uint64_t count = has_contexts(l) ? counts.estimate : counts.total;
    bool hot = has_contexts(l) ? count >= threshold : count > threshold;
    bool chosen = has_contexts(l) && is_preinlined(l) && counts.attributes & PH_SHOULD_INLINE;
    if (!hot && !chosen)
        return true;
    ph_import_basis ground = has_contexts(l) ? PH_BY_HEAD_ESTIMATE : PH_BY_TOTAL;
    return ask_for(l, l->current.items[0].name, count, hot ? ground : PH_BY_PREINLINER) &&
           ask_for_targets(l, threshold) && descend(l, false);
}

/* The cost is the compiler's secret: a hot callee is taken to be cheap enough, and no other. */
static bool would_inline(const loader *l, const ph_definition *callee, group_counts counts)
{
    if (callee->name == l->importer)
        return false;
    if (!ph_loader_goes_by_priority(l->profile))
        return counts.total >= l->hot_threshold && !callee->calls_itself;
    bool unmerged = l->current.count == 1 && l->current.items[0].in_place;
    return counts.estimate > l->hot_threshold ||
           (is_preinlined(l) && unmerged && counts.attributes & PH_SHOULD_INLINE);
}

static void take_current(loader *l)
{
    for (size_t i = 0; has_contexts(l) && i < l->current.count; i++)
        l->contexts[l->current.items[i].path.context].taken = true;
}

/* Contexts need no list: all that are not taken go to their function. */
static bool outline_current(loader *l, member_list *outlined)
{
    for (size_t i = 0; !has_contexts(l) && i < l->current.count; i++) {
        member moved = l->current.items[i];
        moved.in_place = false;
        if (!(node_of(l, i)->attributes & PH_DUPLICATED_INTO_BASE) && !PH_PUSH(outlined, moved))
            return false;
    }
    return true;
}

static bool is_direct_call_to_definition(const loader *l, const member *callee)
{
    uint32_t caller = ph_path_name(l->profile, ph_path_caller(l->profile, callee->path));
    return is_defined(l, callee->name) &&
           !ph_module_call_is_indirect(&l->module, caller, callee->site);
}

static bool visit_next_group(loader *l)
{
    group next = l->stack.items[--l->stack.count];
    l->current.count = 0;
    while (l->members.count > next.first) {
        member last = l->members.items[--l->members.count];
        if (!PH_PUSH(&l->current, last))
            return false;
    }
    group_counts counts = count_current(l);
    if (!counts.has_samples)
        return true;
    if (!next.in_module || !is_direct_call_to_definition(l, &l->current.items[0]))
        return import_current(l, counts);

    uint32_t position = l->module.position[l->current.items[0].name];
    if (!would_inline(l, &l->module.definitions.items[position], counts))
        return outline_current(l, &l->outlined[position]);
    take_current(l);
    return descend(l, true);
}

/* Makes the current group all that the function's own record holds when its turn comes. */
static bool gather_own_record(loader *l, const member_list *outlined)
{
    l->current.count = 0;
    for (const ph_node *node = ph_instance_first(l->profile, l->importer); node;
         node = ph_instance_next(l->profile, node)) {
        ph_path path = ph_path_to(node);
        /* Merging an inlinee into a record voids all of the pre-inliner's choices there. */
        bool in_place = !ph_path_has_caller(l->profile, path) && !outlined->count;
        if (!node->parent && !l->contexts[node->context].taken &&
            !PH_PUSH(&l->current, (member){.path = path, .in_place = in_place}))
            return false;
    }
    for (size_t i = 0; i < outlined->count; i++) {
        if (!PH_PUSH(&l->current, outlined->items[i]))
            return false;
    }
    /* Without a record, its own context may still lead to callees. */
    uint32_t own = ph_contexts_find(&l->profile->contexts, PH_NONE, 0, l->importer);
    if (has_contexts(l) && l->current.count && own != PH_NONE &&
        !l->profile->contexts.items[own].record)
        return PH_PUSH(&l->current, (member){.path = {NULL, own}, .in_place = true});
    return true;
}

static bool load_function(loader *l, uint32_t position)
{
    l->importer = l->module.definitions.items[position].name;
    bool going = gather_own_record(l, &l->outlined[position]);
    take_current(l);
    going = going && descend(l, true);
    while (going && l->stack.count)
        going = visit_next_group(l);
    return going;
}

typedef struct {
    const ph_name *names;
    uint64_t *best; /* by name id: the largest count */
} ranking;

static int compare_imports(const void *left, const void *right, void *closure)
{
    const ranking *r = closure;
    const ph_import *a = left;
    const ph_import *b = right;
    if (a->name != b->name) {
        int order = ph_compare(r->best[b->name], r->best[a->name]);
        return order ? order : ph_compare(r->names[a->name].guid, r->names[b->name].guid);
    }
    if (a->count != b->count)
        return ph_compare(b->count, a->count);
    int order = ph_compare(a->ground, b->ground);
    return order ? order : ph_name_compare(&r->names[a->importer], &r->names[b->importer]);
}

/* Sorts, and keeps the first item of each import and importer. */
static bool rank(const ph_profile *profile, ph_import_list *list)
{
    ranking r = {profile->names.items, calloc(profile->names.count + 1, sizeof *r.best)};
    uint32_t *last_import = calloc(profile->names.count + 1, sizeof *last_import); /* plus one */
    bool allocated = r.best && last_import;
    if (allocated) {
        for (size_t i = 0; i < list->count; i++) {
            const ph_import *item = &list->items[i];
            r.best[item->name] = ph_count_max(r.best[item->name], item->count);
        }
        PH_SORT(list, compare_imports, &r);
        size_t kept = 0;
        for (size_t i = 0; i < list->count; i++) {
            ph_import item = list->items[i];
            if (last_import[item.importer] != item.name + 1)
                list->items[kept++] = item;
            last_import[item.importer] = item.name + 1;
        }
        list->count = kept;
    }
    free(r.best);
    free(last_import);
    return allocated;
}

ph_status ph_imports_find(const ph_profile *profile, const ph_id_list *defined,
                          uint64_t hot_threshold, ph_import_list *out, ph_error *err)
{
    *out = (ph_import_list){0};
    loader l = {.profile = profile, .hot_threshold = hot_threshold, .found = out};
    l.outlined = calloc(defined->count + 1, sizeof *l.outlined);
    bool going = l.outlined && link_contexts(&l) && ph_module_init(&l.module, profile, defined);
    for (size_t i = 0; going && i < l.module.top_down.count; i++)
        going = load_function(&l, l.module.top_down.items[i]);
    going = going && rank(profile, out);

    for (size_t i = 0; l.outlined && i < defined->count; i++)
        free(l.outlined[i].items);
    free(l.outlined);
    free(l.contexts);
    free(l.current.items);
    free(l.members.items);
    free(l.stack.items);
    free(l.targets.items);
    ph_module_clear(&l.module);
    return going ? PH_OK : ph_fail_memory(err);
}
