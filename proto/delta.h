/* delta.h: samples as varints over interned ids, the form in which they are stored.
 *
 *   delta    = ids, samples
 *   ids      = n name-id*n  m context-id*m       what the samples' names and records stand for
 *   samples  = versions*m
 *   versions = node+
 *   node     = entries<<4|flags [checksum] total [head] [attributes] entry*
 *   entry    = offset-step<<3|has-discriminator<<2|kind [discriminator] [name] (count | versions)
 *
 * A delta keeps the fragment's own numbering of names, so that it can be encoded on any thread
 * before the store has assigned ids. */
#ifndef PH_PROTO_DELTA_H
#define PH_PROTO_DELTA_H

#include "model/merge.h"

/* Appends all versions of one record. */
void ph_put_versions(ph_buffer *out, const ph_node *first);

/* Appends the samples of all records, and lists their contexts in that order. */
void ph_put_delta_samples(ph_buffer *out, const ph_profile *fragment, ph_id_list *contexts);

/* Appends the ids, given what the fragment's names and contexts are called in the store. */
void ph_put_delta_ids(ph_buffer *out, const ph_id_map *stored, const ph_id_list *contexts);

/* These merge into `profile`, where `map` translates the store's ids. They fail with PH_EFORMAT or
 * PH_ENOMEM, and then the profile may only be freed. */
ph_status ph_merge_versions(ph_profile *profile, const ph_id_map *map, uint64_t context,
                            ph_cursor versions);
ph_status ph_merge_delta(ph_profile *profile, const ph_id_map *map, ph_cursor ids,
                         ph_cursor samples);

#endif
