#include "base/array.h"

#include <stdlib.h>

void *ph_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity < 16 ? 32 : *capacity * 2;
    if (grown < wanted)
        grown = wanted;
    void *moved = reallocarray(items, grown, item_size);
    if (!moved)
        return items;
    *capacity = grown;
    return moved;
}

void ph_sort(void *items, size_t count, size_t item_size,
             int (*compare)(const void *, const void *, void *), const void *closure)
{
    if (count > 1)
        qsort_r(items, count, item_size, compare, (void *)closure);
}
