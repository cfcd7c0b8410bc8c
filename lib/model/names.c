#include "model/names.h"

#include "base/count.h"
#include "base/digest.h"

#include <stdlib.h>

uint64_t ph_guid_of(const char *text, size_t length)
{
    uint8_t digest[MD5_DIGEST_SIZE];
    ph_md5_of(text, length, digest);
    ph_cursor first_half = ph_cursor_over(digest, sizeof digest);
    return ph_get_u64(&first_half);
}

PH_INLINE uint32_t search_text(const ph_names *names, const ph_name *key, ph_index_search *search)
{
    uint32_t id;
    while ((id = ph_index_next(&names->by_text, search)) != PH_NONE) {
        const ph_name *name = &names->items[id];
        if (name->length == key->length && memcmp(name->text, key->text, key->length) == 0)
            break;
    }
    return id;
}

uint32_t ph_names_find_guid(const ph_names *names, uint64_t guid)
{
    ph_index_search search = {.hash = ph_hash_pair(guid, 0)};
    uint32_t id;
    do
        id = ph_index_next(&names->by_guid, &search);
    while (id != PH_NONE && names->items[id].guid != guid);
    return id;
}

PH_INLINE bool spell(ph_names *names, uint32_t id, const ph_name *key, ph_index_search search)
{
    const char *text = key->text;
    if (!ph_names_borrow(names, text)) {
        char *copy = ph_arena_alloc(&names->spellings, (size_t)key->length + 1);
        if (!copy)
            return false;
        copy[key->length] = '\0';
        text = memcpy(copy, text, key->length);
    }
    ph_name *name = &names->items[id];
    name->text = text;
    name->length = key->length;
    name->hash = key->hash;
    return names->skip_lookups || ph_index_add_missing(&names->by_text, search, id);
}

PH_INLINE uint32_t append(ph_names *names, const ph_name *key, ph_index_search search)
{
    uint32_t id = (uint32_t)names->count;
    bool added = PH_PUSH(names, (ph_name){.guid = key->guid});
    return added && (!key->text || spell(names, id, key, search)) ? id : PH_NONE;
}

/* Unlike ph_name_compare(), this needs no NUL. */
static bool is_smaller(const ph_name *a, const ph_name *b)
{
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order < 0 : a->length < b->length;
}

static uint32_t intern_by_guid(ph_names *names, const ph_name *key)
{
    const ph_index_search not_begun = {.hash = key->hash};
    uint32_t id = ph_names_find_guid(names, key->guid);
    if (id == PH_NONE) {
        id = append(names, key, not_begun);
        bool added = id != PH_NONE && ph_index_add(&names->by_guid, ph_hash_pair(key->guid, 0), id);
        return added ? id : PH_NONE;
    }
    /* Should two spellings collide, the smaller wins, whichever came first. */
    const ph_name *known = &names->items[id];
    if (!key->text || (known->text && !is_smaller(key, known)))
        return id;
    if (names->old_spellings && !PH_PUSH(names->old_spellings, *known))
        return PH_NONE;
    names->respelled++;
    return spell(names, id, key, not_begun) ? id : PH_NONE;
}

static uint32_t intern_by_hashing(ph_names *names, const char *text, uint32_t length, uint32_t hash)
{
    const ph_name key = {text, length, hash, .guid = ph_guid_of(text, length)};
    return intern_by_guid(names, &key);
}

PH_INLINE uint32_t intern_by_text(ph_names *names, const ph_name *key, bool has_guid)
{
    ph_index_search search = {.hash = key->hash};
    uint32_t id = search_text(names, key, &search);
    if (id != PH_NONE)
        return id;
    if (names->skip_guids)
        return append(names, key, search);
    return has_guid ? intern_by_guid(names, key)
                    : intern_by_hashing(names, key->text, key->length, key->hash);
}

uint32_t ph_names_intern(ph_names *names, const char *text, size_t length)
{
    const ph_name key = {text, .length = (uint32_t)length, .hash = ph_hash_bytes(text, length)};
    return intern_by_text(names, &key, false);
}

uint32_t ph_names_intern_guid(ph_names *names, uint64_t guid, const char *text, size_t length)
{
    const ph_name key = {text, .guid = guid, .length = (uint32_t)length,
                         .hash = text ? ph_hash_bytes(text, length) : 0};
    return intern_by_guid(names, &key);
}

/* A lookup is three cache misses in a row: slot, name, spelling. So each is started some lookups
 * ahead of the next. */
PH_INLINE void prefetch_lookups(const ph_names *names, const ph_name *upcoming, size_t count)
{
    enum { LEAD = 6 };
    if (count <= 3 * LEAD || !names->by_text.count)
        return;
    __builtin_prefetch(ph_index_home(&names->by_text, upcoming[3 * LEAD].hash));
    uint32_t id = ph_index_home(&names->by_text, upcoming[2 * LEAD].hash)->id;
    if (id != PH_NONE)
        __builtin_prefetch(&names->items[id]);
    id = ph_index_home(&names->by_text, upcoming[LEAD].hash)->id;
    if (id != PH_NONE) {
        __builtin_prefetch(names->items[id].text);
        __builtin_prefetch(names->items[id].text + names->items[id].length / 2);
        __builtin_prefetch(names->items[id].text + names->items[id].length);
    }
    __builtin_prefetch(upcoming[2 * LEAD].text);
}

static uint32_t import_name(ph_names *names, const ph_names *from, const ph_name *name)
{
    return name->text ? intern_by_text(names, name, !from->skip_guids)
                      : intern_by_guid(names, name);
}

size_t ph_names_find_all(const ph_names *names, const ph_names *from, uint32_t *ids)
{
    size_t missing = 0;
    for (size_t i = 0; i < from->count; i++) {
        const ph_name *name = &from->items[i];
        prefetch_lookups(names, name, from->count - i);
        ids[i] = name->text ? search_text(names, name, &(ph_index_search){.hash = name->hash})
                            : ph_names_find_guid(names, name->guid);
        missing += ids[i] == PH_NONE;
    }
    return missing;
}

bool ph_names_import_missing(ph_names *names, const ph_names *from, uint32_t *ids)
{
    for (size_t i = 0; i < from->count; i++) {
        if (ids[i] != PH_NONE)
            continue;
        ids[i] = import_name(names, from, &from->items[i]);
        if (ids[i] == PH_NONE)
            return false;
    }
    return true;
}

bool ph_names_import(ph_names *names, const ph_names *from, uint32_t *ids)
{
    for (size_t i = 0; i < from->count; i++) {
        const ph_name *name = &from->items[i];
        prefetch_lookups(names, name, from->count - i);
        uint32_t id = import_name(names, from, name);
        if (id == PH_NONE)
            return false;
        if (ids)
            ids[i] = id;
    }
    return true;
}

bool ph_names_reserve(ph_names *names, size_t count)
{
    return PH_RESERVE(names, count) &&
           (names->skip_lookups || ph_index_reserve(&names->by_text, count));
}

size_t ph_names_bytes(const ph_names *names)
{
    return names->capacity * sizeof(ph_name) + ph_index_bytes(&names->by_text) +
           ph_index_bytes(&names->by_guid) + names->spellings.bytes;
}

void ph_names_clear(ph_names *names)
{
    free(names->items);
    ph_index_clear(&names->by_text);
    ph_index_clear(&names->by_guid);
    ph_arena_clear(&names->spellings);
    *names = (ph_names){0};
}

int ph_name_compare(const ph_name *a, const ph_name *b)
{
    if (a->text && b->text)
        return strcmp(a->text, b->text);
    if (a->text || b->text)
        return a->text ? 1 : -1;
    return ph_compare(a->guid, b->guid);
}

void ph_put_name(ph_buffer *out, const ph_name *name)
{
    if (name->text)
        ph_put_bytes(out, name->text, name->length);
    else
        ph_put_decimal(out, name->guid);
}

char *ph_name_text(const ph_name *name)
{
    ph_buffer text = {0};
    ph_put_name(&text, name);
    return ph_buffer_take_string(&text);
}
