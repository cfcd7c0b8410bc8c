/* profile.h: what the library does with a whole ph_profile, beyond the public functions. */
#ifndef PH_MODEL_PROFILE_H
#define PH_MODEL_PROFILE_H

#include "model/node.h"
#include "model/profile_struct.h"

enum { PH_KIND_FLAGS = PH_CONTEXTS | PH_PROBES };

/* No limit may allow deeper nesting, which makes it safe to recurse over inlinees. */
enum { PH_DEPTH_CEILING = 4096 };

/* The record of a context, or NULL, for loops over all of them in order. Those spend their time
 * on cache misses, so this also starts to fetch the records that come next. */
const ph_node *ph_profile_record_in_turn(const ph_profile *profile, size_t context);

/* The same for a loop over a list of contexts. `left` counts the given one and those after it. */
const ph_node *ph_profile_listed_record(const ph_profile *profile, const uint32_t *context,
                                        size_t left);

/* Drops all samples, and keeps names and contexts under their ids. */
void ph_profile_clear_records(ph_profile *profile);

/* The part of that which frees the records. The rest must follow before the profile is used. */
void ph_profile_drop_nodes(ph_profile *profile);

/* Gives a finished record to its context; settle with ph_profile_settle() after the last.
 * Both fail as ph_node_settle() does. */
ph_status ph_profile_adopt(ph_profile *profile, ph_node *record);
ph_status ph_profile_settle(ph_profile *profile);

/* Takes a context's record away, and gives it back. Its inlinees still count as instances. */
void ph_profile_hide_record(ph_profile *profile, uint32_t context);
void ph_profile_show_record(ph_profile *profile, ph_node *record);

/* The function's own record, or NULL. */
const ph_node *ph_profile_own_record(const ph_profile *profile, uint32_t name);

/* Iterate over the instances of a function that are in use; NULL ends it. */
const ph_node *ph_instance_first(const ph_profile *profile, uint32_t name);
const ph_node *ph_instance_next(const ph_profile *profile, const ph_node *instance);

/* The share of ph_profile_left_out() of an instance that is in use. */
uint64_t ph_node_left_out(const ph_node *node);

/* Multiplies every count. */
void ph_profile_scale(ph_profile *profile, ph_weight weight);

size_t ph_profile_bytes(const ph_profile *profile);

/* "line", "probe", "cs-line" or "cs-probe". */
const char *ph_kind_name(unsigned flags);

/* The same in words, for messages. */
const char *ph_kind_description(unsigned flags);

#endif
