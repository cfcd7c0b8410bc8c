#include "predict/supplement.h"

#include "base/error.h"
#include "model/estimate.h"
#include "predict/instr_match.h"

#include <stdlib.h>

/* A scaled function's largest counter is this many times the threshold. */
enum { HEADROOM = 3 };

/* What the samples say of one record. */
typedef struct {
    bool sampled;
    uint64_t entries;
    uint64_t max_count;
} evidence;

typedef struct {
    const ph_profile *samples;
    const uint32_t *owners; /* by name id */
    evidence *evidence;     /* by record */
} survey;

/* The thresholds come from all counters as they do from all lines, so the counters pose as the
 * lines of one function. False when out of memory. */
static bool summarise_counters(const ph_instr_profile *instr, ph_summary *out)
{
    ph_profile *scratch = ph_profile_new();
    uint32_t name = scratch ? ph_names_intern(&scratch->names, "f", 1) : PH_NONE;
    uint32_t context =
        name != PH_NONE ? ph_contexts_intern(&scratch->contexts, PH_NONE, 0, name) : PH_NONE;
    ph_node *node = context != PH_NONE ? ph_node_new_record(scratch, context) : NULL;
    bool built = node;
    for (size_t i = 0; built && i < instr->records.count; i++) {
        const ph_instr_record *record = &instr->records.items[i];
        for (size_t j = 0; built && !ph_instr_is_marked(record) && j < record->counter_count; j++) {
            ph_entry line = {.location = node->count, .count = record->counters[j]};
            built = !line.count || ph_node_append(scratch, node, line);
        }
    }
    built =
        built && ph_profile_adopt(scratch, node) == PH_OK && ph_profile_settle(scratch) == PH_OK;
    built = built && ph_summary_compute(scratch, out, NULL) == PH_OK;
    ph_profile_free(scratch);
    return built;
}

static void credit(evidence *to, uint64_t entries, uint64_t max_count)
{
    to->sampled = true;
    to->entries = ph_count_add(to->entries, entries);
    to->max_count = ph_count_max(to->max_count, max_count);
}

/* An inlinee without a record was inlined before instrumenting, so its lines count for the function
 * around it. LLVM adds the entries of an ambiguous one to that function too. */
static void survey_instance(const survey *s, const ph_node *node, evidence *enclosing)
{
    uint32_t owner = s->owners[node->name];
    evidence *to = owner < PH_AMBIGUOUS ? &s->evidence[owner] : enclosing;
    uint64_t max_count = 0;
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_LINE)
            max_count = ph_count_max(max_count, entry->count);
        else if (entry->kind == PH_INLINEE)
            survey_instance(s, entry->inlinee, to);
    }
    if (to)
        credit(to, owner == PH_NONE ? 0 : ph_head_estimate(s->samples, node, NULL), max_count);
}

static void survey_records(const survey *s, ph_supplement_rule rule)
{
    for (size_t i = 0; i < s->samples->contexts.count; i++) {
        const ph_node *record = ph_profile_record_in_turn(s->samples, i);
        if (record && rule == PH_RULE_LLVM22)
            survey_instance(s, record, NULL);
        else if (record && s->owners[record->name] < PH_AMBIGUOUS)
            credit(&s->evidence[s->owners[record->name]], 0, ph_max_count_inside(record));
    }
}

static uint64_t scaled(uint64_t count, uint64_t numerator, uint64_t denominator)
{
    ph_uint128 result = (ph_uint128)count * numerator / denominator;
    return result < PH_INSTR_MAX_COUNT ? (uint64_t)result : PH_INSTR_MAX_COUNT;
}

/* Whether the record is to change; if so, *out says how. */
static bool decide(const ph_instr_record *record, const evidence *found, const ph_summary *summary,
                   const ph_supplement_options *options, const ph_supplement *result,
                   ph_correction *out)
{
    bool old_rule = options->rule == PH_RULE_2022;
    *out = (ph_correction){record, .samples = ph_count_max(found->entries, found->max_count)};
    if (!found->sampled || record->counter_count < options->min_counters ||
        out->samples < summary->cold_threshold ||
        (old_rule && out->samples == summary->cold_threshold))
        return false;
    for (size_t i = 0; i < record->counter_count; i++) {
        out->old_max = ph_count_max(out->old_max, record->counters[i]);
        out->zeros += !record->counters[i];
    }
    if (out->old_max > result->cold_threshold)
        return false;

    out->hot = old_rule || out->samples >= summary->hot_threshold;
    /* In single precision, as in LLVM, where 7 zeros of 10 are not more than 0.7. */
    float zero_share = (float)out->zeros / (float)record->counter_count;
    out->marked = !out->old_max || zero_share > options->zero_share;
    if (out->marked)
        return true;
    out->new_max = scaled(out->hot ? result->hot_threshold : result->cold_threshold, HEADROOM, 1);
    return old_rule ? out->new_max != out->old_max : out->new_max > out->old_max;
}

static void scale_record(ph_instr_record *record, uint64_t numerator, uint64_t denominator)
{
    for (size_t i = 0; i < record->counter_count; i++)
        record->counters[i] = scaled(record->counters[i], numerator, denominator);
    for (size_t kind = 0; kind < PH_VALUE_KINDS; kind++) {
        for (size_t i = 0; i < record->site_counts[kind]; i++) {
            ph_instr_site *site = &record->sites[kind][i];
            for (size_t j = 0; j < site->count; j++)
                site->values[j].count = scaled(site->values[j].count, numerator, denominator);
        }
    }
}

static void correct(ph_instr_record *record, const ph_correction *how, ph_supplement_rule rule)
{
    if (!how->marked) {
        scale_record(record, how->new_max, how->old_max);
        return;
    }
    size_t count = rule == PH_RULE_2022 ? record->counter_count : 1;
    for (size_t i = 0; i < count; i++)
        record->counters[i] = how->hot ? PH_INSTR_HOT : PH_INSTR_WARM;
}

static int by_samples(const void *left, const void *right, void *unused)
{
    (void)unused;
    const ph_correction *a = left;
    const ph_correction *b = right;
    return a->samples != b->samples ? ph_compare(b->samples, a->samples)
                                    : strcmp(a->record->name, b->record->name);
}

static size_t count_ambiguous(const survey *s)
{
    size_t count = 0;
    for (uint32_t name = 0; name < s->samples->names.count; name++)
        count += s->owners[name] == PH_AMBIGUOUS && ph_instance_first(s->samples, name);
    return count;
}

ph_status ph_supplement_apply(const ph_profile *samples, const ph_summary *summary,
                              const ph_supplement_options *options, ph_instr_profile *instr,
                              ph_supplement *out, ph_error *err)
{
    *out = (ph_supplement){0};
    ph_summary counters;
    if (!summarise_counters(instr, &counters))
        return ph_fail_memory(err);
    out->hot_threshold = counters.hot_threshold;
    out->cold_threshold =
        options->cold_threshold ? options->cold_threshold : counters.cold_threshold;

    uint32_t *owners = ph_instr_match(samples, instr, options->rule == PH_RULE_LLVM22);
    survey s = {samples, owners, calloc(instr->records.count + 1, sizeof *s.evidence)};
    bool allocated = owners && s.evidence;
    if (allocated) {
        survey_records(&s, options->rule);
        out->ambiguous = count_ambiguous(&s);
    }
    ph_instr_record *records = instr->records.items;
    for (size_t i = 0; allocated && i < instr->records.count; i++) {
        ph_correction correction;
        out->matched += s.evidence[i].sampled;
        if (decide(&records[i], &s.evidence[i], summary, options, out, &correction))
            allocated = PH_PUSH(&out->corrections, correction);
    }
    free(s.evidence);
    free(owners);
    if (!allocated)
        return ph_fail_memory(err);

    for (size_t i = 0; i < out->corrections.count; i++) {
        const ph_correction *correction = &out->corrections.items[i];
        correct(&records[correction->record - records], correction, options->rule);
    }
    PH_SORT(&out->corrections, by_samples, NULL);
    return PH_OK;
}
