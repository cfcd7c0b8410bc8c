#include "daemon/store/number_sets.h"

#include "common/memory.h"
#include "daemon/store/sql.h"

#include <stdlib.h>

/* A radix sort, as a step of a fold has hundreds of thousands. */
void numbers_sort(number_list *self)
{
    uint64_t differing = 0;
    for (size_t i = 0; i < self->count; i++)
        differing |= self->items[i] ^ self->items[0];
    number_list other = {0};
    must(PH_RESERVE(&other, self->count));
    other.count = self->count;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(differing >> shift))
            continue;
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < self->count; i++)
            starts[(uint8_t)(self->items[i] >> shift) + 1]++;
        for (size_t digit = 0; digit < UINT8_MAX; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < self->count; i++)
            other.items[starts[(uint8_t)(self->items[i] >> shift)]++] = self->items[i];
        number_list sorted = other;
        other = *self;
        *self = sorted;
    }
    free(other.items);
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (!kept || self->items[i] != self->items[kept - 1])
            self->items[kept++] = self->items[i];
    }
    self->count = kept;
}

/* A migration has no checked_ views yet. */
bool number_set_read(database *db, number_set set, uint64_t near, number_list *out)
{
    uint64_t block = near >> set.low_bits;
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT numbers, row_check IS checksum_of(kind, owner, block, numbers)"
                 " FROM record_index WHERE kind = ? AND owner = ? AND block = ?",
                 set.kind, set.owner, block);
    out->count = 0;
    if (!db_next(row))
        return true;
    if (!column_integer(row, 1)) {
        fail(&db->skipped_row, FAIL_DAMAGED,
             "the store is damaged: a row of record_index does not match its checksum");
        return false;
    }
    ph_cursor in = column_bytes(row, 0);
    for (uint64_t number = block << set.low_bits; ph_cursor_left(&in);) {
        number += ph_get_varint(&in);
        must(PH_PUSH(out, number));
    }
    return true;
}

static void write_row(database *db, number_set set, const number_list *numbers)
{
    uint64_t block = numbers->items[0] >> set.low_bits;
    ph_buffer encoded = {0};
    for (size_t i = 0; i < numbers->count; i++)
        ph_put_varint(&encoded,
                      numbers->items[i] - (i ? numbers->items[i - 1] : block << set.low_bits));
    db_run(db, "REPLACE INTO record_index VALUES (?1, ?2, ?3, ?4, checksum_of(?1, ?2, ?3, ?4))",
           set.kind, set.owner, block, &encoded);
    ph_buffer_clear(&encoded);
}

static void unite(const number_list *old, const uint64_t *next, const uint64_t *end,
                  number_list *out)
{
    out->count = 0;
    for (size_t i = 0; i < old->count || next < end;) {
        bool old_is_first = next == end || (i < old->count && old->items[i] <= *next);
        uint64_t number = old_is_first ? old->items[i++] : *next;
        next += next < end && *next == number;
        must(PH_PUSH(out, number));
    }
}

static bool has_clash(const number_list *numbers, unsigned bits)
{
    for (size_t i = 1; bits && i < numbers->count; i++) {
        if (numbers->items[i] >> bits == numbers->items[i - 1] >> bits)
            return true;
    }
    return false;
}

bool number_set_add(database *db, number_set set, number_list *numbers, number_rules rules)
{
    numbers_sort(numbers);
    number_list old = {0};
    number_list all = {0};
    bool added = true;
    for (size_t first = 0, end = 0; first < numbers->count && db_ok(db); first = end) {
        const uint64_t *items = numbers->items;
        while (end < numbers->count && items[end] >> set.low_bits == items[first] >> set.low_bits)
            end++;
        bool is_sound = number_set_read(db, set, items[first], &old);
        unite(&old, items + first, items + end, &all);
        if (!is_sound || has_clash(&all, rules.clash_bits))
            added = false;
        else if (all.count > old.count && !rules.is_trial)
            write_row(db, set, &all);
    }
    free(old.items);
    free(all.items);
    numbers->count = 0;
    return added;
}

bool number_set_delete_some(database *db, number_set set)
{
    enum { STEP_ROWS = 1024 };
    db_run(db,
           "DELETE FROM record_index WHERE rowid IN"
           " (SELECT rowid FROM record_index WHERE kind = ? AND owner = ? LIMIT ?)",
           set.kind, set.owner, STEP_ROWS);
    return db_changes(db) == STEP_ROWS;
}
