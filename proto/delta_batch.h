/* delta_batch.h: several fragments for one destination, which keep their identities and samples but
 * share their tables.
 *
 *   batch    = 0 "B"  n name*n  m {parent+1 site name-index}*m  k {size symbols}*k  f fragment*f
 *   fragment = size header  n step*n  m step*m  symbols-index  size records-and-samples
 *
 * The parts are those of whole_delta.h. A fragment lists its names and contexts in its own order,
 * each as the step from the index after the one before: 2s for s >= 0, else -2s - 1. */
#ifndef PH_PROTO_DELTA_BATCH_H
#define PH_PROTO_DELTA_BATCH_H

#include "proto/whole_delta.h"

enum { PH_MOST_BATCHED = 4096 };

/* A zeroed writer is empty. */
typedef struct {
    ph_names names; /* as they are encoded */
    ph_buffer name_table;
    ph_id_list last_use; /* for each name, the number of the last fragment that had it */
    ph_contexts contexts;
    ph_names symbol_lists; /* each encoded list is one entry */
    ph_buffer fragments;
    uint32_t count;
} ph_batch_writer;

/* The delta must have an id, and the writer fewer than PH_MOST_BATCHED. */
void ph_batch_add(ph_batch_writer *self, const ph_whole_delta *delta);

/* A lack of memory at any step shows in `out`. */
void ph_put_batch(ph_buffer *out, const ph_batch_writer *self);
void ph_batch_writer_clear(ph_batch_writer *self);

typedef struct {
    PH_ARRAY(ph_whole_delta) deltas;
    ph_buffer expanded; /* which they point into */
} ph_delta_batch;

/* Reads a batch, or a single whole delta, which then points into `in`. The limits hold for all
 * fragments together. Clear the batch whatever this returns. */
ph_status ph_read_delta_batch(ph_cursor in, const ph_limits *limits, ph_delta_batch *out,
                              ph_error *err);
void ph_delta_batch_clear(ph_delta_batch *batch);

#endif
