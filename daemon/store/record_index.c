#include "daemon/store/record_index.h"

#include "common/memory.h"
#include "daemon/store/chunks.h"
#include "daemon/store/sql.h"
#include "formats/delta/delta.h"

#include <stdlib.h>
#include <xxhash.h>

/* The numbers, from their highest bits on:
 *
 *   mention  = chunk / 512, name (32 bits), is a call target (1), chunk % 512 (9)
 *   checksum = is of an inlinee (1), its name or else the context (28), hash of the checksum (35)
 *   fact     = the bits of a count, or HAS_VARIANTS
 *
 * A row has 1,024 names or contexts. A step of a fold covers neighbouring chunks, so the rows that
 * it reads do not grow with the build. Ids that differ beyond 28 bits only cause a needless clash.
 */
enum { PART_BITS = 9, ROW_BITS = 10, HASH_BITS = 35, ID_BITS = 28, HAS_VARIANTS = 65 };

enum { RECENT_BITS = 12, MOST_WAITING = 1 << 20 };

struct index_batch {
    database *db;
    int64_t build;
    int64_t dictionary;
    bool is_trial;
    build_facts facts;
    ph_record_scan scan;
    number_list mentions;
    number_list checksums;
    uint64_t recent[2][1 << RECENT_BITS]; /* of each list, inverted; they spare it most repeats */

    /* Of the record at hand. */
    uint32_t context;
    const ph_id_list *names;
};

static number_set mentions_of(int64_t dictionary)
{
    return (number_set){INDEX_OF_MENTIONS, dictionary, ROW_BITS + 1 + PART_BITS};
}

static number_set checksums_of(int64_t build)
{
    return (number_set){INDEX_OF_CHECKSUMS, build, ROW_BITS + HASH_BITS};
}

static number_set facts_of(int64_t build)
{
    return (number_set){INDEX_OF_FACTS, build, ROW_BITS};
}

static uint64_t mention_of(uint32_t name, ph_entry_kind kind, uint32_t number)
{
    uint64_t part_and_name = (uint64_t)(number >> PART_BITS) << 32 | name;
    return (part_and_name << 1 | (kind == PH_TARGET)) << PART_BITS | number % (1U << PART_BITS);
}

static void append_unless_recent(number_list *list, uint64_t *recent, uint64_t number)
{
    uint64_t *slot = &recent[number * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
    if (*slot != ~number || !*slot)
        must(PH_PUSH(list, number));
    *slot = ~number;
}

static uint32_t stored_name(const index_batch *self, uint32_t name)
{
    return self->names ? ph_id_in(self->names, name) : name;
}

static void note_name(void *closure, uint32_t name, ph_entry_kind kind)
{
    index_batch *self = closure;
    if (!self->is_trial && kind != PH_VTABLE)
        append_unless_recent(&self->mentions, self->recent[0],
                             mention_of(stored_name(self, name), kind, chunk_of(self->context)));
}

static void note_checksum(void *closure, uint32_t inlinee, uint64_t checksum)
{
    index_batch *self = closure;
    uint32_t id = inlinee == PH_NONE ? self->context : stored_name(self, inlinee);
    uint64_t place = (uint64_t)(inlinee != PH_NONE) << ID_BITS | id % (1U << ID_BITS);
    append_unless_recent(&self->checksums, self->recent[1],
                         place << HASH_BITS |
                             XXH3_64bits(&checksum, sizeof checksum) >> (64 - HASH_BITS));
}

static build_facts read_facts(database *db, int64_t build)
{
    number_list known = {0};
    build_facts facts = {0};
    if (!number_set_read(db, facts_of(build), 0, &known))
        facts = (build_facts){64, true};
    for (size_t i = 0; i < known.count; i++) {
        if (known.items[i] == HAS_VARIANTS)
            facts.may_have_variants = true;
        else
            facts.count_bits = (unsigned)known.items[i];
    }
    free(known.items);
    return facts;
}

index_batch *index_batch_for(database *db, int64_t window, bool is_trial)
{
    SCOPED db_rows *row =
        db_query(db,
                 "SELECT b.id, b.dictionary, b.kind FROM windows w JOIN series s ON s.id = w.series"
                 " JOIN builds b ON b.id = s.build WHERE w.id = ?",
                 window);
    if (!db_next(row))
        return NULL;
    index_batch *self = must_have(calloc(1, sizeof *self));
    self->db = db;
    self->build = column_integer(row, 0);
    self->dictionary = column_integer(row, 1);
    self->is_trial = is_trial;
    self->facts = read_facts(db, self->build);
    bool has_checksums = column_count(row, 2) & PH_PROBES && !self->facts.may_have_variants;
    self->scan = (ph_record_scan){note_name, has_checksums ? note_checksum : NULL, .closure = self};
    return self;
}

/* A damaged row of mentions stays damaged, so that no reader trusts it. */
static void flush(index_batch *self)
{
    number_set_add(self->db, mentions_of(self->dictionary), &self->mentions, (number_rules){0});
    self->facts.may_have_variants |=
        !number_set_add(self->db, checksums_of(self->build), &self->checksums,
                        (number_rules){self->is_trial, HASH_BITS});
}

bool index_batch_add(index_batch *self, uint32_t context, ph_cursor variants,
                     const ph_id_list *names)
{
    /* A trial has nowhere to keep what it has flushed. */
    if (!self->is_trial && self->mentions.count + self->checksums.count > MOST_WAITING)
        flush(self);
    self->context = context;
    self->names = names;
    return ph_variants_scan(variants, &self->scan);
}

build_facts index_batch_finish(index_batch *self)
{
    if (!self)
        return (build_facts){64, true};
    flush(self);
    build_facts facts = self->facts;
    while (facts.count_bits < 64 && self->scan.count_bits >> facts.count_bits)
        facts.count_bits++;
    number_list known = {0};
    must(PH_PUSH(&known, facts.count_bits) &&
         (!facts.may_have_variants || PH_PUSH(&known, HAS_VARIANTS)));
    if (!self->is_trial)
        number_set_add(self->db, facts_of(self->build), &known, (number_rules){0});
    free(known.items);
    free(self->mentions.items);
    free(self->checksums.items);
    free(self);
    return facts;
}

bool index_find_chunks(database *db, const dictionary_info *in, uint32_t name, ph_entry_kind kind,
                       number_list *out)
{
    number_list row = {0};
    bool is_sound = true;
    for (uint32_t first = 0; is_sound && first <= chunk_of(in->contexts);
         first += 1U << PART_BITS) {
        uint64_t lowest = mention_of(name, kind, first);
        is_sound = number_set_read(db, mentions_of(in->id), lowest, &row);
        for (size_t i = 0; i < row.count; i++) {
            if (row.items[i] >> PART_BITS == lowest >> PART_BITS)
                must(PH_PUSH(out, first + (row.items[i] - lowest)));
        }
    }
    free(row.items);
    return is_sound;
}

bool index_delete_some(database *db, int64_t build, int64_t dictionary)
{
    return number_set_delete_some(db, facts_of(build)) ||
           number_set_delete_some(db, checksums_of(build)) ||
           number_set_delete_some(db, mentions_of(dictionary));
}
