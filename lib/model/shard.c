#include "model/shard.h"

#include <assert.h>
#include <stdlib.h>

ph_profile *ph_shard_new(const ph_profile *whole)
{
    ph_profile *shard = malloc(sizeof *shard);
    /* Of the names, nodes use only the lists of instances, which a shard starts anew. */
    ph_name *names = whole->names.count ? calloc(whole->names.count, sizeof *names) : NULL;
    if (!shard || (whole->names.count && !names)) {
        free(shard);
        free(names);
        return NULL;
    }
    *shard = (ph_profile){.names = {.items = names, .count = whole->names.count},
                          .contexts = whole->contexts,
                          .has_variants = whole->has_variants};
    return shard;
}

void ph_shard_rejoin(ph_profile *whole, ph_profile *shard)
{
    assert(shard->names.count == whole->names.count);
    assert(shard->contexts.items == whole->contexts.items &&
           shard->contexts.count == whole->contexts.count);
    for (size_t i = 0; i < shard->names.count; i++) {
        ph_node **end = &shard->names.items[i].instances;
        while (*end)
            end = &(*end)->next_instance;
        *end = whole->names.items[i].instances;
        whole->names.items[i].instances = shard->names.items[i].instances;
    }
    for (size_t i = 0; i < PH_LENGTH(shard->spares); i++) {
        ph_spare **end = &shard->spares[i];
        while (*end)
            end = &(*end)->next;
        *end = whole->spares[i];
        whole->spares[i] = shard->spares[i];
    }
    ph_arena_adopt(&whole->arena, &shard->arena);
    whole->records += shard->records;
    whole->saturated |= shard->saturated;
    whole->has_variants |= shard->has_variants;
    free(shard->names.items);
    free(shard);
}
