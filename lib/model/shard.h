/* shard.h: adding samples to one profile from several threads.
 *
 * A shard stands in for the profile in the functions of node.h. Each thread takes its own, and
 * keeps to contexts that no other thread touches. The profile's arrays of names and contexts must
 * not move meanwhile. */
#ifndef PH_MODEL_SHARD_H
#define PH_MODEL_SHARD_H

#include "model/profile.h"

/* Returns NULL when out of memory. */
ph_profile *ph_shard_new(ph_profile *whole);

/* Gives the shard's nodes to the profile, and frees the shard. */
void ph_shard_rejoin(ph_profile *whole, ph_profile *shard);

#endif
