/* clones.c: one function out of its clones. GCC clones after it has read the profile, so it asks
 * only for the original's name. */
#include "model/clone_name.h"
#include "transform/steps.h"

#include <assert.h>
#include <stdlib.h>

static ph_clone_origin origin_of(const ph_name *name)
{
    ph_clone_origin found = {.length = name->length};
    while (name->text && ph_cut_clone_suffix(name->text, &found))
        continue;
    return found;
}

static bool has_clones(const ph_names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        if (origin_of(&names->items[i]).length < names->items[i].length)
            return true;
    }
    return false;
}

/* Settling adds up the entries that come to share a name. */
static void add_renamed(ph_rewriter *rewriter, const uint32_t *originals, ph_node *into,
                        const ph_node *from)
{
    if (!into)
        return;
    ph_profile_accumulate(rewriter->profile, &into->total, from->total);
    into->attributes |= from->attributes;
    PH_EACH_ENTRY (entry, from) {
        ph_entry renamed = *entry;
        if (entry->kind != PH_LINE)
            renamed.name = originals[entry->name];
        if (entry->kind != PH_INLINEE) {
            rewriter->failed |= !ph_node_append(rewriter->profile, into, renamed);
            continue;
        }
        ph_node *inlinee = ph_rewriter_inlinee(rewriter, into, entry->location, renamed.name);
        add_renamed(rewriter, originals, inlinee, entry->inlinee);
        rewriter->failed |= inlinee && ph_node_settle(rewriter->profile, inlinee) != PH_OK;
    }
}

static void add_records(ph_rewriter *rewriter, const uint32_t *originals)
{
    const ph_profile *source = rewriter->source;
    for (size_t i = 0; i < source->contexts.count && !rewriter->failed; i++) {
        const ph_node *record = ph_profile_record_in_turn(source, i);
        ph_node *sum = record ? ph_rewriter_function(rewriter, originals[record->name]) : NULL;
        add_renamed(rewriter, originals, sum, record);
        if (sum && !origin_of(&source->names.items[record->name]).is_split_off)
            ph_profile_accumulate(rewriter->profile, &sum->head, record->head);
    }
}

ph_status ph_sum_clones(ph_transformed *result, ph_error *err)
{
    assert(!(result->profile->flags & PH_KIND_FLAGS));
    const ph_profile *source = result->profile;
    if (!has_clones(&source->names))
        return PH_OK;
    uint32_t *originals = calloc(source->names.count + 1, sizeof *originals);
    if (!originals)
        return ph_fail_memory(err);
    ph_rewriter rewriter = ph_rewriter_start(source, source->flags);
    for (uint32_t id = 0; id < source->names.count && !rewriter.failed; id++) {
        const ph_name *name = &source->names.items[id];
        originals[id] = name->text ? ph_names_intern(&rewriter.profile->names, name->text,
                                                     origin_of(name).length)
                                   : id;
        rewriter.failed = originals[id] == PH_NONE;
    }
    add_records(&rewriter, originals);
    free(originals);
    return ph_rewriter_finish(&rewriter, result, err);
}
