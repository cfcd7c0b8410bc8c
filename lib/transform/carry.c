#include "transform/carry.h"

#include "model/estimate.h"
#include "model/merge.h"
#include "transform/rewriter.h"

#include <stdlib.h>

typedef struct {
    const ph_function_move *move; /* or NULL */
    uint32_t name;                /* the new id; PH_NONE if the function is gone */
} carried_name;

typedef struct {
    uint32_t context; /* the new id; PH_NONE if its function is gone */
    bool moved;       /* a frame has another name or call site, or is cut off */
} carried_context;

typedef struct {
    ph_rewriter rewriter;
    const ph_line_moves *moves;
    ph_carry_report *report;
    carried_name *names; /* by old id */
    PH_ARRAY(const ph_node *) without_call;
} carrier;

uint64_t ph_carry_report_total(const ph_carry_report *report)
{
    uint64_t mapped = ph_count_add(ph_count_add(report->stayed, report->moved), report->dropped);
    mapped = ph_count_add(mapped, report->unsure);
    return ph_count_add(mapped, ph_count_add(report->unmapped, report->probes));
}

static void count(uint64_t *sum, uint64_t samples)
{
    *sum = ph_count_add(*sum, samples);
}

/* Interns what the name is now. A clone keeps its suffix, and a hashed name stays hashed. */
static carried_name carry_name(carrier *c, const ph_name *name, ph_names *into)
{
    const char *suffix;
    const ph_function_move *move =
        ph_line_moves_find_name(c->moves, name->guid, name->text, &suffix);
    if (move && (move->fate == PH_FUNCTION_GONE || (move->new_symbol && c->moves->drops_moved)))
        return (carried_name){move, PH_NONE};
    uint32_t id = PH_NONE;
    if (move && move->new_symbol) {
        ph_buffer renamed = {0};
        ph_put_string(&renamed, move->new_symbol);
        ph_put_string(&renamed, suffix);
        const char *text = (const char *)renamed.data;
        if (!renamed.failed)
            id = ph_names_intern_guid(into, ph_guid_of(text, renamed.size),
                                      name->text ? text : NULL, name->text ? renamed.size : 0);
        ph_buffer_clear(&renamed);
    } else {
        id = ph_names_intern_guid(into, name->guid, name->text, name->length);
    }
    c->rewriter.failed |= id == PH_NONE;
    return (carried_name){move, id};
}

/* False if the line is gone. */
static bool carry_location(const carrier *c, uint32_t function, ph_location *location)
{
    uint32_t offset = ph_location_offset(*location);
    bool kept = ph_move_offset(c->names[function].move, &offset);
    kept &= !c->moves->drops_moved || offset == ph_location_offset(*location);
    *location = ph_location_at(offset, ph_location_discriminator(*location));
    return kept;
}

static uint64_t part_of(uint64_t samples, uint64_t part, uint64_t whole)
{
    return part ? ph_count_scale(samples, (ph_weight){part, whole}) : 0;
}

/* Reports the samples of the node's own lines, and returns how many of them are dropped. */
static uint64_t report_lines(carrier *c, const ph_node *node, bool moved, bool unsure)
{
    uint64_t own = node->total;
    uint64_t all = 0;
    uint64_t gone = 0;
    uint64_t shifted = 0;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_INLINEE)
            own = ph_count_less(own, entry->inlinee->total);
        if (entry->kind != PH_LINE)
            continue;
        ph_location location = entry->location;
        count(&all, entry->count);
        if (!carry_location(c, node->name, &location))
            count(&gone, entry->count);
        else if (location != entry->location)
            count(&shifted, entry->count);
    }
    const carried_name *function = &c->names[node->name];
    uint64_t dropped = function->name == PH_NONE ? own : part_of(own, gone, all);
    uint64_t misplaced =
        moved || dropped == own ? own : part_of(own, ph_count_add(gone, shifted), all);
    count(&c->report->dropped, dropped);
    if (unsure) {
        count(&c->report->unsure, own - dropped);
        return dropped;
    }
    count(&c->report->moved, misplaced - dropped);
    count(function->move ? &c->report->stayed : &c->report->unmapped, own - misplaced);
    return dropped;
}

static void keep_without_call(carrier *c, const ph_node *inlinee)
{
    if (inlinee->attributes & PH_DUPLICATED_INTO_BASE || c->moves->drops_moved)
        count(&c->report->dropped, inlinee->total);
    else if (inlinee->total)
        c->rewriter.failed |= !PH_PUSH(&c->without_call, inlinee);
}

/* Returns a settled node that nothing points to yet, or NULL if no sample is left. `moved` says
 * whether the calls that lead to the node have moved, and `unsure` whether a function around it may
 * have another symbol. */
static ph_node *carry_node(carrier *c, const ph_node *from, bool moved, bool unsure)
{
    ph_profile *profile = c->rewriter.profile;
    uint32_t name = c->names[from->name].name;
    moved |= name != from->name;
    const ph_function_move *move = c->names[from->name].move;
    unsure |= move && move->is_symbol_unsure;
    uint64_t lost = report_lines(c, from, moved, unsure);
    ph_node *node = name == PH_NONE ? NULL : ph_node_new_inlinee(profile, NULL, 0, name);
    c->rewriter.failed |= name != PH_NONE && !(node && ph_node_reserve(profile, node, from->count));
    bool had_counts = false;
    bool has_counts = false;
    PH_EACH_ENTRY (old, from) {
        if (c->rewriter.failed)
            return NULL;
        ph_entry entry = *old;
        bool kept = carry_location(c, from->name, &entry.location) && node;
        if (old->kind != PH_LINE)
            entry.name = c->names[old->name].name;
        if (old->kind == PH_INLINEE) {
            if (!kept)
                keep_without_call(c, old->inlinee);
            entry.inlinee =
                kept ? carry_node(c, old->inlinee, moved || entry.location != old->location, unsure)
                     : NULL;
            kept = entry.inlinee;
            count(&lost, old->inlinee->total - (kept ? entry.inlinee->total : 0));
            if (kept) {
                entry.inlinee->parent = node;
                entry.inlinee->site = entry.location;
            }
        }
        kept &= entry.name != PH_NONE;
        bool counted = (old->kind == PH_INLINEE ? old->inlinee->total : old->count) != 0;
        had_counts |= counted;
        has_counts |= counted && kept;
        if (kept)
            c->rewriter.failed |= !ph_node_append(profile, node, entry);
    }
    if (!node || c->rewriter.failed)
        return NULL;
    if (had_counts && !has_counts) {
        ph_node_discard(node);
        return NULL;
    }
    /* A total of 0 would make the compiler ignore the lines that are left. */
    node->total = ph_count_max(ph_count_less(from->total, lost), from->total != 0);
    node->head = from->head;
    node->attributes = from->attributes;
    c->rewriter.failed |= ph_node_settle(profile, node) != PH_OK;
    return node;
}

static void adopt(carrier *c, ph_node *record, uint32_t context)
{
    if (c->rewriter.failed)
        return;
    record->context = context;
    c->rewriter.failed = ph_profile_adopt(c->rewriter.profile, record) != PH_OK;
}

static carried_context carry_context(carrier *c, const ph_context *old, const carried_context *done)
{
    uint32_t name = c->names[old->name].name;
    if (name == PH_NONE)
        return (carried_context){PH_NONE, true};
    uint32_t parent = PH_NONE;
    ph_location site = old->site;
    bool moved = name != old->name;
    if (old->parent != PH_NONE) {
        if (carry_location(c, c->rewriter.source->contexts.items[old->parent].name, &site))
            parent = done[old->parent].context;
        moved |= parent == PH_NONE || done[old->parent].moved || site != old->site;
    }
    return (carried_context){
        ph_rewriter_context(&c->rewriter, parent, parent == PH_NONE ? 0 : site, name), moved};
}

static void carry_records(carrier *c)
{
    const ph_profile *source = c->rewriter.source;
    carried_context *done = calloc(source->contexts.count + 1, sizeof *done);
    c->rewriter.failed |= !done;
    for (size_t i = 0; done && i < source->contexts.count && !c->rewriter.failed; i++) {
        const ph_context *old = &source->contexts.items[i];
        done[i] = carry_context(c, old, done);
        if (old->record && done[i].moved && c->moves->drops_moved) {
            count(&c->report->dropped, old->record->total);
            continue;
        }
        ph_node *record = old->record ? carry_node(c, old->record, done[i].moved, false) : NULL;
        if (!record)
            continue;
        if (old->parent != PH_NONE &&
            c->rewriter.profile->contexts.items[done[i].context].parent == PH_NONE)
            record->attributes = 0;
        adopt(c, record, done[i].context);
    }
    free(done);

    /* The list grows meanwhile. The compiler does the same with what it does not inline again. */
    for (size_t i = 0; i < c->without_call.count && !c->rewriter.failed; i++) {
        const ph_node *inlinee = c->without_call.items[i];
        ph_node *record = carry_node(c, inlinee, true, false);
        if (!record)
            continue;
        record->head = ph_head_estimate(source, inlinee, NULL);
        record->attributes = 0;
        adopt(c, record, ph_rewriter_context(&c->rewriter, PH_NONE, 0, record->name));
    }
    c->rewriter.failed = c->rewriter.failed || ph_profile_settle(c->rewriter.profile) != PH_OK;
}

/* Whether the function had samples, and has no record of its own any more. */
static bool lost_its_samples(const carrier *c, uint64_t guid)
{
    const ph_profile *source = c->rewriter.source;
    const ph_profile *carried = c->rewriter.profile;
    uint32_t old = ph_names_find_guid(&source->names, guid);
    if (old == PH_NONE || c->names[old].name == PH_NONE || !ph_instance_first(source, old))
        return false;
    uint32_t name = c->names[old].name;
    return !ph_instance_first(carried, name) ||
           (ph_profile_own_record(source, old) && !ph_profile_own_record(carried, name));
}

/* LLVM takes a listed function without samples for cold. */
static void carry_symbols(carrier *c)
{
    const ph_names *symbols = &c->rewriter.source->symbols;
    ph_names_clear(&c->rewriter.profile->symbols);
    for (size_t i = 0; i < symbols->count && !c->rewriter.failed; i++) {
        ph_name symbol = symbols->items[i];
        symbol.guid = ph_guid_of(symbol.text, symbol.length);
        if (!lost_its_samples(c, symbol.guid))
            carry_name(c, &symbol, &c->rewriter.profile->symbols);
    }
}

ph_status ph_profile_carry(const ph_profile *profile, const ph_line_moves *moves, ph_profile **out,
                           ph_carry_report *report, ph_error *err)
{
    if (profile->flags & PH_PROBES) {
        count(&report->probes, ph_profile_samples(profile));
        *out = ph_profile_copy(profile);
        return *out ? PH_OK : ph_fail_memory(err);
    }
    carrier c = {ph_rewriter_start(profile, profile->flags), moves, report,
                 .names = calloc(profile->names.count + 1, sizeof *c.names)};
    c.rewriter.failed |= !c.names;
    for (size_t i = 0; c.names && i < profile->names.count && !c.rewriter.failed; i++)
        c.names[i] = carry_name(&c, &profile->names.items[i], &c.rewriter.profile->names);
    if (c.names && !c.rewriter.failed) {
        c.rewriter.profile->saturated = profile->saturated;
        carry_records(&c);
        carry_symbols(&c);
    }
    free(c.names);
    free((void *)c.without_call.items);
    ph_transformed result = {.profile = profile};
    ph_status status = ph_rewriter_finish(&c.rewriter, &result, err);
    *out = result.owned;
    return status;
}
