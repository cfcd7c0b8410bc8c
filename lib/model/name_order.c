/* name_order.c: mangled names share long starts, and each comparison of two would miss the cache.
 * So they are sorted by their first eight bytes, those that tie by the next eight, and so on. */
#include "model/name_order.h"

#include "base/radix_sort.h"

#include <endian.h>
#include <stdlib.h>

enum { WORD = sizeof(uint64_t), FEW_NAMES = 32, MAX_OFFSET = 32 * WORD };

static int compare_names(const void *a, const void *b, void *names)
{
    const ph_name *items = names;
    return ph_name_compare(&items[((const ph_keyed_id *)a)->id],
                           &items[((const ph_keyed_id *)b)->id]);
}

static uint64_t word_at(const ph_name *name, size_t offset)
{
    uint64_t word = 0;
    if (offset + WORD <= name->length)
        memcpy(&word, name->text + offset, WORD);
    else if (offset < name->length)
        memcpy(&word, name->text + offset, name->length - offset);
    return be64toh(word);
}

/* The spellings agree before `offset`. */
static bool sort_spelled(const ph_name *names, ph_keyed_id *items, size_t count, size_t offset)
{
    if (count <= FEW_NAMES || offset == MAX_OFFSET) {
        ph_sort(items, count, sizeof *items, compare_names, names);
        return true;
    }
    for (size_t i = 0; i < count; i++)
        items[i].key = word_at(&names[items[i].id], offset);
    bool sorted = ph_radix_sort(items, count);
    for (size_t first = 0, end = 0; sorted && first < count; first = end) {
        while (end < count && items[end].key == items[first].key)
            end++;
        sorted = sort_spelled(names, items + first, end - first, offset + WORD);
    }
    return sorted;
}

bool ph_names_sort(const ph_names *names, uint32_t *ids, size_t count)
{
    ph_keyed_id *items = calloc(count + 1, sizeof *items);
    if (!items)
        return false;
    size_t hashed = 0;
    for (size_t i = 0, spelled = count; i < count; i++) {
        const ph_name *name = &names->items[ids[i]];
        items[name->text ? --spelled : hashed++] = (ph_keyed_id){name->guid, ids[i]};
    }
    bool sorted = ph_radix_sort(items, hashed) &&
                  sort_spelled(names->items, items + hashed, count - hashed, 0);
    for (size_t i = 0; i < count; i++)
        ids[i] = items[i].id;
    free(items);
    return sorted;
}
