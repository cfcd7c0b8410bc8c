#include "daemon/store/upkeep/sweep.h"

#include "daemon/store/load.h"
#include "daemon/store/sql.h"

#include <stdlib.h>

static void mark_context(sweep *self, const dictionary *ids, uint32_t context)
{
    for (; context != PH_NONE; context = ids->profile->contexts.items[context].parent) {
        uint32_t stored = ids->to_stored.contexts.items[context];
        if (stored < self->contexts.count && self->contexts.used[stored])
            return;
        id_marks_set(&self->contexts, stored);
        id_marks_set(&self->names,
                     ids->to_stored.names.items[ids->profile->contexts.items[context].name]);
    }
}

static void mark_callees(sweep *self, const dictionary *ids, const ph_node *first)
{
    for (const ph_node *version = first; version; version = version->next_variant) {
        PH_EACH_ENTRY (entry, version) {
            if (entry->kind != PH_LINE)
                id_marks_set(&self->names, ids->to_stored.names.items[entry->name]);
            if (entry->kind == PH_INLINEE)
                mark_callees(self, ids, entry->inlinee);
        }
    }
}

static id_marks marks_for(const ph_id_list *stored)
{
    return (id_marks){must_have(calloc(stored->count + 1, sizeof(bool))), stored->count,
                      stored->count};
}

static bool start(sweep *self, database *db, dictionary_cache *dictionaries)
{
    SCOPED db_rows *row =
        db_query(db, "SELECT id, unswept_seq FROM builds WHERE unswept_seq LIMIT 1");
    if (!db_next(row))
        return false;
    *self = (sweep){.build = column_integer(row, 0), .unswept_seq = column_count(row, 1)};
    const dictionary *ids = dictionary_of(dictionaries, db, self->build);
    self->names = marks_for(&ids->stored.names);
    self->contexts = marks_for(&ids->stored.contexts);
    /* The highest ids stay, or they would be given out again, which cached selections would miss.
     */
    if (db_ok(db) && self->names.count)
        id_marks_set(&self->names, (uint32_t)self->names.count - 1);
    if (db_ok(db) && self->contexts.count)
        mark_context(self, ids, ids->stored.contexts.items[self->contexts.count - 1]);
    return true;
}

/* False once all are read. */
static bool mark_next_window(sweep *self, database *db, dictionary_cache *dictionaries)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT w.id, w.folded_seq FROM windows w CROSS JOIN series s"
                 " ON s.id = w.series WHERE s.build = ? AND w.id > ? ORDER BY w.id LIMIT 1",
                 self->build, self->last_window);
    if (!db_next(row)) {
        self->last_window = INT64_MAX;
        return false;
    }
    self->last_window = column_integer(row, 0);
    dictionary *ids = dictionary_of(dictionaries, db, self->build);
    load_window(db, self->last_window, column_count(row, 1), ids->profile, &ids->stored);
    for (uint32_t i = 0; db_ok(db) && i < ids->profile->contexts.count; i++) {
        if (ids->profile->contexts.items[i].record)
            mark_context(self, ids, i);
        mark_callees(self, ids, ids->profile->contexts.items[i].record);
    }
    ph_profile_clear_records(ids->profile);
    return true;
}

/* From the top, so that a context goes before its parent. Returns whether any row went. */
static bool delete_unused(sweep *self, database *db, id_marks *marks, const char *sql)
{
    enum { STEP_ROWS = 16384 };
    size_t deleted = 0;
    while (marks->undecided && deleted < STEP_ROWS && db_ok(db)) {
        if (!marks->used[--marks->undecided]) {
            db_run(db, sql, self->build, marks->undecided);
            deleted += db_changes(db);
        }
    }
    return deleted;
}

bool sweep_step(sweep *self, database *db, dictionary_cache *dictionaries)
{
    if (!self->build)
        return start(self, db, dictionaries);
    if (mark_next_window(self, db, dictionaries))
        return true;
    if (delete_unused(self, db, &self->contexts,
                      "DELETE FROM contexts WHERE build = ? AND id = ?") ||
        delete_unused(self, db, &self->names, "DELETE FROM names WHERE build = ? AND id = ?")) {
        dictionary_forget(dictionaries, self->build);
        return true;
    }
    db_run(db, "UPDATE builds SET unswept_seq = 0 WHERE id = ? AND unswept_seq = ?", self->build,
           self->unswept_seq);
    sweep_clear(self);
    return true;
}
