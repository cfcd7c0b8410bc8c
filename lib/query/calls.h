/* calls.h: the calls in a profile, one for each (caller instance, location, callee). */
#ifndef PH_QUERY_CALLS_H
#define PH_QUERY_CALLS_H

#include "query/subject.h"

#include <profhub/query.h>

typedef struct {
    ph_path caller;
    ph_location location;
    const ph_node *instance; /* the inlinee or child context there, or NULL */
    uint64_t head_estimate;
    uint64_t target_count;
    uint64_t count;
    uint32_t callee;
    bool estimated;
} ph_edge;

/* Returns false to stop the walk. */
typedef bool (*ph_edge_visitor)(void *closure, const ph_edge *edge);

/* Visits the calls from `caller`, or all if that is NULL, in no set order. Those with a count
 * below *min_count are passed over; the visitor may raise it. False if the visitor stopped. */
bool ph_edges_visit(const ph_profile *profile, const ph_subject *caller, const uint64_t *min_count,
                    ph_edge_visitor visit, void *closure);

/* Each call but the estimated ones belongs to one record: the one that has the call in its lines or
 * inlinees. A call to a child context belongs to the child, unless the caller's count is larger.
 * This visits the calls that belong to a record, as ph_edges_visit() does. */
bool ph_record_edges_visit(const ph_profile *profile, const ph_node *record,
                           const uint64_t *min_count, ph_edge_visitor visit, void *closure);

bool ph_estimated_edges_visit(const ph_profile *profile, const uint64_t *min_count,
                              ph_edge_visitor visit, void *closure);

/* No call that belongs to the record has a larger count. It depends on no other record. */
uint64_t ph_record_call_bound(const ph_profile *profile, const ph_node *record);

/* The body lines of the callee's instance there, else of its own record, else 0. */
uint64_t ph_edge_size(const ph_profile *profile, const ph_edge *edge);

/* Whether the profiled binary had inlined the call. */
bool ph_edge_was_inlined(const ph_edge *edge);

#endif
