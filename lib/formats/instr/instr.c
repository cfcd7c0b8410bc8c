#include "formats/instr/instr.h"

#include "base/count.h"
#include "base/error.h"

#include <stdlib.h>

/* The indexed format has one byte for their number. */
enum { MAX_VALUES_PER_SITE = 255 };

static int compare_keys(const ph_instr_record *a, const ph_instr_record *b)
{
    int order = strcmp(a->name, b->name);
    return order ? order : ph_compare(a->hash, b->hash);
}

static int by_key_and_line(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_instr_record *a = left;
    const ph_instr_record *b = right;
    int order = compare_keys(a, b);
    return order ? order : ph_compare(a->line, b->line);
}

static int by_count(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_instr_value *a = left;
    const ph_instr_value *b = right;
    return a->count != b->count ? ph_compare(b->count, a->count) : ph_compare(a->rank, b->rank);
}

static int by_value(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(((const ph_instr_value *)a)->value, ((const ph_instr_value *)b)->value);
}

static void rank_values(ph_instr_site *site)
{
    for (size_t i = 0; i < site->count; i++)
        site->values[i].rank = i;
    ph_sort(site->values, site->count, sizeof *site->values, by_count, NULL);
    if (site->count > MAX_VALUES_PER_SITE)
        site->count = MAX_VALUES_PER_SITE;
}

static bool add_site(ph_arena *arena, ph_instr_site *into, const ph_instr_site *from)
{
    if (!from->count)
        return true;
    ph_instr_value both[2 * MAX_VALUES_PER_SITE];
    size_t count = into->count + from->count;
    for (size_t i = 0; i < count; i++)
        both[i] = i < into->count ? into->values[i] : from->values[i - into->count];
    ph_sort(both, count, sizeof *both, by_value, NULL);

    ph_instr_site sum = {both, 1};
    for (size_t i = 1; i < count; i++) {
        ph_instr_value *last = &both[sum.count - 1];
        if (last->value == both[i].value)
            last->count = ph_count_add(last->count, both[i].count);
        else
            both[sum.count++] = both[i];
    }
    rank_values(&sum);
    if (sum.count > into->count &&
        !(into->values = ph_arena_alloc(arena, sum.count * sizeof *both)))
        return false;
    memcpy(into->values, both, sum.count * sizeof *both);
    into->count = sum.count;
    return true;
}

/* What keeps two records from being added, or NULL. */
static const char *difference(const ph_instr_record *a, const ph_instr_record *b)
{
    if (a->counter_count != b->counter_count)
        return "the number of counters";
    if (ph_instr_is_marked(a) != ph_instr_is_marked(b))
        return "being marked hot or warm";
    if (a->bitmap_size != b->bitmap_size)
        return "the size of the bitmap";
    if (memcmp(a->site_counts, b->site_counts, sizeof a->site_counts) != 0)
        return "the number of value sites";
    return NULL;
}

static ph_status add_record(ph_arena *arena, ph_instr_record *into, const ph_instr_record *from,
                            ph_error *err)
{
    const char *differing = difference(into, from);
    if (differing) {
        ph_error_set(err, "'%s' repeats the name and hash of line %zu, but differs in %s",
                     PH_SHOW(from->name), into->line, differing);
        err->line = from->line;
        return PH_EFORMAT;
    }
    if (ph_instr_is_marked(into)) {
        into->counters[0] = ph_count_max(into->counters[0], from->counters[0]);
        return PH_OK;
    }
    for (size_t i = 0; i < into->counter_count; i++) {
        uint64_t sum = ph_count_add(into->counters[i], from->counters[i]);
        into->counters[i] = sum < PH_INSTR_MAX_COUNT ? sum : PH_INSTR_MAX_COUNT;
    }
    for (size_t i = 0; i < into->bitmap_size; i++)
        into->bitmap[i] |= from->bitmap[i];
    for (size_t kind = 0; kind < PH_VALUE_KINDS; kind++) {
        for (size_t i = 0; i < into->site_counts[kind]; i++) {
            if (!add_site(arena, &into->sites[kind][i], &from->sites[kind][i]))
                return ph_fail_memory(err);
        }
    }
    return PH_OK;
}

ph_status ph_instr_settle(ph_instr_profile *profile, ph_error *err)
{
    PH_SORT(&profile->records, by_key_and_line, NULL);
    ph_instr_record *records = profile->records.items;
    ph_status status = PH_OK;
    size_t kept = 0;
    for (size_t i = 0; i < profile->records.count && status == PH_OK; i++) {
        for (size_t kind = 0; kind < PH_VALUE_KINDS; kind++) {
            for (size_t site = 0; site < records[i].site_counts[kind]; site++)
                rank_values(&records[i].sites[kind][site]);
        }
        if (kept && compare_keys(&records[kept - 1], &records[i]) == 0)
            status = add_record(&profile->arena, &records[kept - 1], &records[i], err);
        else
            records[kept++] = records[i];
    }
    profile->records.count = kept;
    return status;
}

void ph_instr_clear(ph_instr_profile *profile)
{
    free(profile->records.items);
    free(profile->traces.items);
    ph_arena_clear(&profile->arena);
    *profile = (ph_instr_profile){0};
}
