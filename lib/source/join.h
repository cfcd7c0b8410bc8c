/* join.h: taking source maps apart and putting them together. */
#ifndef PH_SOURCE_JOIN_H
#define PH_SOURCE_JOIN_H

#include "model/names.h"
#include "source/map.h"

/* Adds the `wanted` functions of `from`, or with NULL all of them, and their files. Where the two
 * maps have different versions of a file, that of `into` stays, and a function whose lines differ
 * becomes ambiguous. False when out of memory. */
bool ph_source_map_join(ph_source_map *into, const ph_source_map *from, const ph_names *wanted);

/* Visits a map for each file that has functions, and one for the functions without a file. False
 * when out of memory, or once `visit` has returned false. */
bool ph_source_map_split(const ph_source_map *map,
                         bool (*visit)(void *closure, const ph_source_map *part), void *closure);

#endif
