/* read_encoded.h: reading a file into the samples of a delta.
 *
 * The nodes of a whole file take some twenty times the memory of their encoding. So records are
 * encoded a few at a time, while they are in the processor's cache. */
#ifndef PH_FORMATS_READ_ENCODED_H
#define PH_FORMATS_READ_ENCODED_H

#include "formats/delta/delta.h"
#include "formats/read.h"

typedef struct {
    ph_buffer bytes; /* failed when out of memory */
    ph_delta_records records;
    uint64_t total;
    uint64_t lines; /* the sum of their counts */
} ph_encoded_samples;

/* Takes the records out of the profile, which keeps its names, contexts, symbols and flags. */
ph_encoded_samples ph_encode_samples(ph_profile *profile);

/* Gives what ph_fragment_read_with_addresses() and then ph_encode_samples() would. After a failure
 * there is nothing to free. */
ph_status ph_fragment_read_encoded(const void *data, size_t size, const ph_limits *limits,
                                   ph_fragment *out, ph_encoded_samples *samples, ph_error *err);

void ph_encoded_samples_clear(ph_encoded_samples *samples);

#endif
