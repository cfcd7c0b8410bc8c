#include "daemon/store/sparse_ids.h"

#include "common/memory.h"
#include "daemon/store/sql.h"

#include <stdlib.h>
#include <sys/mman.h>

/* calloc() might write all of it. */
static ph_id_list map_zeroes(size_t count)
{
    void *pages = mmap(NULL, (count + 1) * sizeof(uint32_t), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return (ph_id_list){0};
    madvise(pages, (count + 1) * sizeof(uint32_t), MADV_NOHUGEPAGE);
    return (ph_id_list){pages, count, count + 1};
}

static void unmap(const ph_id_list *list)
{
    if (list->items)
        munmap(list->items, list->capacity * sizeof(uint32_t));
}

sparse_ids sparse_ids_open(dictionary_info info, ph_profile *profile)
{
    ph_id_map map = {map_zeroes(info.names), map_zeroes(info.contexts)};
    return (sparse_ids){info, profile, map, .has_failed = !map.names.items || !map.contexts.items};
}

void sparse_ids_close(sparse_ids *self)
{
    unmap(&self->map.names);
    unmap(&self->map.contexts);
}

static uint32_t remember(sparse_ids *self, ph_id_list *map, uint32_t stored, uint32_t id)
{
    if (id == PH_NONE)
        self->has_failed = true;
    else
        map->items[stored] = id;
    return id;
}

uint32_t sparse_name(sparse_ids *self, database *db, uint32_t stored)
{
    uint32_t id = ph_id_in(&self->map.names, stored);
    if (id)
        return remember(self, &self->map.names, stored, id);
    self->searches++;
    SCOPED db_rows *row = db_query(
        db, "SELECT guid, text FROM checked_names WHERE dictionary = ? AND id = ? AND sound",
        self->info.id, stored);
    if (!db_next(row))
        return remember(self, &self->map.names, stored, PH_NONE);
    ph_cursor text = column_bytes(row, 1);
    size_t length = ph_cursor_left(&text);
    return remember(self, &self->map.names, stored,
                    ph_names_intern_guid(&self->profile->names, column_count(row, 0),
                                         length ? (const char *)text.at : NULL, length));
}

typedef struct {
    uint32_t stored;
    uint32_t name;
    ph_location site;
} frame;

uint32_t sparse_context(sparse_ids *self, database *db, uint32_t stored)
{
    PH_ARRAY(frame) unread = {0};
    uint32_t id = PH_NONE;
    while (stored != PH_NONE && !self->has_failed &&
           !(id = ph_id_in(&self->map.contexts, stored))) {
        self->searches++;
        SCOPED db_rows *row =
            db_query(db,
                     "SELECT ifnull(parent, -1), site, function FROM checked_contexts"
                     " WHERE dictionary = ? AND id = ? AND sound AND ifnull(parent, -1) < id",
                     self->info.id, stored);
        self->has_failed = !db_next(row);
        if (self->has_failed)
            break;
        must(PH_PUSH(&unread, (frame){stored, sparse_name(self, db, (uint32_t)column_count(row, 2)),
                                      column_count(row, 1)}));
        stored = (uint32_t)column_count(row, 0);
    }
    self->has_failed |= stored != PH_NONE && id == PH_NONE;
    id = stored == PH_NONE ? PH_NONE : id;
    while (unread.count && !self->has_failed) {
        frame next = unread.items[--unread.count];
        id = remember(self, &self->map.contexts, next.stored,
                      ph_contexts_intern(&self->profile->contexts, id, next.site, next.name));
    }
    free(unread.items);
    return self->has_failed ? PH_NONE : id;
}

static void append_ids(sparse_ids *self, db_rows *query, size_t most, number_list *out)
{
    SCOPED db_rows *row = query;
    self->searches++;
    while (out->count < most && db_next(row))
        must(PH_PUSH(out, column_count(row, 0)));
}

void sparse_find_names(sparse_ids *self, database *db, uint64_t guid, number_list *out)
{
    for (uint32_t part = 0; part <= self->info.names >> INDEX_PART_BITS; part++)
        append_ids(self,
                   db_query(db,
                            "SELECT id FROM names INDEXED BY names_by_guid"
                            " WHERE dictionary = ? AND guid = ? AND " INDEX_PART " = ?",
                            self->info.id, guid, part),
                   SIZE_MAX, out);
}

void sparse_find_contexts(sparse_ids *self, database *db, uint32_t function, size_t most,
                          number_list *out)
{
    for (uint32_t part = 0; part <= self->info.contexts >> INDEX_PART_BITS; part++)
        append_ids(self,
                   db_query(db,
                            "SELECT id FROM contexts INDEXED BY contexts_by_function"
                            " WHERE dictionary = ? AND function = ? AND " INDEX_PART " = ?",
                            self->info.id, function, part),
                   most, out);
}
