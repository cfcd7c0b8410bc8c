/* histogram.h: how often each line count occurs, from which a profile's summary comes. */
#ifndef PH_QUERY_HISTOGRAM_H
#define PH_QUERY_HISTOGRAM_H

#include "model/profile.h"

#include <profhub/query.h>

typedef struct {
    uint64_t count;
    uint64_t occurrences;
} ph_count_group;

typedef PH_ARRAY(ph_count_group) ph_count_groups;
typedef PH_ARRAY(uint64_t) ph_count_list;

/* Nearly all counts are small, and those need no sorting. */
typedef struct {
    uint64_t *small;       /* the occurrences of each count below the limit */
    uint64_t small_limit;  /* a power of two */
    ph_count_groups large; /* in rising order */
    ph_count_list added;   /* large counts that wait for ph_histogram_settle() */
    ph_count_list removed;
    bool failed;
} ph_histogram;

/* The small_limit that suits a profile of this size. */
uint64_t ph_histogram_limit_for(const ph_profile *profile);

/* False when out of memory. Clear the histogram either way. */
bool ph_histogram_start(ph_histogram *self, const ph_profile *profile);
void ph_histogram_clear(ph_histogram *self);

/* The lines of a node and of its inlinees. Remove only what was added, and before it changes. */
void ph_histogram_add(ph_histogram *self, const ph_node *node);
void ph_histogram_remove(ph_histogram *self, const ph_node *node);

/* False if memory has run out since the start. Then the histogram may only be cleared. */
bool ph_histogram_settle(ph_histogram *self);

/* Of a settled histogram. Sets all fields but `functions` and `max_function_count`, which are 0. */
ph_summary ph_histogram_summary(const ph_histogram *self);

size_t ph_histogram_bytes(const ph_histogram *self);

#endif
