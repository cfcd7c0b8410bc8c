/* clang knows a call by its callee and by the chain of inlined frames around it, which must match
 * exactly. A path in the profile may be longer than that chain, as it also has frames that stay
 * calls. So a decision's chain reaches up through the calls that this file inlines, and no further.
 *
 * Where the next frame is inline in the profile, the sample loader is likely to inline it again
 * before it comes to the call, so the decision is also written with that longer chain. */
#include "predict/replay.h"

#include "base/error.h"
#include "model/merge.h"
#include "query/calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    ph_path caller;
    ph_location location;
    uint32_t callee;
} call;

typedef struct {
    const ph_profile *profile;
    uint64_t hot_threshold;
    ph_build_file *file;
    PH_ARRAY(call) hot;   /* sorted for bsearch() */
    PH_ARRAY(call) chain; /* of the decision at hand, innermost first */
    ph_contexts chains;   /* each chain once, as a context that ends in the callee */
    ph_id_list decisions; /* in `chains` */
} replay;

/* clang splits a remark at quotes, at this phrase and at a semicolon, and has no escapes. */
static bool remark_can_hold(const ph_name *name)
{
    return !strpbrk(name->text, "';") && !strstr(name->text, " at callsite ");
}

static bool collect_hot(void *closure, const ph_edge *edge)
{
    replay *self = closure;
    const ph_name *names = self->profile->names.items;
    uint32_t caller = ph_path_name(self->profile, edge->caller);
    if (edge->count <= self->hot_threshold || caller == edge->callee ||
        !ph_build_file_admit(self->file, &names[caller], &names[edge->callee], remark_can_hold))
        return true;
    return PH_PUSH(&self->hot, (call){edge->caller, edge->location, edge->callee});
}

static int compare_calls(const void *left, const void *right)
{
    const call *a = left;
    const call *b = right;
    if (a->caller.inlinee != b->caller.inlinee)
        return ph_compare((uintptr_t)a->caller.inlinee, (uintptr_t)b->caller.inlinee);
    if (a->caller.context != b->caller.context)
        return ph_compare(a->caller.context, b->caller.context);
    return a->location != b->location ? ph_compare(a->location, b->location)
                                      : ph_compare(a->callee, b->callee);
}

static bool is_hot(const replay *self, const call *wanted)
{
    return bsearch(wanted, self->hot.items, self->hot.count, sizeof *wanted, compare_calls);
}

/* False at the outermost frame. */
static bool call_into(const ph_profile *profile, ph_path path, call *out)
{
    if (path.inlinee) {
        *out = (call){ph_path_to(path.inlinee->parent), path.inlinee->site, path.inlinee->name};
        return true;
    }
    const ph_context *context = &profile->contexts.items[path.context];
    *out = (call){{NULL, context->parent}, context->site, context->name};
    return context->parent != PH_NONE;
}

static ph_location site_in_remark(const ph_profile *profile, ph_location location)
{
    /* A line above the function's first wraps at 16 bits in profiles, and at 32 in remarks. */
    uint32_t offset = ph_location_offset(location);
    if (offset > INT16_MAX && offset <= UINT16_MAX)
        offset |= ~(uint32_t)UINT16_MAX;
    /* The higher bits of a flow-sensitive discriminator are assigned long after inlining. */
    uint32_t mask = profile->flags & PH_FS_DISCRIMINATORS ? UINT8_MAX : UINT32_MAX;
    return ph_location_at(offset, ph_location_discriminator(location) & mask);
}

static bool add_decision(replay *self)
{
    const call *outermost = &self->chain.items[self->chain.count - 1];
    uint32_t id = ph_contexts_intern(&self->chains, PH_NONE, 0,
                                     ph_path_name(self->profile, outermost->caller));
    for (size_t i = self->chain.count; id != PH_NONE && i-- > 0;) {
        const call *link = &self->chain.items[i];
        id = ph_contexts_intern(&self->chains, id, site_in_remark(self->profile, link->location),
                                link->callee);
    }
    return id != PH_NONE && PH_PUSH(&self->decisions, id);
}

static bool is_inline_in_profile(const ph_profile *profile, ph_path frame, const call *into_frame)
{
    const ph_name *caller = &profile->names.items[ph_path_name(profile, into_frame->caller)];
    return ph_instance_is_inline(ph_path_node(profile, frame)) &&
           ph_name_fit_in(caller, remark_can_hold) == PH_NAME_FITS;
}

static bool decide(replay *self, call hot)
{
    self->chain.count = 0;
    if (!PH_PUSH(&self->chain, hot))
        return false;
    bool all_hot = true;
    call outer;
    for (ph_path frame = hot.caller; call_into(self->profile, frame, &outer);
         frame = outer.caller) {
        if (!is_hot(self, &outer)) {
            if (!is_inline_in_profile(self->profile, frame, &outer))
                break;
            if (all_hot && !add_decision(self))
                return false;
            all_hot = false;
        }
        if (!PH_PUSH(&self->chain, outer))
            return false;
    }
    return add_decision(self);
}

static int compare_decisions(const void *left, const void *right, void *chains)
{
    return ph_path_compare(chains, (ph_path){NULL, *(const uint32_t *)left},
                           (ph_path){NULL, *(const uint32_t *)right});
}

static void sort_without_repeats(replay *self)
{
    const ph_profile chains = {.names = self->profile->names, .contexts = self->chains};
    ph_id_list *decisions = &self->decisions;
    PH_SORT(decisions, compare_decisions, &chains);
    size_t kept = 0;
    for (size_t i = 0; i < decisions->count; i++) {
        if (!kept || decisions->items[kept - 1] != decisions->items[i])
            decisions->items[kept++] = decisions->items[i];
    }
    decisions->count = kept;
}

static bool decide_all(replay *self)
{
    if (!ph_edges_visit(self->profile, NULL, &self->hot_threshold, collect_hot, self))
        return false;
    if (self->hot.count)
        qsort(self->hot.items, self->hot.count, sizeof *self->hot.items, compare_calls);
    for (size_t i = 0; i < self->hot.count; i++) {
        if (!decide(self, self->hot.items[i]))
            return false;
    }
    sort_without_repeats(self);
    self->file->lines = self->decisions.count;
    return true;
}

static void put_remark(ph_buffer *out, const void *source, size_t index)
{
    const replay *self = source;
    const ph_name *names = self->profile->names.items;
    const ph_context *frames = self->chains.items;
    const ph_context *callee = &frames[self->decisions.items[index]];
    const ph_context *outermost = callee;
    while (outermost->parent != PH_NONE)
        outermost = &frames[outermost->parent];

    ph_put_string(out, "remark: '");
    ph_put_name(out, &names[callee->name]);
    ph_put_string(out, "' inlined into '");
    ph_put_name(out, &names[outermost->name]);
    ph_put_string(out, "' at callsite ");
    for (const ph_context *frame = callee; frame != outermost; frame = &frames[frame->parent]) {
        ph_put_string(out, frame == callee ? "" : " @ ");
        ph_put_name(out, &names[frames[frame->parent].name]);
        ph_put_string(out, ":");
        ph_put_location(out, frame->site);
    }
    ph_put_string(out, ";");
}

ph_status ph_replay_write(const ph_profile *profile, uint64_t hot_threshold, ph_build_file *file,
                          ph_error *err)
{
    if (profile->flags & PH_PROBES)
        return ph_fail(err, PH_EUNSUPPORTED,
                       "inline replay finds calls by line, and this profile has probe ids");

    char why_empty[128];
    snprintf(why_empty, sizeof why_empty,
             "no call to another function has a count above the hot threshold, %" PRIu64,
             hot_threshold);
    replay self = {.profile = profile, .hot_threshold = hot_threshold, .file = file};
    ph_status status;
    if (decide_all(&self))
        status = ph_build_file_send(file, put_remark, &self, why_empty, err);
    else
        status = ph_fail_memory(err);
    free(self.hot.items);
    free(self.chain.items);
    ph_contexts_clear(&self.chains);
    free(self.decisions.items);
    return status;
}
