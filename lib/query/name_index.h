/* name_index.h: what a ph_name_index tells the lookup. Any thread may call these functions. */
#ifndef PH_QUERY_NAME_INDEX_H
#define PH_QUERY_NAME_INDEX_H

#include "model/merge.h"
#include "query/subject.h"

#include <profhub/query.h>

/* How much of a demangled name someone has left out, from nothing to too much. */
typedef enum {
    PH_FIT_WHOLE,
    PH_FIT_WITHOUT_PARAMETERS,
    PH_FIT_WITHOUT_NAMESPACE,
    PH_FIT_NONE
} ph_name_fit;

/* Whether a spelled name is that of a part or copy of a function, such as f.cold.1. */
bool ph_name_is_clone(const ph_name *name);

/* Lasts until the profile changes. NULL when out of memory. */
const ph_usage *ph_name_index_usage(ph_name_index *index, const ph_profile *profile);

/* Fills an empty list with the functions in use that `demangled` fits best, and no worse than *fit,
 * and sets *fit to how well they fit. A part or copy of a function, such as f.cold.1, never fits
 * the function's own name. False when out of memory. */
bool ph_name_index_find(ph_name_index *index, const ph_profile *profile, const char *demangled,
                        ph_name_fit *fit, ph_id_list *out);

#endif
