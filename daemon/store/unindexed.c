#include "daemon/store/unindexed.h"

#include "daemon/store/sql.h"

/* Giving so many their rows takes about 30 ms. */
enum { BATCH_ENTRIES = 8192 };

#define SELECT_BATCHES                                                                             \
    "SELECT id, dictionary, has_contexts, first, entries, sound FROM checked_unindexed"

static void write_batch(unindexed_writer *self)
{
    if (self->count)
        db_run(self->db,
               "INSERT INTO unindexed (dictionary, has_contexts, first, count, entries)"
               " VALUES (?, ?, ?, ?, ?)",
               self->dictionary, (int64_t)self->has_contexts, self->first, self->count,
               &self->entries);
    self->count = 0;
    self->entries.size = 0;
}

void unindexed_add(unindexed_writer *self, const dictionary_entry *entry)
{
    if (self->count == BATCH_ENTRIES || self->has_contexts != entry->is_context)
        write_batch(self);
    if (!self->count++) {
        self->has_contexts = entry->is_context;
        self->first = entry->id;
    }
    if (entry->is_context) {
        ph_put_varint(&self->entries, entry->parent == PH_NONE ? 0 : (uint64_t)entry->parent + 1);
        ph_put_varint(&self->entries, entry->site);
        ph_put_varint(&self->entries, entry->function);
    } else {
        ph_put_u64(&self->entries, entry->guid);
        ph_put_bytes(&self->entries, entry->text ? entry->text : "", entry->length + 1);
    }
}

void unindexed_finish(unindexed_writer *self)
{
    write_batch(self);
    ph_buffer_clear(&self->entries);
}

bool unindexed_exist(database *db, int64_t dictionary)
{
    return db_number(db, "SELECT EXISTS (SELECT 1 FROM unindexed WHERE dictionary = ?)",
                     dictionary);
}

static void read_entry(ph_cursor *in, dictionary_entry *entry)
{
    if (entry->is_context) {
        entry->parent = (uint32_t)(ph_get_varint(in) - 1);
        entry->site = ph_get_varint(in);
        entry->function = (uint32_t)ph_get_varint(in);
        return;
    }
    entry->guid = ph_get_u64(in);
    entry->text = ph_get_string(in, &entry->length);
    if (!entry->text || !entry->length)
        entry->text = NULL;
}

/* For a row of SELECT_BATCHES. */
static void visit_batch(database *db, const db_rows *row, uint32_t from, entry_visitor visit,
                        void *closure)
{
    if (!db_skip_unless_sound(db, column_integer(row, 5), "a batch of names or contexts"))
        return;
    int64_t dictionary = column_integer(row, 1);
    dictionary_entry entry = {column_integer(row, 2), .id = (uint32_t)column_count(row, 3)};
    for (ph_cursor in = column_bytes(row, 4); ph_cursor_left(&in) && db_ok(db); entry.id++) {
        read_entry(&in, &entry);
        if (in.fault)
            db_check_decoded(db, PH_EFORMAT, "a batch of names or contexts");
        else if (entry.id >= from)
            visit(closure, dictionary, &entry);
    }
}

void unindexed_visit(database *db, int64_t dictionary, bool contexts, uint32_t from,
                     entry_visitor visit, void *closure)
{
    SCOPED db_rows *row =
        db_query(db,
                 SELECT_BATCHES
                 " WHERE dictionary = ? AND has_contexts = ? AND first + count > ? ORDER BY id",
                 dictionary, (int64_t)contexts, from);
    while (db_next(row))
        visit_batch(db, row, from, visit, closure);
}

bool unindexed_take(database *db, entry_visitor visit, void *closure)
{
    SCOPED db_rows *row = db_query(db, SELECT_BATCHES " WHERE sound ORDER BY id LIMIT 1");
    if (!db_next(row))
        return false;
    int64_t id = column_integer(row, 0);
    visit_batch(db, row, 0, visit, closure);
    db_rewind(row);
    db_run(db, "DELETE FROM unindexed WHERE id = ?", id);
    return true;
}
