/* batch.h: merging many stored records into a profile.
 *
 * Merging is bound by cache misses, so records are gathered, put in order of context, and then
 * shared out among threads. Every function fails with PH_EFORMAT or PH_ENOMEM, and then the
 * profile may only be freed. */
#ifndef PROFHUBD_STORE_BATCH_H
#define PROFHUBD_STORE_BATCH_H

#include "formats/delta/delta.h"

typedef struct {
    const uint8_t *variants;
    const ph_id_list *names;
    uint32_t size;
    uint32_t context;
} record_piece;

/* Set the first two fields, and zero the rest. */
typedef struct {
    ph_profile *profile;
    const ph_id_map *map; /* from stored ids to the profile's */
    PH_ARRAY(record_piece) pieces;
    ph_buffer copies; /* one block, so that a reply's large buffers can use its memory afterwards */
    ph_id_list names;
    ph_delta_records records;
} record_batch;

/* Both copy what they keep, and merge when the batch is full. Of a delta, the records whose stored
 * context is below `first_context` are left out. */
ph_status batch_add_record(record_batch *self, uint64_t stored_context, ph_cursor variants);
ph_status batch_add_delta(record_batch *self, ph_cursor ids, ph_cursor samples,
                          uint32_t first_context);

/* Merges the rest, and frees the batch's memory; also after a failure. */
ph_status batch_finish(record_batch *self);

#endif
