/* count_index.h: what the summary, the hot list and the ranking of calls need to know of a
 * profile's counts. After a merge, only the records that it changed are read again.
 *
 * An index belongs to one profile, into which it points. Threads may share it between merges. */
#ifndef PH_QUERY_COUNT_INDEX_H
#define PH_QUERY_COUNT_INDEX_H

#include "model/profile.h"

#include <profhub/query.h>

typedef struct ph_count_index ph_count_index;

/* Reads the whole profile. NULL when out of memory. */
ph_count_index *ph_count_index_new(const ph_profile *profile);

/* Accepts NULL. */
void ph_count_index_free(ph_count_index *self);

/* Merges go between these two. After a failed merge, call neither again, and free both the
 * profile and the index. If the second returns false, the index may only be freed: memory has run
 * out, or the profile has changed its kind or outgrown the index. */
void ph_count_index_watch(ph_count_index *self, ph_profile *profile);
bool ph_count_index_update(ph_count_index *self, ph_profile *profile);

/* How many records the updates have read so far. */
uint64_t ph_count_index_updated_records(const ph_count_index *self);

size_t ph_count_index_bytes(const ph_count_index *self);

/* These give what ph_summary_compute() and ph_profile_left_out() do. */
ph_summary ph_count_index_summary(const ph_count_index *self);
uint64_t ph_count_index_left_out(const ph_count_index *self);

typedef struct {
    const ph_node *record;
    uint64_t total;
    uint64_t max_count;  /* ph_max_count_inside() */
    uint64_t call_bound; /* ph_record_call_bound() */
} ph_record_row;

typedef PH_ARRAY(ph_record_row) ph_record_rows;

/* One for each record, in no set order. NULL for NULL. */
const ph_record_rows *ph_count_index_rows(const ph_count_index *self);

/* The same as the public functions. `index` may be NULL. */
ph_status ph_candidates_rank_indexed(const ph_profile *profile, const ph_count_index *index,
                                     const char *caller, size_t top, ph_call_list *out,
                                     ph_error *err);
ph_status ph_hot_list_compute_indexed(const ph_profile *profile, const ph_count_index *index,
                                      uint64_t hot_threshold, size_t top, ph_hot_list *out,
                                      ph_error *err);

#endif
