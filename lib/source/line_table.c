#include "source/line_table.h"

#include <stdlib.h>

static uint32_t last_copy(const ph_line_table *table, uint32_t hash)
{
    return ph_index_next(&table->by_hash, &(ph_index_search){.hash = hash});
}

static bool link_copies(ph_line_table *table)
{
    for (uint32_t i = table->count; i-- > 0;) {
        uint32_t last = last_copy(table, table->hashes[i]);
        if (last == PH_NONE && !ph_index_add(&table->by_hash, table->hashes[i], i))
            return false;
        table->next[i] = last == PH_NONE ? PH_NONE : table->first[last];
        table->copies[i] = last == PH_NONE ? 1 : table->copies[table->next[i]] + 1;
        table->first[last == PH_NONE ? i : last] = i;
    }
    return true;
}

bool ph_line_table_init(ph_line_table *table, const ph_id_list *fingerprints)
{
    size_t capacity = fingerprints->count + 1;
    *table = (ph_line_table){.hashes = calloc(capacity, sizeof(uint32_t)),
                             .numbers = calloc(capacity, sizeof(uint32_t)),
                             .next = calloc(capacity, sizeof(uint32_t)),
                             .copies = calloc(capacity, sizeof(uint32_t)),
                             .first = calloc(capacity, sizeof(uint32_t))};
    if (!table->hashes || !table->numbers || !table->next || !table->copies || !table->first)
        return false;
    for (uint32_t i = 0; i < fingerprints->count; i++) {
        if (fingerprints->items[i] != PH_BLANK_LINE) {
            table->hashes[table->count] = fingerprints->items[i];
            table->numbers[table->count++] = i + 1;
        }
    }
    return link_copies(table);
}

void ph_line_table_clear(ph_line_table *table)
{
    free(table->hashes);
    free(table->numbers);
    free(table->next);
    free(table->copies);
    free(table->first);
    ph_index_clear(&table->by_hash);
    *table = (ph_line_table){0};
}

uint32_t ph_line_table_find(const ph_line_table *table, uint32_t hash)
{
    uint32_t last = last_copy(table, hash);
    return last == PH_NONE ? PH_NONE : table->first[last];
}

uint32_t ph_line_table_copies(const ph_line_table *table, uint32_t hash)
{
    uint32_t first = ph_line_table_find(table, hash);
    return first == PH_NONE ? 0 : table->copies[first];
}

uint32_t ph_first_at_least(const uint32_t *values, uint32_t count, uint32_t value)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t ph_line_table_at(const ph_line_table *table, uint32_t number)
{
    return ph_first_at_least(table->numbers, table->count, number);
}
