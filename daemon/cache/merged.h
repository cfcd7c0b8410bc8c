/* merged.h: the samples of a plan as one profile, and how that follows the store. */
#ifndef PROFHUBD_CACHE_MERGED_H
#define PROFHUBD_CACHE_MERGED_H

#include "addresses/addresses.h"
#include "daemon/cache/export_cache.h"
#include "daemon/cache/extras.h"
#include "daemon/cache/weighing.h"
#include "model/merge.h"

#include <profhub/query.h>

#include <uv.h>

typedef struct {
    int64_t dictionary;
    ph_id_map ids;
} loaded_dictionary;

/* What has come of one binary's addresses. */
typedef struct {
    char *build_id;
    uint64_t samples;
    char *warnings; /* lines, or NULL */
    failure why;    /* they are left out */
} converted_binary;

typedef struct merged {
    ph_profile *profile;
    weighing weighed; /* not for readers, as it may be handed over while they stay */
    size_t weighed_bytes;
    uint64_t left_out;
    PH_ARRAY(loaded_dictionary) dictionaries;
    PH_ARRAY(converted_binary) converted;
    unsigned extras;
    ph_estimated_calls estimated_calls;
    export_cache exports;
    ph_name_index *names;
    size_t readers; /* under its view's lock */

    uv_mutex_t counts_lock;        /* for readers, to use the next three */
    struct ph_count_index *counts; /* NULL until an answer needs it */
    ph_summary summary;            /* if there is an index */
    uint64_t updated_when_asked;   /* the index's updated records at its last use */
    _Atomic size_t counts_bytes;
    _Atomic size_t uncounted_bytes; /* of those, what the cache has yet to add to its own */
} merged;

/* Covers no windows. */
merged *merged_new(void);

/* Accepts NULL. */
void merged_free(merged *self);

/* Returns a copy that is only good for merged_advance(), or NULL. The original can still be read,
 * but no longer advanced. */
merged *merged_hand_over(merged *self);

/* `had` is what self covers, and leads to `next`. Returns whether the samples that `next` adds can
 * still be told apart in the store, and be added exactly. */
bool merged_can_advance(const merged *self, database *db, const coverage *had, const plan *next);

/* Adds what `next` has beyond `had`. Runs inside the transaction that made `next`; if that fails,
 * self may only be freed. */
void merged_advance(merged *self, database *db, const coverage *had, const plan *next,
                    unsigned extras);

/* After samples were added from elsewhere, before the first reader. Runs inside a transaction. */
void merged_note_change(merged *self, database *db, const plan *from);

/* A zeroed filter wants all. */
typedef struct {
    bool (*wants)(const void *closure, const char *build_id, ph_trace_kind kind);
    const void *closure;
} address_filter;

/* Fills empty addresses with the plan's weighted sum, sorted. Runs inside the transaction that made
 * the plan; clear the addresses whatever comes of that. */
void merged_load_addresses(database *db, const plan *from, address_filter filter,
                           ph_addresses *out);

/* The index of counts, which is built once for all readers and then follows each push. It is valid
 * while the selection is leased. NULL after a failure. */
const struct ph_count_index *merged_counts(merged *self, failure *why);

/* From that index. */
bool merged_summary(merged *self, ph_summary *out, failure *why);

size_t merged_bytes(const merged *self);

#endif
