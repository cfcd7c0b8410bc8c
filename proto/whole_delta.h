/* whole_delta.h: samples with all that another store needs to take them.
 *
 *   whole = profile build workload hour fragments flags [milliseconds]
 *           [method observations estimated-fragments] [id sender file-name received weight size
 * key] n name*n  m {parent+1 site name-index}*m  k symbol*k  r {context size}*r  samples name  =
 * spelling | "" guid
 *
 * Texts end with NUL, a GUID is eight bytes, and `samples` is as in delta.h. Bit 13 of the flags
 * says that milliseconds follow: the time in that hour of the earliest fragment, which else is 0.
 * Bit 14 says that the method and amount follow; without it the method is unknown.
 * Bit 15 says that the origin follows, with an id and key of eight bytes; 0.1.0 sent none.
 */
#ifndef PH_PROTO_WHOLE_DELTA_H
#define PH_PROTO_WHOLE_DELTA_H

#include "formats/delta/delta.h"
#include "selection/method.h"

enum { PH_MAX_LABEL = 255 };

/* Where samples go. */
typedef struct {
    const char *profile;
    const char *build;
    const char *workload;
    int64_t window_start;
    int64_t first_ms; /* when the earliest of them was collected, which is in that hour */
    ph_method method;
} ph_destination;

/* Which fragment it is. The daemon that takes the push sets this, and no other changes it. */
typedef struct {
    uint64_t id;        /* random, from 1 to 2^63 - 1; 0 for the sum of several fragments */
    const char *sender; /* these two are NULL if they are not known */
    const char *name;
    int64_t received;
    uint64_t weight; /* 0 unless the push gave one */
    uint64_t size; /* the sum of its line counts, or its total if that is more, before the weight */
    uint64_t key;  /* the same for all pushes of it through forwarders; or 0 */
} ph_fragment_origin;

typedef struct {
    ph_destination to;
    uint64_t fragments; /* that were merged into it */
    ph_profile *tables; /* its names, contexts, symbols and flags */
    ph_delta_records records;
    ph_cursor samples;
    uint64_t total; /* not encoded, as it follows from the samples */
    ph_amount amount;
    ph_fragment_origin origin; /* zeroed if it has none */
} ph_whole_delta;

void ph_put_whole_delta(ph_buffer *out, const ph_whole_delta *delta);

/* Its parts. NULL is written as an empty text. */
void ph_put_text(ph_buffer *out, const char *text);
void ph_put_delta_header(ph_buffer *out, const ph_whole_delta *delta);
void ph_put_delta_name(ph_buffer *out, const ph_name *name);
void ph_put_delta_names(ph_buffer *out, const ph_names *names);
void ph_put_delta_contexts(ph_buffer *out, const ph_contexts *contexts);
void ph_put_delta_records(ph_buffer *out, const ph_whole_delta *delta); /* and the samples */

/* What an entry of a table, which may be a byte here, is taken to need in memory. */
enum { PH_TABLE_ENTRY_BYTES = 32 };

/* Checks all of it, so that a store may keep the samples as they are. They and the destination
 * point into `in`. Clear the delta whatever this returns. */
ph_status ph_read_whole_delta(ph_cursor in, const ph_limits *limits, ph_whole_delta *out,
                              ph_error *err);

/* The widest limits, for what this daemon wrote; and the same with those. */
extern const ph_limits ph_own_limits;
ph_status ph_read_own_delta(ph_cursor in, ph_whole_delta *out);

void ph_whole_delta_clear(ph_whole_delta *delta);

/* Adds one that was read to a profile of its kind. False when out of memory. */
bool ph_merge_whole_delta(ph_profile *into, const ph_whole_delta *delta);

/* NULL for a good name of a profile, build or workload; or else what was expected. */
const char *ph_check_label(const char *label);

#endif
