/* From its lowest bit, a discriminator has the block within the line (8 bits), the iterations that
 * one execution stands for (7 bits, where 0 is 1), and the number of the copy. */
#include "cli/convert/gcc_copies.h"

#include "common/memory.h"
#include "model/profile.h"

#include <stdlib.h>

enum { BASE_BITS = 8, BASE_MASK = (1 << BASE_BITS) - 1, ITERATIONS_MASK = (1 << 7) - 1 };

static ph_location base_of(ph_location location)
{
    return ph_location_at(ph_location_offset(location),
                          ph_location_discriminator(location) & BASE_MASK);
}

static ph_weight iterations_of(ph_location location)
{
    uint32_t iterations = ph_location_discriminator(location) >> BASE_BITS & ITERATIONS_MASK;
    return (ph_weight){iterations ? iterations : 1, 1};
}

/* Settling adds up the entries that now have one location. */
static void copy_node(ph_profile *sum, ph_node *to, const ph_node *from)
{
    to->total = from->total;
    to->head = from->head;
    to->attributes = from->attributes;
    PH_EACH_ENTRY (entry, from) {
        ph_entry copy = *entry;
        copy.location = base_of(entry->location);
        if (entry->kind == PH_INLINEE) {
            copy.inlinee = must_have(ph_node_new_inlinee(sum, to, copy.location, entry->name));
            copy_node(sum, copy.inlinee, entry->inlinee);
        } else {
            copy.count = ph_count_scale(entry->count, iterations_of(entry->location));
        }
        must_have(ph_node_append(sum, to, copy));
    }
    must(ph_node_settle(sum, to) == PH_OK);
}

ph_profile *ph_sum_gcc_copies(const ph_profile *profile)
{
    ph_profile *sum = must_have(ph_profile_new());
    sum->flags = profile->flags;
    must(ph_names_import(&sum->names, &profile->names, NULL));
    uint32_t *ids = must_have(calloc(profile->contexts.count + 1, sizeof *ids));
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const ph_context *context = &profile->contexts.items[i];
        uint32_t parent = context->parent == PH_NONE ? PH_NONE : ids[context->parent];
        ids[i] = ph_contexts_intern(&sum->contexts, parent, base_of(context->site), context->name);
        must(ids[i] != PH_NONE);
        if (!context->record)
            continue;
        ph_node *record = must_have(ph_node_new_record(sum, ids[i]));
        copy_node(sum, record, context->record);
        must(ph_profile_adopt(sum, record) == PH_OK);
    }
    must(ph_profile_settle(sum) == PH_OK);
    free(ids);
    return sum;
}
