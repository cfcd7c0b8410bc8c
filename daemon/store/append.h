/* append.h: adding parsed fragments to the store, inside the writer's transaction. */
#ifndef PROFHUBD_STORE_APPEND_H
#define PROFHUBD_STORE_APPEND_H

#include "daemon/store/store.h"
#include "proto/whole_delta.h"

/* A fragment as a worker leaves it for the writer. */
typedef struct {
    ph_destination to;
    int64_t received;
    uint64_t fragments; /* 1, or as many as a forwarder merged */
    ph_profile *tables; /* its names, contexts, symbols and flags, without records */
    ph_buffer samples;  /* encoded */
    ph_delta_records records;
    uint64_t total;
    ph_amount amount;
    uint64_t symbols_hash;
} parsed_fragment;

uint64_t hash_of_symbols(const ph_names *symbols);

/* Moves the records of `tables` into `samples`, and sets the fields that follow from them. */
void fragment_encode(parsed_fragment *self);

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
    uint64_t discriminators;
    uint64_t respelled_seq;
    uint64_t symbols_seq;
    uint64_t symbols_hash;
    int64_t series;
    int64_t window;
    uint64_t flags;
    uint64_t fragments;
    uint64_t samples;
    ph_amount amount;
    uint64_t unfolded_bytes;
    int64_t first_ms;
    int64_t last_push;
    uint64_t last_seq;
    ph_id_map ids;
    ph_buffer encoded_ids;
} appender;

/* False if this one fragment is refused, which writes nothing. A failure of the store shows at the
 * commit. The fragment's destination must live until appender_finish(). */
bool store_append(store *self, appender *run, const parsed_fragment *fragment, append_outcome *out,
                  failure *why);

/* Also before anything else changes those rows. Leaves the appender zeroed. */
void appender_finish(store *self, appender *run);

#endif
