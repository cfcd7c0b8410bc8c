#include "query/sampled_blocks.h"

#include "model/estimate.h"

#include <stdlib.h>

/* The bits of a flow-sensitive discriminator that exist in IR. */
enum { EARLY_BITS = 0xff };

static uint32_t base_discriminator(uint32_t encoded)
{
    uint32_t bits = encoded >> 1;
    if (encoded & 1)
        return 0;
    return (bits & 0x1f) | (bits & 0x20 ? bits >> 1 & 0xfe0 : 0);
}

/* Where a profile has the place. A call's probe is hidden in its discriminator. */
static ph_location location_of(const ph_profile *profile, ph_place place)
{
    uint32_t encoded = place.discriminator;
    if (profile->flags & PH_PROBES) {
        uint32_t index = encoded >> 3 & (encoded & 1U << 28 ? 0x1fff : 0xffff);
        return ph_location_at((encoded & 7) == 7 ? index : 0, 0);
    }
    return ph_location_at(place.offset, profile->flags & PH_FS_DISCRIMINATORS
                                            ? encoded & EARLY_BITS
                                            : base_discriminator(encoded));
}

typedef struct {
    uint32_t name; /* PH_NONE if the profile does not have it */
    bool found;    /* below the instance at hand */
    ph_path path;
} scope_state;

typedef struct {
    const ph_profile *profile;
    const ph_cfg *cfg;
    scope_state *scopes;
    ph_measurement *sample_points;
    size_t scope_count;
} joiner;

static bool joiner_start(joiner *j, const ph_profile *profile, const ph_cfg *cfg)
{
    *j =
        (joiner){profile, cfg, calloc(cfg->scopes.count, sizeof *j->scopes),
                 calloc(cfg->sample_points.count + 1, sizeof *j->sample_points), cfg->scopes.count};
    for (size_t i = 0; j->scopes && i < j->scope_count; i++) {
        const char *function = cfg->scopes.items[i].function;
        j->scopes[i].name =
            ph_names_find_guid(&profile->names, ph_guid_of(function, strlen(function)));
    }
    return j->scopes && j->sample_points;
}

static void joiner_clear(joiner *j)
{
    free(j->scopes);
    free(j->sample_points);
}

static void find_scopes(joiner *j, const ph_node *instance)
{
    j->scopes[0].found = true;
    j->scopes[0].path = ph_path_to(instance);
    for (size_t i = 1; i < j->scope_count; i++) {
        ph_place site = j->cfg->scopes.items[i].site;
        scope_state *scope = &j->scopes[i];
        scope->path = j->scopes[site.scope].path;
        scope->found =
            j->scopes[site.scope].found && scope->name != PH_NONE &&
            ph_path_descend(j->profile, &scope->path, location_of(j->profile, site), scope->name);
    }
}

static const ph_node *node_of(const joiner *j, uint32_t scope)
{
    return j->scopes[scope].found ? ph_path_node(j->profile, j->scopes[scope].path) : NULL;
}

/* A line's count or, where the profiled binary had inlined the call there, its callees' heads. */
static void add_samples_at(const ph_profile *profile, const ph_node *node, ph_location location,
                           ph_measurement *sum)
{
    bool flow_sensitive = profile->flags & PH_FS_DISCRIMINATORS;
    ph_location last = flow_sensitive ? location | UINT32_MAX : location;
    uint64_t lines = 0;
    uint64_t calls = 0;
    for (uint32_t i = ph_node_lower_bound(node, ph_entry_key(&(ph_entry){.location = location}));
         i < node->count && node->entries[i].location <= last; i++) {
        const ph_entry *entry = &node->entries[i];
        if ((entry->location ^ location) & EARLY_BITS || entry->kind == PH_TARGET ||
            entry->kind == PH_VTABLE)
            continue;
        sum->sampling = PH_SAMPLED;
        if (entry->kind == PH_LINE)
            lines = ph_count_add(lines, entry->count);
        else
            calls = ph_count_add(calls, ph_head_estimate(profile, entry->inlinee, NULL));
    }
    sum->samples = ph_count_add(sum->samples, ph_count_max(lines, calls));
}

static bool is_of_kind(const ph_profile *profile, const ph_sample_point *point)
{
    return !point->probe == !(profile->flags & PH_PROBES);
}

static void add_instance(joiner *j, const ph_node *instance, ph_blocks *out)
{
    out->entry_count = ph_count_add(out->entry_count, ph_head_estimate(j->profile, instance, NULL));
    find_scopes(j, instance);
    for (size_t i = 0; i < j->cfg->sample_points.count; i++) {
        const ph_sample_point *point = &j->cfg->sample_points.items[i];
        const ph_node *node = node_of(j, point->place.scope);
        if (node && is_of_kind(j->profile, point))
            add_samples_at(j->profile, node,
                           point->probe ? ph_location_at(point->probe, 0)
                                        : location_of(j->profile, point->place),
                           &j->sample_points[i]);
    }
}

/* As in the sample loader, a block has the count of its busiest line. */
static ph_measurement measure_block(const joiner *j, const ph_block *block)
{
    ph_measurement most = {PH_UNTRACEABLE, 0};
    for (uint32_t i = block->sample_points.first;
         i < block->sample_points.first + block->sample_points.count; i++) {
        if (is_of_kind(j->profile, &j->cfg->sample_points.items[i]) && most.sampling != PH_SAMPLED)
            most.sampling = j->sample_points[i].sampling == PH_SAMPLED ? PH_SAMPLED : PH_UNSAMPLED;
        most.samples = ph_count_max(most.samples, j->sample_points[i].samples);
    }
    return most;
}

/* `only` is the one instance to take, or NULL for all of the function's. */
static bool join(joiner *j, const ph_node *only, uint32_t function, ph_rules rules, ph_blocks *out)
{
    const ph_cfg *cfg = j->cfg;
    out->measured = calloc(cfg->blocks.count, sizeof *out->measured);
    if (!out->measured)
        return false;
    if (only)
        add_instance(j, only, out);
    for (const ph_node *node =
             only || function == PH_NONE ? NULL : ph_instance_first(j->profile, function);
         node; node = ph_instance_next(j->profile, node))
        add_instance(j, node, out);
    for (size_t i = 0; i < cfg->blocks.count; i++)
        out->measured[i] = measure_block(j, &cfg->blocks.items[i]);
    return ph_blocks_compute(out, rules);
}

static const ph_node *own_code(const ph_profile *profile, uint32_t function)
{
    return profile->flags & PH_CONTEXTS ? NULL : ph_profile_own_record(profile, function);
}

bool ph_blocks_join(const ph_profile *profile, const ph_subject *subject, const ph_cfg *cfg,
                    ph_rules rules, ph_blocks *out)
{
    *out = (ph_blocks){.cfg = cfg, .has_entry_count = true};
    const ph_node *only =
        subject->is_path ? ph_path_node(profile, subject->path) : own_code(profile, subject->name);
    joiner j;
    bool joined = joiner_start(&j, profile, cfg) &&
                  join(&j, only, subject->is_path ? PH_NONE : subject->name, rules, out);
    joiner_clear(&j);
    return joined;
}

/* A constructor or destructor is called as C1 or D1, which is an alias of the C2 or D2 that runs.
 */
static bool is_same_code(const ph_name *called, const ph_name *sampled)
{
    if (called == sampled || !called->text || !sampled->text || called->length != sampled->length)
        return called == sampled;
    const char *a = called->text;
    const char *b = sampled->text;
    size_t at = 0;
    while (a[at] == b[at])
        at++;
    return at > 0 && strchr("CD", a[at - 1]) && a[at] == '1' && b[at] == '2' &&
           strcmp(a + at + 1, b + at + 1) == 0;
}

/* Whether the profile has a count of its own for the call. */
static bool is_counted(const ph_profile *profile, const ph_estimated_call *call)
{
    ph_path path = ph_path_to(call->caller);
    const ph_node *instance = ph_path_descend(profile, &path, call->location, call->callee)
                                  ? ph_path_node(profile, path)
                                  : NULL;
    if (instance && ph_head_estimate(profile, instance, NULL))
        return true;
    /* On any discriminator: the profiled binary's need not be those of the IR. */
    const ph_node *node = call->caller;
    ph_location line = ph_location_at(ph_location_offset(call->location), 0);
    for (uint32_t i = ph_node_lower_bound(node, ph_entry_key(&(ph_entry){.location = line}));
         i < node->count && node->entries[i].location <= (line | UINT32_MAX); i++) {
        const ph_entry *entry = &node->entries[i];
        bool has_count = (entry->kind == PH_TARGET && entry->count) ||
                         (entry->kind == PH_INLINEE && entry->inlinee->total);
        if (has_count &&
            is_same_code(&profile->names.items[call->callee], &profile->names.items[entry->name]))
            return true;
    }
    return false;
}

/* `callees` has a name id for each call to estimate, and PH_NONE for the others. */
static bool estimate_in(joiner *j, const ph_node *instance, const ph_blocks *blocks,
                        const uint32_t *callees, ph_estimated_calls *out)
{
    const ph_cfg *cfg = j->cfg;
    uint64_t entered = ph_head_estimate(j->profile, instance, NULL);
    find_scopes(j, instance);
    for (uint32_t block = 0; block < cfg->blocks.count; block++) {
        ph_run calls = cfg->blocks.items[block].calls;
        for (uint32_t i = calls.first; i < calls.first + calls.count; i++) {
            ph_place place = cfg->calls.items[i].place;
            const ph_node *caller = callees[i] == PH_NONE ? NULL : node_of(j, place.scope);
            if (!caller)
                continue;
            ph_estimated_call call = {caller, location_of(j->profile, place),
                                      ph_block_count(blocks->frequencies, block, entered),
                                      callees[i]};
            if (call.count && !is_counted(j->profile, &call) && !PH_PUSH(out, call))
                return false;
        }
    }
    return true;
}

static bool name_callees(ph_profile *profile, const ph_cfg *cfg, ph_has_graph has_graph,
                         void *closure, uint32_t *callees)
{
    for (size_t i = 0; i < cfg->calls.count; i++) {
        const ph_cfg_call *call = &cfg->calls.items[i];
        const char *within = cfg->scopes.items[call->place.scope].function;
        bool lacks_probe = profile->flags & PH_PROBES && !location_of(profile, call->place);
        callees[i] = PH_NONE;
        if (call->is_indirect || !call->has_place || lacks_probe ||
            (call->place.scope && has_graph(closure, ph_guid_of(within, strlen(within)))))
            continue;
        /* A name that the samples have only as a hash stays so, or exports would change. */
        size_t length = strlen(call->callee);
        callees[i] = ph_names_find_guid(&profile->names, ph_guid_of(call->callee, length));
        if (callees[i] == PH_NONE)
            callees[i] = ph_names_intern(&profile->names, call->callee, length);
        if (callees[i] == PH_NONE)
            return false;
    }
    return true;
}

bool ph_calls_estimate(ph_profile *profile, const ph_cfg *cfg, ph_has_graph has_graph,
                       void *closure, ph_estimated_calls *out)
{
    ph_blocks blocks = {.cfg = cfg};
    uint32_t *callees = calloc(cfg->calls.count + 1, sizeof *callees);
    joiner j;
    bool going = joiner_start(&j, profile, cfg) && callees;
    uint32_t function = going ? j.scopes[0].name : PH_NONE;
    if (function != PH_NONE && cfg->calls.count) {
        going = name_callees(profile, cfg, has_graph, closure, callees) &&
                join(&j, own_code(profile, function), function, PH_RULES_LLVM22, &blocks);
        for (const ph_node *node = ph_instance_first(profile, function); going && node;
             node = ph_instance_next(profile, node))
            going = estimate_in(&j, node, &blocks, callees, out);
    }
    ph_blocks_clear(&blocks);
    joiner_clear(&j);
    free(callees);
    return going;
}

static int compare_calls(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_estimated_call *a = left;
    const ph_estimated_call *b = right;
    if (a->caller != b->caller)
        return ph_compare((uintptr_t)a->caller, (uintptr_t)b->caller);
    return a->location != b->location ? ph_compare(a->location, b->location)
                                      : ph_compare(a->callee, b->callee);
}

void ph_estimated_calls_settle(ph_estimated_calls *calls)
{
    PH_SORT(calls, compare_calls, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < calls->count; i++) {
        if (kept && compare_calls(&calls->items[kept - 1], &calls->items[i], NULL) == 0)
            calls->items[kept - 1].count =
                ph_count_add(calls->items[kept - 1].count, calls->items[i].count);
        else
            calls->items[kept++] = calls->items[i];
    }
    calls->count = kept;
}
