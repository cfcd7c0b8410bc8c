/* name_order.h: sorting names into the order of ph_name_compare(). */
#ifndef PH_MODEL_NAME_ORDER_H
#define PH_MODEL_NAME_ORDER_H

#include "model/names.h"

/* False when out of memory. */
bool ph_names_sort(const ph_names *names, uint32_t *ids, size_t count);

#endif
