#include "base/radix_sort.h"

#include <stdlib.h>
#include <string.h>

static void sort_by_byte(ph_keyed_id *to, const ph_keyed_id *from, size_t count, unsigned shift)
{
    size_t starts[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(uint8_t)(from[i].key >> shift) + 1]++;
    for (size_t byte = 1; byte <= UINT8_MAX; byte++)
        starts[byte] += starts[byte - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(uint8_t)(from[i].key >> shift)]++] = from[i];
}

bool ph_radix_sort(ph_keyed_id *items, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= items[i].key ^ items[0].key;
    if (!differing)
        return true;
    ph_keyed_id *spare = reallocarray(NULL, count, sizeof *spare);
    if (!spare)
        return false;
    ph_keyed_id *from = items;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(differing >> shift))
            continue;
        ph_keyed_id *to = from == items ? spare : items;
        sort_by_byte(to, from, count, shift);
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
    return true;
}
