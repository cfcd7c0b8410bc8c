#include "daemon/store/uncounted.h"

#include "common/memory.h"
#include "common/values.h"
#include "daemon/store/deltas.h"
#include "daemon/store/fragments.h"
#include "daemon/store/names.h"
#include "daemon/store/sql.h"
#include "daemon/store/symbols.h"
#include "daemon/store/tombstones.h"
#include "formats/read_encoded.h"

#include <stdlib.h>

void uncounted_add(database *db, const ph_whole_delta *delta, int kind, bool is_copy, int64_t now)
{
    const ph_destination *to = &delta->to;
    ph_buffer whole = {0};
    ph_put_whole_delta(&whole, delta);
    db_run(db,
           "INSERT INTO uncounted (profile, build, workload, method, collected_ms, id, key,"
           " received, kind, is_copy, time, delta) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           to->profile, to->build, to->workload, to->method, to->first_ms, delta->origin.id,
           delta->origin.key, delta->origin.received, kind, (int)is_copy, now, &whole);
    ph_buffer_clear(&whole);
}

/* Turns the stored deltas of one window back into whole ones. */
typedef struct {
    database *db;
    ph_destination to;
    uint64_t wanted; /* a seq, or 0 */
    int64_t now;
    ph_fragment_ids *seqs;
    ph_profile *dictionary;
    ph_id_map map;        /* from stored ids to the dictionary's */
    ph_profile *fragment; /* that is being read */
} window_reader;

static uint32_t own_name(window_reader *self, uint32_t id)
{
    if (id == PH_NONE)
        return PH_NONE;
    const ph_name *name = &self->dictionary->names.items[id];
    return ph_names_intern_guid(&self->fragment->names,
                                name->text ? name->guid : guid_kept_apart(name->guid), name->text,
                                name->length);
}

static uint32_t own_context(window_reader *self, uint32_t id)
{
    const ph_context *contexts = self->dictionary->contexts.items;
    ph_id_list path = {0};
    for (; id != PH_NONE; id = contexts[id].parent)
        PH_APPEND(&path, id);
    uint32_t own = PH_NONE;
    while (path.count) {
        const ph_context *frame = &contexts[path.items[--path.count]];
        uint32_t name = own_name(self, frame->name);
        must(name != PH_NONE);
        own = ph_contexts_intern(&self->fragment->contexts, own, frame->site, name);
        must(own != PH_NONE);
    }
    free(path.items);
    return own;
}

static bool read_samples(void *closure, const stored_delta *delta)
{
    window_reader *self = closure;
    ph_id_list names = {0};
    ph_delta_records records = {0};
    ph_status status =
        ph_read_delta_ids(delta->ids, ph_cursor_left(&delta->samples), &names, &records);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = own_name(self, ph_id_in(&self->map.names, names.items[i]));
    const uint8_t *at = delta->samples.at;
    for (size_t i = 0; status == PH_OK && i < records.count; at += records.items[i++].size) {
        const ph_delta_record *record = &records.items[i];
        uint32_t context = own_context(self, ph_id_in(&self->map.contexts, record->context));
        status = context == PH_NONE ? PH_EFORMAT
                                    : ph_merge_variants(self->fragment, context, &names,
                                                        ph_cursor_over(at, record->size));
    }
    db_check_decoded(self->db, status, "a delta in the journal");
    free(records.items);
    free(names.items);
    return true;
}

static bool add_if_wanted(void *closure, const fragment_row *row)
{
    window_reader *self = closure;
    database *db = self->db;
    if (!db_check_sound(db, row->is_sound, "a fragment's row"))
        return false;
    if (self->wanted ? row->seq != self->wanted : !row->discriminators)
        return true;
    ph_profile *tables = self->fragment = must_have(ph_profile_new());
    tables->flags = row->flags;
    if (!delta_visit(db, row->seq, read_samples, self))
        db_check_decoded(db, PH_EFORMAT, "a delta in the journal");
    symbols_load_list(db, row->symbol_list, &tables->symbols);
    if (db_ok(db)) {
        ph_encoded_samples samples = ph_encode_samples(tables);
        db_check_decoded(db, samples.bytes.failed ? PH_ENOMEM : PH_OK, "");
        self->to.first_ms = row->collected_ms;
        self->to.window_start = row->collected_ms / 1000 / PH_HOUR * PH_HOUR;
        uncounted_add(db,
                      &(ph_whole_delta){self->to, row->count, tables, samples.records,
                                        ph_cursor_over(samples.bytes.data, samples.bytes.size),
                                        .amount = row->amount, .origin = row->origin},
                      row->discriminators ? (int)(row->flags & PH_KIND_FLAGS) : ANY_KIND,
                      self->wanted, self->now);
        PH_APPEND(self->seqs, row->seq);
        ph_encoded_samples_clear(&samples);
    }
    ph_profile_free(tables);
    return db_ok(db);
}

void uncounted_add_from_window(database *db, int64_t window, uint64_t seq, int64_t now,
                               ph_fragment_ids *seqs)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT b.profile, b.name, s.workload, s.method, b.dictionary, s.sound AND b.sound"
                 " FROM windows w JOIN checked_series s ON s.id = w.series"
                 " JOIN checked_builds b ON b.id = s.build WHERE w.id = ?",
                 window);
    if (!db_next(row) || !db_check_sound(db, column_integer(row, 5), "the row of the series"))
        return;
    window_reader reader = {db,
                            {column_text(row, 0), column_text(row, 1), column_text(row, 2),
                             .method = (ph_method)column_count(row, 3)},
                            seq,
                            now,
                            seqs,
                            .dictionary = must_have(ph_profile_new())};
    const dictionary_info dictionary = dictionary_read(db, column_integer(row, 4));
    load_ids(db, &dictionary, (load_options){.keeps_hashes_apart = true}, reader.dictionary,
             &reader.map);
    fragments_visit(db, window, add_if_wanted, &reader);
    db_blame_window(db, window);
    ph_id_map_clear(&reader.map);
    ph_profile_free(reader.dictionary);
}

#define REMOVE_COPIES(condition)                                                                   \
    "DELETE FROM uncounted WHERE profile = ? AND is_copy"                                          \
    " AND key IN (SELECT key FROM fragments WHERE " condition ") RETURNING id"

static void remove_copies(database *db, const char *deletion, const char *profile, uint64_t owner,
                          ph_fragment_ids *ids)
{
    /* Only an aggregator has copies, and the index that finds a fragment by its id. */
    if (!db_number(db, "SELECT 1 FROM uncounted WHERE profile = ? AND is_copy", profile))
        return;
    SCOPED db_rows *row = db_query(db, deletion, profile, owner);
    while (db_next(row)) {
        if (ids)
            PH_APPEND(ids, column_count(row, 0));
    }
}

void uncounted_remove_copies_of_window(database *db, const char *profile, int64_t window,
                                       ph_fragment_ids *ids)
{
    remove_copies(db, REMOVE_COPIES("window = ?"), profile, (uint64_t)window, ids);
}

void uncounted_remove_copies_of_fragment(database *db, const char *profile, uint64_t id,
                                         ph_fragment_ids *ids)
{
    remove_copies(db, REMOVE_COPIES("id = ?"), profile, id, ids);
}

void uncounted_remove_covered(database *db, const char *profile)
{
    SCOPED db_rows *row = db_query(db,
                                   "SELECT number, build, workload, method, collected_ms, id,"
                                   " received FROM uncounted WHERE profile = ?",
                                   profile);
    while (db_next(row)) {
        const ph_destination to = {profile, column_text(row, 1), column_text(row, 2),
                                   .first_ms = column_integer(row, 4),
                                   .method = (ph_method)(column_count(row, 3) % PH_METHODS)};
        const ph_fragment_origin origin = {column_count(row, 5),
                                           .received = column_integer(row, 6)};
        if (tombstones_cover(db, &to, &origin))
            db_run(db, "DELETE FROM uncounted WHERE number = ?", column_integer(row, 0));
    }
}

bool uncounted_forget_copies(database *db, int64_t before)
{
    db_run(db,
           "DELETE FROM uncounted WHERE number IN"
           " (SELECT number FROM uncounted WHERE is_copy = 1 AND time < ? LIMIT 64)",
           before);
    return db_changes(db);
}
