#include "query/calls.h"

#include "model/estimate.h"

typedef struct {
    const ph_profile *profile;
    const uint64_t *min_count;
    ph_edge_visitor visit;
    void *closure;
} walk;

static bool offer(const walk *w, ph_edge *edge)
{
    if (edge->instance)
        edge->head_estimate = ph_head_estimate(w->profile, edge->instance, NULL);
    /* A child context and a call target count the same calls. An inlinee and a target do not. */
    edge->count = w->profile->flags & PH_CONTEXTS
                      ? ph_count_max(edge->head_estimate, edge->target_count)
                      : ph_count_add(edge->head_estimate, edge->target_count);
    return edge->count < *w->min_count || w->visit(w->closure, edge);
}

static const ph_node *instance_at(const ph_profile *profile, const ph_node *caller,
                                  const ph_entry *target)
{
    if (profile->flags & PH_CONTEXTS) {
        uint32_t child =
            ph_contexts_find(&profile->contexts, caller->context, target->location, target->name);
        return child == PH_NONE ? NULL : profile->contexts.items[child].record;
    }
    const ph_entry *entry = ph_node_find(caller, target->location, PH_INLINEE, target->name);
    return entry ? entry->inlinee : NULL;
}

/* Offers an inlinee or child context together with the call target that matches it in `node`,
 * which may be NULL. */
static bool offer_instance(const walk *w, ph_path caller, const ph_node *node, ph_location site,
                           const ph_node *instance)
{
    const ph_entry *target = node ? ph_node_find(node, site, PH_TARGET, instance->name) : NULL;
    ph_edge edge = {.caller = caller,
                    .location = site,
                    .instance = instance,
                    .target_count = target ? target->count : 0,
                    .callee = instance->name};
    return offer(w, &edge);
}

static bool visit_node(const walk *w, const ph_node *node, bool with_inlinees)
{
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_INLINEE) {
            bool may_have_target = entry != node->entries && entry[-1].location == entry->location;
            if (!offer_instance(w, ph_path_to(node), may_have_target ? node : NULL, entry->location,
                                entry->inlinee) ||
                (with_inlinees && !visit_node(w, entry->inlinee, true)))
                return false;
        } else if (entry->count >= *w->min_count && entry->kind == PH_TARGET &&
                   !instance_at(w->profile, node, entry)) {
            ph_edge edge = {.caller = ph_path_to(node),
                            .location = entry->location,
                            .target_count = entry->count,
                            .callee = entry->name};
            if (!offer(w, &edge))
                return false;
        }
    }
    return true;
}

static bool is_caller(const ph_profile *profile, const ph_subject *caller, uint32_t context)
{
    if (!caller)
        return true;
    return caller->is_path ? caller->path.context == context
                           : caller->name == profile->contexts.items[context].name;
}

static bool visit_child_contexts(const walk *w, const ph_subject *caller)
{
    const ph_contexts *contexts = &w->profile->contexts;
    for (size_t i = 0; w->profile->flags & PH_CONTEXTS && i < contexts->count; i++) {
        const ph_context *child = &contexts->items[i];
        if (ph_profile_record_in_turn(w->profile, i) && child->parent != PH_NONE &&
            is_caller(w->profile, caller, child->parent) &&
            !offer_instance(w, (ph_path){NULL, child->parent},
                            contexts->items[child->parent].record, child->site, child->record))
            return false;
    }
    return true;
}

static bool visit_estimated(const walk *w, const ph_subject *caller)
{
    const ph_estimated_calls *calls = &w->profile->estimated_calls;
    const ph_node *only = caller && caller->is_path ? ph_path_node(w->profile, caller->path) : NULL;
    for (size_t i = 0; i < calls->count; i++) {
        const ph_estimated_call *call = &calls->items[i];
        bool wanted = !caller ||
                      (caller->is_path ? call->caller == only : call->caller->name == caller->name);
        if (wanted && call->count >= *w->min_count &&
            !w->visit(w->closure, &(ph_edge){.caller = ph_path_to(call->caller),
                                             .location = call->location,
                                             .count = call->count,
                                             .callee = call->callee,
                                             .estimated = true}))
            return false;
    }
    return true;
}

bool ph_edges_visit(const ph_profile *profile, const ph_subject *caller, const uint64_t *min_count,
                    ph_edge_visitor visit, void *closure)
{
    const walk w = {profile, min_count, visit, closure};
    bool going = visit_estimated(&w, caller) && visit_child_contexts(&w, caller);
    if (!caller) {
        for (size_t i = 0; going && i < profile->contexts.count; i++) {
            const ph_node *record = ph_profile_record_in_turn(profile, i);
            going = !record || visit_node(&w, record, true);
        }
    } else if (caller->is_path) {
        const ph_node *node = ph_path_node(profile, caller->path);
        going = going && (!node || visit_node(&w, node, false));
    } else {
        for (const ph_node *node = ph_instance_first(profile, caller->name); going && node;
             node = ph_instance_next(profile, node))
            going = visit_node(&w, node, false);
    }
    return going;
}

static bool visit_context(const walk *w, const ph_node *record)
{
    PH_EACH_ENTRY (entry, record) {
        if (entry->count < *w->min_count || entry->kind != PH_TARGET)
            continue;
        ph_edge edge = {.caller = ph_path_to(record),
                        .location = entry->location,
                        .instance = instance_at(w->profile, record, entry),
                        .target_count = entry->count,
                        .callee = entry->name};
        if ((!edge.instance || entry->count > ph_head_estimate(w->profile, edge.instance, NULL)) &&
            !offer(w, &edge))
            return false;
    }
    const ph_context *own = &w->profile->contexts.items[record->context];
    if (own->parent == PH_NONE)
        return true;
    const ph_node *caller = w->profile->contexts.items[own->parent].record;
    bool belongs_to_caller =
        caller && ph_context_call_count(w->profile, caller, own->site, record) >
                      ph_head_estimate(w->profile, record, NULL);
    return belongs_to_caller ||
           offer_instance(w, (ph_path){NULL, own->parent}, caller, own->site, record);
}

bool ph_record_edges_visit(const ph_profile *profile, const ph_node *record,
                           const uint64_t *min_count, ph_edge_visitor visit, void *closure)
{
    const walk w = {profile, min_count, visit, closure};
    return profile->flags & PH_CONTEXTS ? visit_context(&w, record) : visit_node(&w, record, true);
}

bool ph_estimated_edges_visit(const ph_profile *profile, const uint64_t *min_count,
                              ph_edge_visitor visit, void *closure)
{
    return visit_estimated(&(walk){profile, min_count, visit, closure}, NULL);
}

static bool raise_bound(void *bound, const ph_edge *edge)
{
    *(uint64_t *)bound = edge->count;
    return true;
}

uint64_t ph_record_call_bound(const ph_profile *profile, const ph_node *record)
{
    uint64_t bound = 0;
    if (!(profile->flags & PH_CONTEXTS)) {
        ph_record_edges_visit(profile, record, &bound, raise_bound, &bound);
        return bound;
    }
    PH_EACH_ENTRY (entry, record)
        bound = ph_count_max(bound, entry->kind == PH_TARGET ? entry->count : 0);
    return ph_count_max(bound, ph_head_estimate(profile, record, NULL));
}

uint64_t ph_edge_size(const ph_profile *profile, const ph_edge *edge)
{
    const ph_node *body =
        edge->instance ? edge->instance : ph_profile_own_record(profile, edge->callee);
    return body ? ph_node_count_kind(body, PH_LINE) : 0;
}

bool ph_edge_was_inlined(const ph_edge *edge)
{
    const ph_node *instance = edge->instance;
    if (!instance)
        return false;
    /* A nested instance marked only "should be inlined" is the pre-inliner's doing. */
    return instance->attributes & PH_WAS_INLINED ||
           (instance->parent && !(instance->attributes & PH_SHOULD_INLINE));
}
