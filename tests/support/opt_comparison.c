#include "support/opt_comparison.h"

#include "cfg/frequency.h"
#include "support/graphs.h"
#include "support/lines.h"
#include "support/run.h"

#include <inttypes.h>
#include <stdlib.h>

const ph_odds *odds_of(const ph_cfg *cfg, ph_rules rules)
{
    ph_odds *odds = keep_new((cfg->edges.count + 1) * sizeof *odds);
    ph_shape shape;
    if (!ph_shape_find(cfg, &shape) || !ph_odds_compute(cfg, &shape, rules, odds))
        fail_test("out of memory");
    ph_shape_clear(&shape);
    return odds;
}

static const uint64_t *frequencies_of(const ph_cfg *cfg, const ph_odds *odds)
{
    uint64_t *frequencies = keep_new(cfg->blocks.count * sizeof *frequencies);
    ph_shape shape;
    if (!ph_shape_find(cfg, &shape) || !ph_frequencies_compute(cfg, &shape, odds, frequencies))
        fail_test("out of memory");
    ph_shape_clear(&shape);
    return frequencies;
}

/* Moves to the next line that has the label, and returns what follows that. */
static const char *next_field(line_reader *printed, const char *label)
{
    while (line_next(printed)) {
        const char *found = memmem(printed->line, printed->length, label, strlen(label));
        if (found)
            return found + strlen(label);
    }
    fail_test("opt printed too few lines with '%s'", label);
}

/* opt prints each of several edges to one block with their sum, which it rounds only once where no
 * rule applied. */
static uint64_t sum_to(const ph_cfg *cfg, const ph_odds *odds, ph_run edges, uint32_t target)
{
    uint64_t sum = 0, count = 0;
    for (uint32_t i = edges.first; i < edges.first + edges.count; i++) {
        if (cfg->edges.items[i].target == target) {
            sum += odds[i].probability;
            count++;
        }
    }
    if (odds[edges.first].rule == PH_RULE_EVEN && sum == count * ph_probability_of(1, edges.count))
        return ph_probability_of(count, edges.count);
    return sum < PH_CERTAIN ? sum : PH_CERTAIN;
}

/* Both return the first difference, or NULL. */
static const char *compare_probabilities(const ph_cfg *cfg, const ph_odds *odds,
                                         line_reader *printed)
{
    const char *difference = NULL;
    for (uint32_t block = 0; block < cfg->blocks.count; block++) {
        ph_run edges = cfg->blocks.items[block].edges;
        for (uint32_t i = edges.first; i < edges.first + edges.count; i++) {
            uint32_t target = cfg->edges.items[i].target;
            uint64_t ours = sum_to(cfg, odds, edges, target);
            uint64_t theirs = strtoull(next_field(printed, " probability is "), NULL, 16);
            bool is_hot = memmem(printed->line, printed->length, "[HOT", 4);
            if (!difference &&
                (ours != theirs || is_hot != (ph_hot_successor(cfg, odds, block) == target)))
                difference =
                    format("%#" PRIx64 " for%.*s", ours, (int)printed->length, printed->line);
        }
    }
    return difference;
}

static const char *compare_frequencies(const ph_cfg *cfg, const uint64_t *frequencies,
                                       line_reader *printed)
{
    const char *difference = NULL;
    for (uint32_t block = 0; block < cfg->blocks.count; block++) {
        char *rest;
        uint64_t frequency = strtoull(next_field(printed, ", int = "), &rest, 10);
        static const char label[] = ", count = ";
        bool has_count = strncmp(rest, label, strlen(label)) == 0;
        uint64_t count = ph_block_count(frequencies, block, cfg->entry_count);
        if (!difference && (frequency != frequencies[block] || has_count != cfg->has_entry_count ||
                            (has_count && count != strtoull(rest + strlen(label), NULL, 10))))
            difference = format("%" PRIu64 " and %" PRIu64 " for%.*s", frequencies[block], count,
                                (int)printed->length, printed->line);
    }
    return difference;
}

static bool note(opt_verdict *verdict, const ph_cfg *cfg, const char *difference)
{
    if (difference)
        verdict->differences = format(
            "%s%s: %s\n", verdict->differences ? verdict->differences : "", cfg->name, difference);
    return difference;
}

void compare_with_opt(const char *path, ph_rules rules, opt_verdict *verdict)
{
    require_tool("opt-22");
    graph_list graphs = graphs_of(path);
    line_reader printed = {.rest =
                               run_ok(ARGS("opt-22", "-disable-output",
                                           "-passes=print<branch-prob>,print<block-freq>", path))
                                   .err};
    for (const ph_cfg *cfg = graphs.items; cfg < graphs.items + graphs.count; cfg++) {
        const ph_odds *odds = odds_of(cfg, rules);
        next_field(&printed, format("for function '%s':", cfg->name));
        verdict->compared++;
        verdict->other_probabilities +=
            note(verdict, cfg, compare_probabilities(cfg, odds, &printed));
        verdict->other_frequencies +=
            note(verdict, cfg, compare_frequencies(cfg, frequencies_of(cfg, odds), &printed));
    }
}
