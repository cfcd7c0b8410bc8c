#include "tools/profhub-ir/reader.h"

#include "base/error.h"

#include <stdlib.h>

uint32_t ph_ir_set_find(const ph_ir_set *set, const void *item)
{
    ph_index_search probe = {.hash = ph_hash_pair((uintptr_t)item, 0)};
    uint32_t id;
    while ((id = ph_index_next(&set->index, &probe)) != PH_NONE && set->items.items[id] != item)
        continue;
    return id;
}

uint32_t ph_ir_set_add(ph_ir_set *set, const void *item)
{
    uint32_t id = (uint32_t)set->items.count;
    PH_APPEND(&set->items, item);
    must(ph_index_add(&set->index, ph_hash_pair((uintptr_t)item, 0), id));
    return id;
}

void ph_ir_set_clear(ph_ir_set *set)
{
    free((void *)set->items.items);
    ph_index_clear(&set->index);
    *set = (ph_ir_set){0};
}

const char *ph_ir_keep(ph_ir_reader *reader, const char *text, size_t length)
{
    /* A name that starts with this byte is to be taken as it is, without the byte. */
    size_t start = length && *text == '\1';
    char *copy = must_have((char *)ph_cfg_keep(&reader->cfg, text + start, length - start));
    if (!ph_text_is_printable(copy, length - start)) {
        for (size_t i = 0; i < length - start; i++)
            copy[i] = (char)(copy[i] >= ' ' && copy[i] <= '~' ? copy[i] : '?');
    }
    return copy;
}
