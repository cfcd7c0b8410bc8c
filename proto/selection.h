/* selection.h: which series and windows of a profile a query merges, as its parameters say. */
#ifndef PH_PROTO_SELECTION_H
#define PH_PROTO_SELECTION_H

#include "base/array.h"
#include "base/bytes.h"
#include "base/count.h"
#include "selection/method.h"

typedef struct {
    const char *name; /* not NUL-terminated */
    size_t length;
    ph_weight weight;
    const char *as_given;
} ph_workload;

/* Points into the values that it was given. */
typedef struct {
    const char *profile;
    PH_ARRAY(const char *) builds; /* none: the default build, unless all_builds */
    bool all_builds;
    PH_ARRAY(ph_workload) workloads; /* none: all */
    ph_method_set methods;           /* none: the best that has enough data */
    int64_t since;                   /* both on the hour */
    int64_t until;
    uint64_t half_life; /* milliseconds, or 0 */
    bool failed;        /* out of memory */
} ph_selection;

ph_selection ph_selection_of(const char *profile);
void ph_selection_clear(ph_selection *selection);

/* Takes a parameter, and ignores one that is not about the selection. Returns NULL, or else what
 * the value should have been. */
const char *ph_selection_set(ph_selection *selection, const char *name, const char *value,
                             int64_t now);

/* The entry for a workload's name, or NULL. */
const ph_workload *ph_selection_workload(const ph_selection *selection, const char *name);

/* Appends bytes that are equal only for equal selections. */
void ph_put_selection_key(ph_buffer *out, const ph_selection *selection);

#endif
