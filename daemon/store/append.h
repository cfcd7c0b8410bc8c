/* append.h: adding parsed fragments to the store, inside the writer's transaction. */
#ifndef PROFHUBD_STORE_APPEND_H
#define PROFHUBD_STORE_APPEND_H

#include "daemon/store/binary_uses.h"
#include "daemon/store/catalog.h"
#include "daemon/store/fragments.h"
#include "daemon/store/store.h"
#include "daemon/store/symbols.h"
#include "formats/read_encoded.h"
#include "proto/whole_delta.h"

/* A fragment as a worker leaves it for the writer. */
typedef struct {
    ph_destination to;
    ph_fragment_origin origin;
    int64_t received;   /* by this daemon */
    uint64_t fragments; /* 1, or as many as a forwarder merged */
    ph_profile *tables; /* its names, contexts, symbols and flags, without records */
    ph_buffer samples;  /* encoded */
    ph_delta_records records;
    uint64_t total;
    ph_amount amount;
    uint64_t symbols_hash;
    address_summary addresses;
} parsed_fragment;

/* Takes over the samples that were in `tables`, and sets the fields that follow from both. */
void fragment_set_samples(parsed_fragment *self, ph_encoded_samples samples);

/* Sets `addresses` in an encoded fragment, or refuses the fragment. */
bool fragment_find_addresses(parsed_fragment *self, failure *why);

static inline size_t fragment_function_records(const parsed_fragment *self)
{
    return self->records.count - self->addresses.records;
}

/* For one that owns its tables, samples and records. */
void fragment_clear(parsed_fragment *self);

typedef struct {
    uint64_t seq;
    bool mixes_discriminators;
    bool saturates;
} append_outcome;

/* The rows that the last fragment went to, so that a run of fragments updates them once. Zero it at
 * the start of a transaction. */
typedef struct {
    ph_destination to;
    int64_t build;
    int64_t kind; /* -1 until the build has a function */
    int64_t dictionary;
    unsigned discriminators;
    uint64_t symbols_seq;
    bool build_has_changed;
    int64_t series;
    int64_t window;
    extent totals; /* of the window */
    uint64_t unfolded_bytes;
    uint64_t last_seq;
    ph_id_map ids;
    ph_buffer encoded_ids;
} appender;

/* False if this one fragment is refused, which writes nothing. A failure of the store shows at the
 * commit. The fragment's destination must live until appender_finish(). */
bool store_append(store *self, appender *run, const parsed_fragment *fragment, append_outcome *out,
                  failure *why);

/* Adds a fragment to the totals of its window. */
void extent_add_fragment(extent *self, const fragment_row *row);

/* Inserts a window with those totals, and returns its id; that is `id`, unless `id` is 0. */
int64_t window_insert(database *db, int64_t id, int64_t series, const extent *totals);

/* Also before anything else changes those rows. Leaves the appender zeroed. */
void appender_finish(store *self, appender *run);

#endif
