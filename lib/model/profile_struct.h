/* profile_struct.h: the fields of a ph_profile, apart from profile.h so that node.c can use them.
 */
#ifndef PH_MODEL_PROFILE_STRUCT_H
#define PH_MODEL_PROFILE_STRUCT_H

#include "base/count.h"
#include "model/contexts.h"
#include "model/names.h"

/* An entry array that its node outgrew. */
typedef struct ph_spare {
    struct ph_spare *next;
    size_t capacity;
} ph_spare;

/* A direct call that has no samples of its own, counted from its block in a control-flow graph. */
typedef struct {
    const struct ph_node *caller;
    ph_location location;
    uint64_t count;
    uint32_t callee;
} ph_estimated_call;

typedef PH_ARRAY(ph_estimated_call) ph_estimated_calls;

/* Is told before samples are merged into the records of some contexts. A record may not exist yet,
 * and a context may come again. */
typedef struct {
    void (*before_merge)(void *closure, const uint32_t *contexts, size_t count);
    void *closure;
} ph_record_watcher;

/* Names and contexts may include some that no record uses. With PH_CONTEXTS there are no
 * inlinees; without it no context has a parent. A profile without records has no kind. */
struct ph_profile {
    ph_names names;
    ph_contexts contexts;
    ph_names symbols; /* the symbol list */
    unsigned flags;
    bool saturated;
    bool has_variants;
    bool hit_max_variants; /* which is why a new variant was refused */
    unsigned sharers;      /* not 0 while other threads add to the same lists of instances */
    size_t records;
    size_t max_variants;                /* of one instance; 0 is no limit */
    ph_estimated_calls estimated_calls; /* borrowed, and only in a shallow copy for analyses */
    ph_record_watcher watcher;          /* zeroed if there is none */
    ph_arena arena;
    ph_spare *spares[32]; /* by log2 of their capacity */
};

/* For code that merges into a profile that may be watched. Only one thread may call it. */
static inline void ph_profile_announce_merge(const ph_profile *profile, const uint32_t *contexts,
                                             size_t count)
{
    if (profile->watcher.before_merge)
        profile->watcher.before_merge(profile->watcher.closure, contexts, count);
}

static inline void ph_profile_accumulate(ph_profile *profile, uint64_t *sum, uint64_t count)
{
    *sum = ph_count_add(*sum, count);
    if (*sum == UINT64_MAX)
        profile->saturated = true;
}

#endif
