/* read.h: reading one file into a profile of its own. */
#ifndef PH_FORMATS_READ_H
#define PH_FORMATS_READ_H

#include "base/arena.h"

#include <profhub/io.h>

/* One file as it was read. Its spelled names have no GUIDs, so it is only good for merging. */
typedef struct {
    ph_profile *profile;
    ph_read_report report;
} ph_fragment;

/* Chooses the reader by content. An archive is one fragment, the merge of its members.
 * The caller frees out->profile, which is NULL on failure. */
ph_status ph_fragment_read(const void *data, size_t size, const ph_limits *limits, ph_fragment *out,
                           ph_error *err);

/* The same, but an address file becomes the records of addresses/records.h. */
ph_status ph_fragment_read_with_addresses(const void *data, size_t size, const ph_limits *limits,
                                          ph_fragment *out, ph_error *err);

typedef struct {
    const ph_limits *limits;
    bool takes_addresses;
    /* Some records may go to this sink of shared/reader.h, and are then not in the profile or in
     * the report's `is_empty`. */
    struct ph_record_sink *sink;
    ph_arena_pool *pool; /* lends memory until the profile is freed */
    /* Names may point into the file, without a NUL. The caller must check that they are printable,
     * and after any failure read again without this, to learn the file's first fault. */
    bool borrows_names;
} ph_read_options;

/* Any of the options may be left at 0. */
ph_status ph_fragment_read_with(const void *data, size_t size, const ph_read_options *options,
                                ph_fragment *out, ph_error *err);

#endif
