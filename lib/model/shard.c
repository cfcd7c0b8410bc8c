#include "model/shard.h"

#include <assert.h>
#include <stdlib.h>

ph_profile *ph_shard_new(ph_profile *whole)
{
    ph_profile *shard = malloc(sizeof *shard);
    if (!shard)
        return NULL;
    *shard = (ph_profile){.names = whole->names,
                          .contexts = whole->contexts,
                          .has_variants = whole->has_variants,
                          .sharers = 1};
    whole->sharers++;
    return shard;
}

void ph_shard_rejoin(ph_profile *whole, ph_profile *shard)
{
    assert(whole->sharers && shard->sharers);
    whole->sharers--;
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
    free(shard);
}
