/* summary.c: LLVM's profile summary, from which the hot and cold thresholds come. */
#include "base/error.h"
#include "model/profile.h"

#include <profhub/query.h>

#include <stdlib.h>

enum { MILLION = 1000000, HOT_CUTOFF = 990000, COLD_CUTOFF = 999999 };

static const uint32_t cutoffs[PH_CUTOFF_COUNT] = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
};

/* Nearly all counts are small, and those need no sorting. */
enum { SMALL_COUNTS = 1 << 14 };

typedef struct {
    ph_summary *summary;
    uint64_t *small; /* how often each count occurs */
    PH_ARRAY(uint64_t) large;
    bool failed;
} tally;

static void tally_lines(tally *t, const ph_node *node)
{
    /* Nothing predicts an entry's kind, so the common ones are told apart without a branch. */
    bool has_more = false;
    PH_EACH_ENTRY (entry, node) {
        bool small = entry->count < SMALL_COUNTS;
        t->small[entry->count % SMALL_COUNTS] += small & (entry->kind == PH_LINE);
        has_more |= !small | (entry->kind == PH_INLINEE);
    }
    if (!has_more)
        return;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_INLINEE && !(entry->inlinee->attributes & PH_DUPLICATED_INTO_BASE))
            tally_lines(t, entry->inlinee);
        else if (entry->count >= SMALL_COUNTS && entry->kind == PH_LINE)
            t->failed |= !PH_PUSH(&t->large, entry->count);
    }
}

static void tally_function(tally *t, const ph_node *node)
{
    t->summary->functions++;
    t->summary->max_function_count = ph_count_max(t->summary->max_function_count, node->head);
    tally_lines(t, node);
}

/* Adds the head and lines of a context to `sum`, which may stay unsettled. */
static bool add_context(ph_profile *scratch, ph_node *sum, const ph_node *context)
{
    sum->head = ph_count_add(sum->head, context->head);
    uint32_t hint = 0;
    PH_EACH_ENTRY (line, context) {
        if (line->kind != PH_LINE)
            continue;
        ph_entry *entry =
            ph_node_upsert(scratch, sum, (ph_entry){.location = line->location}, &hint);
        if (!entry)
            return false;
        entry->count = ph_count_add(entry->count, line->count);
    }
    return sum->count < sum->sorted * 2 || ph_node_settle(scratch, sum) == PH_OK;
}

static void tally_by_leaf(tally *t, const ph_profile *profile)
{
    ph_profile *scratch = ph_profile_new();
    ph_node sum = {0};
    t->failed |= !scratch;
    for (uint32_t name = 0; name < profile->names.count && !t->failed; name++) {
        const ph_node *context = ph_instance_first(profile, name);
        if (!context)
            continue;
        sum.head = sum.count = sum.sorted = 0;
        for (; context && !t->failed; context = ph_instance_next(profile, context))
            t->failed = !add_context(scratch, &sum, context);
        t->failed |= ph_node_settle(scratch, &sum) != PH_OK;
        tally_function(t, &sum);
    }
    ph_profile_free(scratch);
}

static int compare_counts(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ph_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Walks the groups of equal counts, largest first. */
typedef struct {
    const tally *source;
    size_t large_left;
    size_t small_left;
    uint64_t count;
    uint64_t occurrences;
} group_walk;

static bool next_group(group_walk *walk)
{
    const uint64_t *large = walk->source->large.items;
    if (walk->large_left) {
        walk->count = large[walk->large_left - 1];
        for (walk->occurrences = 0; walk->large_left && large[walk->large_left - 1] == walk->count;
             walk->large_left--)
            walk->occurrences++;
        return true;
    }
    while (walk->small_left) {
        if (walk->source->small[--walk->small_left]) {
            walk->count = walk->small_left;
            walk->occurrences = walk->source->small[walk->small_left];
            return true;
        }
    }
    return false;
}

static void summarise(const tally *t, ph_summary *out)
{
    const group_walk start = {t, t->large.count, SMALL_COUNTS, 0, 0};
    ph_uint128 total = 0;
    for (group_walk walk = start; next_group(&walk);) {
        total += (ph_uint128)walk.count * walk.occurrences;
        out->counts += walk.occurrences;
        out->max_count = ph_count_max(out->max_count, walk.count);
    }
    /* Sums wrap as they do in LLVM, so that our thresholds are the compiler's. */
    out->total_count = (uint64_t)total;
    out->wrapped = total > UINT64_MAX;

    group_walk walk = start;
    uint64_t sum = 0;
    uint64_t taken = 0;
    for (size_t i = 0; i < PH_CUTOFF_COUNT; i++) {
        uint64_t wanted = (uint64_t)((ph_uint128)out->total_count * cutoffs[i] / MILLION);
        while (sum < wanted && next_group(&walk)) {
            sum += walk.count * walk.occurrences;
            taken += walk.occurrences;
        }
        out->cutoffs[i] = (ph_cutoff){cutoffs[i], walk.count, taken};
        if (cutoffs[i] == HOT_CUTOFF)
            out->hot_threshold = walk.count;
        if (cutoffs[i] == COLD_CUTOFF)
            out->cold_threshold = walk.count;
    }
}

ph_status ph_summary_compute(const ph_profile *profile, ph_summary *out, ph_error *err)
{
    *out = (ph_summary){0};
    tally t = {.summary = out, .small = calloc(SMALL_COUNTS, sizeof *t.small)};
    if (!t.small)
        return ph_fail_memory(err);
    if (profile->flags & PH_CONTEXTS) {
        tally_by_leaf(&t, profile);
    } else {
        for (size_t i = 0; i < profile->contexts.count; i++) {
            const ph_node *record = ph_profile_record_in_turn(profile, i);
            if (record)
                tally_function(&t, record);
        }
    }
    PH_SORT(&t.large, compare_counts, NULL);
    summarise(&t, out);
    free(t.small);
    free(t.large.items);
    return t.failed ? ph_fail_memory(err) : PH_OK;
}
