/* name_index.h: what lookups need to know of a merged profile's names, so that none scans them.
 *
 * Each part is made when it is first needed. All readers of the profile may share one index. */
#ifndef PROFHUBD_QUERY_NAME_INDEX_H
#define PROFHUBD_QUERY_NAME_INDEX_H

#include "model/merge.h"
#include "query/subject.h"

#include <uv.h>

/* How much of a demangled name someone has left out. */
typedef enum { FIT_WHOLE, FIT_WITHOUT_PARAMETERS, FIT_WITHOUT_NAMESPACE, FIT_NONE } name_fit;

typedef struct {
    uint32_t hash;
    uint32_t name;
} spelling_key;

typedef struct {
    uv_mutex_t lock;
    ph_usage usage;                   /* zeroed until it is needed */
    PH_ARRAY(spelling_key) spellings; /* sorted */
    size_t indexed_names;
    size_t respelled; /* the profile's count when they were indexed */
    _Atomic size_t spelling_bytes;
} name_index;

void name_index_init(name_index *self);
void name_index_destroy(name_index *self);

/* Call when the profile has gained samples, while it has no readers. */
void name_index_outdate(name_index *self);

/* Lasts until name_index_outdate(). */
const ph_usage *name_index_usage(name_index *self, const ph_profile *profile);

/* Fills `out` with the functions in use that `demangled` fits best, and no worse than `loosest`.
 * Returns how well they fit. A part or copy of a function, such as f.cold.1, never fits the
 * function's own name. */
name_fit name_index_find(name_index *self, const ph_profile *profile, const char *demangled,
                         name_fit loosest, ph_id_list *out);

#endif
