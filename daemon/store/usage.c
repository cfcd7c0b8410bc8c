#include "daemon/store/usage.h"

#include "daemon/store/catalog.h"
#include "daemon/store/chunks.h"
#include "daemon/store/deltas.h"
#include "daemon/store/sql.h"
#include "daemon/store/unindexed.h"
#include "formats/delta/delta.h"

#include <stdlib.h>

typedef struct {
    database *db;
    usage_cursor *at;
    id_marks *names;
    id_marks *contexts;
    uint64_t budget;
    const ph_id_list *translation; /* of the names of the delta at hand, or NULL */
} marker;

static void mark_name(void *closure, uint32_t name, ph_entry_kind kind)
{
    (void)kind;
    marker *self = closure;
    id_marks_set(self->names, self->translation ? ph_id_in(self->translation, name) : name);
}

static void mark_record(marker *self, uint32_t context, ph_cursor variants)
{
    id_marks_set(self->contexts, context);
    self->budget = ph_count_less(self->budget, ph_cursor_left(&variants));
    if (!ph_variants_scan(variants, &(ph_record_scan){mark_name, .closure = self}))
        db_check_decoded(self->db, PH_EFORMAT, "a record");
}

static bool mark_delta(void *closure, const stored_delta *delta)
{
    marker *self = closure;
    ph_id_list names = {0};
    ph_delta_records records = {0};
    db_check_decoded(
        self->db, ph_read_delta_ids(delta->ids, ph_cursor_left(&delta->samples), &names, &records),
        "a delta in the journal");
    self->translation = &names;
    const uint8_t *next = delta->samples.at;
    for (size_t i = 0; i < records.count && db_ok(self->db); next += records.items[i++].size)
        mark_record(self, records.items[i].context, ph_cursor_over(next, records.items[i].size));
    self->translation = NULL;
    self->at->seq = delta->seq;
    free(names.items);
    free(records.items);
    return self->budget;
}

/* The deltas come first, as a fold between two steps moves their samples into the chunks. */
bool usage_mark_window(database *db, usage_cursor *at, id_marks *names, id_marks *contexts,
                       uint64_t *budget)
{
    if (!db_ok(db))
        return true;
    marker self = {db, at, names, contexts, *budget, NULL};
    if (!at->has_read_deltas) {
        uint64_t folded_seq =
            db_number(db, "SELECT folded_seq FROM windows WHERE id = ?", at->window);
        deltas_visit(db, at->window, ph_count_max(at->seq, folded_seq), mark_delta, &self);
        at->has_read_deltas = self.budget;
    }
    chunk next = {0};
    while (self.budget && chunk_read(db, at->window, at->chunk, UINT32_MAX, &next)) {
        for (size_t i = 0; i < next.count; i++)
            mark_record(&self, next.records[i].context, next.records[i].variants);
        at->chunk = next.number + 1;
    }
    chunk_clear(&next);
    db_blame_window(db, at->window);
    *budget = self.budget;
    return self.budget;
}

/* A parent's id is below its children's. */
void usage_follow_contexts(database *db, int64_t dictionary, id_marks *names, id_marks *contexts,
                           size_t rows, ph_id_list *unused)
{
    size_t lowest = ph_count_less(contexts->undecided, rows);
    SCOPED db_rows *row = db_query(db,
                                   "SELECT id, parent, function FROM contexts"
                                   " WHERE dictionary = ? AND id >= ? AND id < ? ORDER BY id DESC",
                                   dictionary, lowest, contexts->undecided);
    while (db_next(row)) {
        uint32_t id = (uint32_t)column_count(row, 0);
        if (!contexts->used[id]) {
            must(!unused || PH_PUSH(unused, id));
            continue;
        }
        id_marks_set(contexts, column_is_null(row, 1) ? PH_NONE : (uint32_t)column_count(row, 1));
        id_marks_set(names, (uint32_t)column_count(row, 2));
    }
    contexts->undecided = lowest;
}

typedef struct {
    uint32_t id;
    uint32_t parent;
    uint32_t function;
} context_links;

typedef PH_ARRAY(context_links) link_list;

static void add_links(void *list, int64_t dictionary, const dictionary_entry *context)
{
    (void)dictionary;
    must(PH_PUSH((link_list *)list,
                 (context_links){context->id, context->parent, context->function}));
}

void usage_follow_unindexed(database *db, int64_t dictionary, id_marks *names, id_marks *contexts)
{
    link_list links = {0};
    unindexed_visit(db, dictionary, true, 0, add_links, &links);
    for (size_t i = links.count; i-- > 0;) {
        const context_links *context = &links.items[i];
        if (context->id < contexts->count && contexts->used[context->id]) {
            id_marks_set(contexts, context->parent);
            id_marks_set(names, context->function);
        }
    }
    free(links.items);
}
