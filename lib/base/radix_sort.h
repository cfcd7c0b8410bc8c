/* radix_sort.h: sorting many ids by a number, several times as fast as qsort() does. */
#ifndef PH_BASE_RADIX_SORT_H
#define PH_BASE_RADIX_SORT_H

#include "base/array.h"

#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t id;
} ph_keyed_id;

typedef PH_ARRAY(ph_keyed_id) ph_keyed_ids;

/* Items with equal keys keep their order. False when out of memory. */
bool ph_radix_sort(ph_keyed_id *items, size_t count);

#endif
