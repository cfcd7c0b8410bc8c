/* name_list.h: some names of profiles, builds or workloads. The list does not own them. */
#ifndef PROFHUBD_CACHE_NAME_LIST_H
#define PROFHUBD_CACHE_NAME_LIST_H

#include "base/array.h"

typedef PH_ARRAY(const char *) name_list;

/* Also removes repeats. */
void name_list_sort(name_list *self);

bool name_list_has(const name_list *sorted, const char *name);

/* For a message: "a, b, c", sorted, and cut short if there are many. Returns a string to free(),
 * and leaves the list zeroed. */
char *name_list_take_text(name_list *self);

#endif
