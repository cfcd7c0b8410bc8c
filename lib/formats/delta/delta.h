/* delta.h: samples as varints over interned ids, the form in which they are stored.
 *
 *   delta    = ids, samples
 *   ids      = n name-id*n  m {context-id size}*m   what the samples' names and records stand for
 *   samples  = variants*m, each of its size in bytes
 *   variants = node+
 *   node     = entries<<4|flags [checksum] total [head] [attributes] entry*
 *   entry    = offset-step<<3|has-discriminator<<2|kind [discriminator] [name] (count | variants)
 *
 * A delta keeps the fragment's own numbering of names, so that it can be encoded on any thread
 * before the store has assigned ids. */
#ifndef PH_FORMATS_DELTA_DELTA_H
#define PH_FORMATS_DELTA_DELTA_H

#include "model/merge.h"

/* Appends all variants of one record. Returns the sum of its lines' counts, with its inlinees'. */
uint64_t ph_put_variants(ph_buffer *out, const ph_node *first);

typedef struct {
    uint32_t context;
    uint32_t size;
} ph_delta_record;

typedef PH_ARRAY(ph_delta_record) ph_delta_records;

/* Appends the samples of all records, and lists them in that order. Returns the same sum. */
uint64_t ph_put_delta_samples(ph_buffer *out, const ph_profile *fragment,
                              ph_delta_records *records);

/* Appends the ids, given what the fragment's names and contexts are called in the store. */
void ph_put_delta_ids(ph_buffer *out, const ph_id_map *stored, const ph_delta_records *records);

/* Whether bytes from outside are one record's variants, with names below `names` and at most so
 * many levels of inlinees. Adds their totals to *total. */
bool ph_check_variants(ph_cursor variants, size_t names, size_t levels, uint64_t *total);

/* The two below fail with PH_EFORMAT or PH_ENOMEM. */

/* Replaces the content of both lists with a delta's stored ids. */
ph_status ph_read_delta_ids(ph_cursor ids, size_t samples_size, ph_id_list *names,
                            ph_delta_records *records);

/* Merges into a context's record; `names` translates the encoded ones, or is NULL to keep them.
 * After a failure the profile may only be freed. */
ph_status ph_merge_variants(ph_profile *profile, uint32_t context, const ph_id_list *names,
                            ph_cursor variants);

/* What to tell of a record without building it. */
typedef struct {
    void (*name)(void *closure, uint32_t name, ph_entry_kind kind); /* for each use of one */
    /* For each variant of an inlinee and, with PH_NONE, of the record itself. May be NULL. */
    void (*checksum)(void *closure, uint32_t inlinee, uint64_t checksum);
    void *closure;
    uint64_t count_bits; /* every count is ORed into this */
} ph_record_scan;

/* False if the record is malformed. */
bool ph_variants_scan(ph_cursor variants, ph_record_scan *scan);

#endif
