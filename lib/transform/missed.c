/* missed.c: keeping code that a thin profile has merely missed from being compiled as cold.
 *
 * In a function that has any sample, LLVM takes these for cold:
 * - A line whose count is 0, which llvm-profgen writes for every line that no sample hit.
 * - A call whose inlinee has no samples, whatever the counts around it.
 * - The smallest count of the profile, as that becomes the summary's cold threshold.
 *
 * So the first two get a small count, and a still smaller one goes to lines that no code has. The
 * real counts are multiplied until the small ones stay out of the 99% that is hot. */
#include "transform/steps.h"

enum {
    MISSED_COUNT = 16, /* large enough for the compiler to divide among branches */
    SAMPLED_TO_MISSED = 200,
    UNUSED_OFFSET = 32768, /* as far from a function's start as 16 bits go, in either direction */
    MOST_UNUSED_LINES = 256
};

typedef struct {
    uint64_t sampled; /* the sum of the lines */
    uint64_t missed;  /* the number of lines without samples */
} line_totals;

static bool is_missed_inlinee(const ph_entry *entry)
{
    return entry->kind == PH_INLINEE && !entry->inlinee->total &&
           ph_location_offset(entry->location) <= PH_MAX_LINE_OFFSET;
}

static void count_lines(const ph_node *node, line_totals *out)
{
    PH_EACH_ENTRY (entry, node) {
        if (is_missed_inlinee(entry) || (entry->kind == PH_LINE && !entry->count))
            out->missed++;
        else if (entry->kind == PH_LINE)
            out->sampled = ph_count_add(out->sampled, entry->count);
        else if (entry->kind == PH_INLINEE)
            count_lines(entry->inlinee, out);
    }
}

/* False when out of memory. */
static bool raise_missed(ph_profile *profile, ph_node *node)
{
    for (uint32_t i = 0; i < node->count; i++) {
        ph_entry *entry = &node->entries[i];
        if (is_missed_inlinee(entry)) {
            ph_node_discard(entry->inlinee);
            *entry = (ph_entry){.location = entry->location, .kind = PH_LINE};
            node->sorted = 0;
        } else if (entry->kind == PH_INLINEE && !raise_missed(profile, entry->inlinee)) {
            return false;
        }
    }
    if (ph_node_settle(profile, node) != PH_OK)
        return false;
    for (uint32_t i = 0; i < node->count; i++) {
        if (node->entries[i].kind == PH_LINE && !node->entries[i].count)
            node->entries[i].count = MISSED_COUNT;
    }
    return true;
}

/* The cold threshold is the count at which 99.9999% of the total is reached, so these lines must
 * hold a little over a millionth of it. */
static bool lower_cold_threshold(ph_profile *profile, ph_node *record, uint64_t total)
{
    uint64_t needed = total / 1000000 + 3;
    uint64_t count = needed / MOST_UNUSED_LINES + 1;
    for (uint32_t i = 0; i * count < needed; i++) {
        ph_entry line = {
            .location = ph_location_at(UNUSED_OFFSET + i, 0), .kind = PH_LINE, .count = count};
        if (!ph_node_append(profile, record, line))
            return false;
    }
    return ph_node_settle(profile, record) == PH_OK;
}

/* The record that --max-size drops last. Ids depend on the order of arrival, so they cannot break a
 * tie: all records of that total get the lines. */
static uint64_t largest_total(const ph_profile *profile)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const ph_node *record = profile->contexts.items[i].record;
        largest = ph_count_max(largest, record ? record->total : 0);
    }
    return largest;
}

ph_status ph_raise_missed(ph_transformed *result, ph_error *err)
{
    const ph_profile *current = result->profile;
    line_totals lines = {0};
    for (size_t i = 0; i < current->contexts.count; i++) {
        if (current->contexts.items[i].record)
            count_lines(current->contexts.items[i].record, &lines);
    }
    if (!lines.missed || !lines.sampled)
        return PH_OK;
    uint64_t factor = MISSED_COUNT * (SAMPLED_TO_MISSED * lines.missed / lines.sampled + 2);
    if (ph_count_max(lines.sampled, ph_profile_samples(current)) > UINT64_MAX / 2 / factor)
        return PH_OK;
    ph_status status = ph_transformed_own(result, err);
    if (status != PH_OK)
        return status;

    ph_profile *profile = result->owned;
    ph_profile_scale(profile, (ph_weight){factor, 1});
    uint64_t total = lines.sampled * factor + lines.missed * MISSED_COUNT;
    uint64_t largest = largest_total(profile);
    for (size_t i = 0; i < profile->contexts.count; i++) {
        ph_node *record = profile->contexts.items[i].record;
        if (record && (!raise_missed(profile, record) ||
                       (record->total == largest && !lower_cold_threshold(profile, record, total))))
            return ph_fail_memory(err);
    }
    result->report.count_factor = factor;
    return PH_OK;
}
