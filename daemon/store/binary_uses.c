#include "daemon/store/binary_uses.h"

#include "addresses/records.h"
#include "common/memory.h"
#include "daemon/store/sql.h"

#include <stdio.h>

static bool check_method(ph_trace_kind kind, ph_method method, failure *why)
{
    if (kind == PH_HITS && method != PH_METHOD_TIMER)
        return fail(why, FAIL_BAD_FRAGMENT,
                    "the address file has S lines, which come from a timer: push it with --method "
                    "timer, and any T lines in another file");
    if (kind == PH_TRACES && method != PH_METHOD_SOFTWARE && method != PH_METHOD_HARDWARE)
        return fail(why, FAIL_BAD_FRAGMENT,
                    "the address file has T lines, which come from branch records: push it with "
                    "--method hardware or --method software, and any S lines in another file");
    return true;
}

typedef struct {
    const ph_names *names;
    uint32_t own; /* the name of an address record, or PH_NONE for a function's */
    bool is_misused;
} name_check;

static void check_name(void *closure, uint32_t name, ph_entry_kind kind)
{
    name_check *self = closure;
    self->is_misused |= self->own == PH_NONE ? ph_is_address_name(&self->names->items[name])
                                             : name != self->own || kind != PH_VTABLE;
}

/* Only a message from the fleet can fail this, as a pushed file gets its records from us. */
static bool keeps_addresses_apart(const ph_profile *tables, const ph_context *context,
                                  ph_cursor variants)
{
    const ph_name *names = tables->names.items;
    bool is_address = ph_is_address_name(&names[context->name]);
    name_check check = {&tables->names, is_address ? context->name : PH_NONE,
                        is_address && context->parent != PH_NONE};
    for (; context->parent != PH_NONE; context = &tables->contexts.items[context->parent])
        check.is_misused |=
            ph_is_address_name(&names[tables->contexts.items[context->parent].name]);
    return ph_variants_scan(variants, &(ph_record_scan){check_name, .closure = &check}) &&
           !check.is_misused;
}

static void add_page(address_summary *self, const ph_address_page *page, uint64_t samples)
{
    fragment_binary added = {.needs_binary = page->kind != PH_CONVERTED_TRACES, .samples = samples};
    snprintf(added.build_id, sizeof added.build_id, "%s", page->build_id);
    snprintf(added.name, sizeof added.name, "%s", page->binary);
    PH_APPEND(&self->binaries, added);
    self->records++;
}

static int compare_binaries(const void *left, const void *right, void *unused)
{
    (void)unused;
    const fragment_binary *a = left;
    const fragment_binary *b = right;
    int order = strcmp(a->build_id, b->build_id);
    return order ? order : strcmp(a->name, b->name);
}

static void join_pages(address_summary *self)
{
    PH_SORT(&self->binaries, compare_binaries, NULL);
    fragment_binary *items = self->binaries.items;
    size_t count = 0;
    for (size_t i = 0; i < self->binaries.count; i++) {
        if (count && strcmp(items[count - 1].build_id, items[i].build_id) == 0) {
            items[count - 1].needs_binary |= items[i].needs_binary;
            items[count - 1].samples = ph_count_add(items[count - 1].samples, items[i].samples);
        } else {
            items[count++] = items[i];
        }
    }
    self->binaries.count = count;
}

bool binary_uses_find(const ph_profile *tables, const ph_delta_records *records, ph_cursor samples,
                      ph_method method, address_summary *out, failure *why)
{
    *out = (address_summary){0};
    if (!ph_has_address_names(&tables->names))
        return true;
    const uint8_t *at = samples.at;
    for (size_t i = 0; i < records->count; at += records->items[i++].size) {
        ph_cursor variants = ph_cursor_over(at, records->items[i].size);
        const ph_context *context = &tables->contexts.items[records->items[i].context];
        const ph_name *name = &tables->names.items[context->name];
        ph_address_page page;
        uint64_t total = 0;
        bool is_page = ph_address_name_parse(name, &page) &&
                       ph_check_variants(variants, tables->names.count, 1, &total);
        if (is_page != ph_is_address_name(name) ||
            !keeps_addresses_apart(tables, context, variants))
            return fail(why, FAIL_BAD_FRAGMENT, "its records of addresses are malformed");
        if (is_page && !check_method(page.kind, method, why))
            return false;
        if (is_page)
            add_page(out, &page, total);
    }
    join_pages(out);
    return true;
}

typedef struct {
    const char *build_id;
    const char *name;
    uint64_t fragments;
    uint64_t samples;
} use;

/* Of several names the first stays, so that the order of arrival makes no difference. */
static void add_to_window(database *db, int64_t window, use added)
{
    SCOPED db_rows *row = db_query(db,
                                   "SELECT fragments, samples, sound FROM checked_window_binaries"
                                   " WHERE window = ? AND build_id = ?",
                                   window, added.build_id);
    bool exists = db_next(row);
    if (exists && !db_check_sound(db, column_integer(row, 2), "a window's list of binaries")) {
        db_blame_window(db, window);
        return;
    }
    uint64_t fragments = exists ? column_count(row, 0) : 0;
    uint64_t samples = exists ? column_count(row, 1) : 0;
    db_rewind(row);
    if (!exists)
        db_run(db,
               "INSERT INTO window_binaries VALUES (?1, ?2, ?3, ?4, ?5, "
               "checksum_of(?1, ?2, ?3, ?4, ?5))",
               window, added.build_id, added.name, added.fragments, added.samples);
    else if (added.fragments)
        db_run(
            db,
            "UPDATE window_binaries SET name = iif(fragments, min(name, ?3), ?3), fragments = ?4,"
            " samples = ?5 WHERE window = ?1 AND build_id = ?2",
            window, added.build_id, added.name, fragments + added.fragments,
            ph_count_add(samples, added.samples));
    if (added.fragments && !fragments)
        db_run(db, "UPDATE windows SET binaries = binaries + 1 WHERE id = ?", window);
}

void binary_uses_add(database *db, uint64_t seq, int64_t window, const address_summary *found)
{
    for (size_t i = 0; i < found->binaries.count; i++) {
        const fragment_binary *binary = &found->binaries.items[i];
        const use added = {binary->build_id, binary->name, binary->needs_binary, binary->samples};
        db_run(db,
               "REPLACE INTO fragment_binaries VALUES (?1, ?2, ?3, ?4, ?5, "
               "checksum_of(?1, ?2, ?3, ?4, ?5))",
               seq, added.build_id, added.name, added.fragments, added.samples);
        add_to_window(db, window, added);
    }
}

static void add_rows(database *db, int64_t window, db_rows *query)
{
    SCOPED db_rows *row = query;
    while (db_next(row) && db_check_sound(db, column_integer(row, 4), "a list of binaries"))
        add_to_window(db, window,
                      (use){column_text(row, 0), column_text(row, 1), column_count(row, 2),
                            column_count(row, 3)});
}

void binary_uses_sum_fragments(database *db, int64_t window)
{
    add_rows(db, window,
             db_query(db,
                      "SELECT u.build_id, u.name, u.needs_binary, u.samples, u.sound"
                      " FROM fragments f CROSS JOIN checked_fragment_binaries u ON u.seq = f.seq"
                      " WHERE f.window = ?",
                      window));
}

void binary_uses_add_window(database *db, int64_t window, int64_t other)
{
    /* The order makes SQLite copy the rows first, as their table changes meanwhile. */
    add_rows(db, window,
             db_query(db,
                      "SELECT build_id, name, fragments, samples, sound"
                      " FROM checked_window_binaries WHERE window = ? ORDER BY name",
                      other));
    db_blame_window(db, other);
}

void binary_uses_remove_window(database *db, int64_t window)
{
    db_run(db, "DELETE FROM window_binaries WHERE window = ?", window);
}

void binary_uses_remove_fragments(database *db, int64_t window, uint64_t after, uint64_t last)
{
    db_run(db,
           "DELETE FROM fragment_binaries WHERE seq IN"
           " (SELECT seq FROM fragments WHERE window = ? AND seq > ? AND seq <= ?)",
           window, after, last);
}
