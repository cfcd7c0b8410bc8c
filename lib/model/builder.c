/* builder.c: making a profile from a caller's counts.
 *
 * Each instance becomes a small record of its own, which is adopted as a reader's repeated record
 * is. All are sorted once at the end, so that no order of the instances is quadratic. */
#include "base/error.h"
#include "base/options.h"
#include "model/profile.h"

#include <inttypes.h>
#include <stdlib.h>

struct ph_builder {
    ph_profile *profile; /* not settled */
};

ph_status ph_builder_new(unsigned flags, ph_builder **out, ph_error *err)
{
    const unsigned known_flags =
        PH_KIND_FLAGS | PH_FS_DISCRIMINATORS | PH_PARTIAL | PH_PREINLINED | PH_UNIQUE_HASHES;
    *out = NULL;
    if (flags & ~known_flags)
        return ph_fail(err, PH_EUNSUPPORTED, "0x%x is not a flag of a profile",
                       flags & ~known_flags);
    ph_builder *builder = malloc(sizeof *builder);
    ph_profile *profile = builder ? ph_profile_new() : NULL;
    if (!profile) {
        free(builder);
        return ph_fail_memory(err);
    }
    profile->flags = flags;
    builder->profile = profile;
    *out = builder;
    return PH_OK;
}

void ph_builder_free(ph_builder *builder)
{
    if (builder)
        ph_profile_free(builder->profile);
    free(builder);
}

static ph_status check_symbol(ph_symbol symbol, ph_error *err)
{
    if (!symbol.name)
        return symbol.guid ? PH_OK : ph_fail(err, PH_EFORMAT, "a symbol has no name and no GUID");
    size_t length = strlen(symbol.name);
    if (!length || length > INT32_MAX || !ph_text_is_printable(symbol.name, length))
        return ph_fail(err, PH_EFORMAT,
                       "the name '%s' is empty, or is not UTF-8 without control characters",
                       PH_SHOW(symbol.name));
    return PH_OK;
}

static ph_status check_frames(const ph_instance *instance, unsigned flags, ph_error *err)
{
    if (!instance->frame_count || instance->frame_count > PH_DEPTH_CEILING)
        return ph_fail(err, PH_EFORMAT, "an instance has %zu frames, and needs 1 to %d",
                       instance->frame_count, PH_DEPTH_CEILING);
    if (instance->frames[0].site)
        return ph_fail(err, PH_EFORMAT,
                       "the first frame has a site: put a call's location in the callee's frame");
    ph_status status = PH_OK;
    for (size_t i = 0; status == PH_OK && i < instance->frame_count; i++) {
        if (instance->frames[i].checksum && !(flags & PH_PROBES))
            return ph_fail(err, PH_EFORMAT, "a frame has a checksum, which needs PH_PROBES");
        status = check_symbol(instance->frames[i].function, err);
    }
    return status;
}

static ph_status check_counter(const ph_counter *counter, ph_error *err)
{
    if ((unsigned)counter->kind > PH_COUNTER_VTABLE)
        return ph_fail(err, PH_EFORMAT, "%u is not a ph_counter_kind", (unsigned)counter->kind);
    uint32_t offset = ph_location_offset(counter->location);
    if (counter->kind != PH_COUNTER_VTABLE && offset > PH_MAX_LINE_OFFSET)
        return ph_fail(err, PH_EFORMAT, "the line offset %" PRIu32 " is over LLVM's limit of %d",
                       offset, PH_MAX_LINE_OFFSET);
    return counter->kind == PH_COUNTER_LINE ? PH_OK : check_symbol(counter->target, err);
}

static ph_status check_instance(const ph_instance *instance, unsigned flags, ph_error *err)
{
    if (instance->attributes > UINT32_MAX)
        return ph_fail(err, PH_EFORMAT, "an instance's attributes are over 32 bits");
    ph_status status = check_frames(instance, flags, err);
    for (size_t i = 0; status == PH_OK && i < instance->counter_count; i++)
        status = check_counter(&instance->counters[i], err);
    return status;
}

static uint32_t intern(ph_profile *profile, ph_symbol symbol)
{
    return symbol.name ? ph_names_intern(&profile->names, symbol.name, strlen(symbol.name))
                       : ph_names_intern_guid(&profile->names, symbol.guid, NULL, 0);
}

/* For the context that these frames make up. */
static ph_node *new_record(ph_profile *profile, const ph_frame *frames, size_t count)
{
    uint32_t context = PH_NONE;
    for (size_t i = 0; i < count; i++) {
        uint32_t name = intern(profile, frames[i].function);
        if (name == PH_NONE)
            return NULL;
        context = ph_contexts_intern(&profile->contexts, context, frames[i].site, name);
        if (context == PH_NONE)
            return NULL;
    }
    ph_node *record = ph_node_new_record(profile, context);
    if (record)
        record->checksum = frames[count - 1].checksum;
    return record;
}

static ph_node *new_inlinee(ph_profile *profile, ph_node *caller, const ph_frame *frame)
{
    uint32_t name = intern(profile, frame->function);
    ph_node *inlinee =
        name == PH_NONE ? NULL : ph_node_new_inlinee(profile, caller, frame->site, name);
    if (!inlinee)
        return NULL;
    inlinee->checksum = frame->checksum;
    ph_entry entry = {
        .location = frame->site, .name = name, .kind = PH_INLINEE, .inlinee = inlinee};
    return ph_node_append(profile, caller, entry) ? inlinee : NULL;
}

static bool add_counter(ph_profile *profile, ph_node *node, const ph_counter *counter)
{
    ph_entry entry = {.location = counter->location, .kind = PH_LINE};
    if (counter->kind == PH_COUNTER_CALL && !ph_node_append(profile, node, entry))
        return false;
    if (counter->kind != PH_COUNTER_LINE) {
        entry.kind = counter->kind == PH_COUNTER_CALL ? PH_TARGET : PH_VTABLE;
        entry.name = intern(profile, counter->target);
    }
    ph_profile_accumulate(profile, &entry.count, counter->count);
    return entry.name != PH_NONE && ph_node_append(profile, node, entry);
}

static bool add_instance(ph_profile *profile, const ph_instance *instance)
{
    size_t context_frames = profile->flags & PH_CONTEXTS ? instance->frame_count : 1;
    ph_node *record = new_record(profile, instance->frames, context_frames);
    ph_node *node = record;
    for (size_t i = context_frames; node && i < instance->frame_count; i++)
        node = new_inlinee(profile, node, &instance->frames[i]);
    if (!node)
        return false;
    ph_profile_accumulate(profile, &node->total, instance->total_samples);
    ph_profile_accumulate(profile, &node->head, instance->head_samples);
    node->attributes = (uint32_t)instance->attributes;
    for (size_t i = 0; i < instance->counter_count; i++) {
        if (!add_counter(profile, node, &instance->counters[i]))
            return false;
    }
    return ph_node_settle(profile, node) == PH_OK && ph_profile_adopt(profile, record) == PH_OK;
}

ph_status ph_builder_add(ph_builder *builder, const ph_instance *instance, ph_error *err)
{
    ph_instance whole;
    ph_status status = PH_OPTIONS_READ(ph_instance, &whole, instance, err);
    if (status == PH_OK)
        status = check_instance(&whole, builder->profile->flags, err);
    if (status == PH_OK && !add_instance(builder->profile, &whole))
        return ph_fail_memory(err);
    return status;
}

ph_status ph_builder_finish(ph_builder *builder, ph_profile **out, ph_error *err)
{
    /* A copy leaves behind the nodes that settling has added up. */
    *out = ph_profile_settle(builder->profile) == PH_OK ? ph_profile_copy(builder->profile) : NULL;
    if (!*out)
        return ph_fail_memory(err);
    if (!(*out)->records)
        (*out)->flags &= ~(unsigned)PH_KIND_FLAGS;
    return PH_OK;
}
