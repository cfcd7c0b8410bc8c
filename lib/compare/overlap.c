/* Fractions are added up in fixed point. The walk goes by ids, which follow the order of pushes,
 * and a sum of doubles would follow it too. */
#include "compare/overlap.h"

#define FIXED_ONE (UINT64_C(1) << 62)

typedef struct {
    ph_uint128 both;
    ph_uint128 either;
} agreement;

/* The lines of a node and its inlinees. */
typedef struct {
    uint64_t sum;
    uint64_t hot;
} lines;

typedef struct {
    const ph_pairing *pairing;
    const uint64_t *hot_thresholds;
    uint64_t profile_sums[PH_SIDES];
    uint64_t function_sums[PH_SIDES]; /* these two are of the function in hand */
    ph_uint128 distance;
    ph_uint128 similarity;
    agreement samples;
    agreement functions;
    agreement hot_functions;
    agreement hot_blocks;
} meter;

static lines lines_of(const ph_node *node, uint64_t hot_threshold)
{
    lines all = {0};
    PH_EACH_ENTRY (entry, node) {
        lines more = {0};
        if (entry->kind == PH_INLINEE)
            more = lines_of(entry->inlinee, hot_threshold);
        else if (entry->kind == PH_LINE)
            more = (lines){entry->count, entry->count >= hot_threshold};
        all = (lines){ph_count_add(all.sum, more.sum), all.hot + more.hot};
    }
    return all;
}

uint64_t ph_line_sum(const ph_node *node)
{
    return lines_of(node, 0).sum;
}

static void agree(agreement *tally, uint64_t a, uint64_t b)
{
    tally->both += a < b ? a : b;
    tally->either += ph_count_max(a, b);
}

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static double apart(double a, double b)
{
    return a > b ? a - b : b - a;
}

static uint64_t to_fixed(double fraction)
{
    return (uint64_t)(fraction * (double)FIXED_ONE);
}

/* A unit is a line, or all of an instance that only `side` has. */
static void add_unit(meter *m, ph_side side, uint64_t count, uint64_t other_count, uint64_t blocks)
{
    ph_side other = ph_other_side(side);
    agree(&m->samples, count, other_count);
    agree(&m->hot_blocks, count >= m->hot_thresholds[side] ? blocks : 0,
          other_count >= m->hot_thresholds[other] ? blocks : 0);
    m->distance += to_fixed(
        apart(share(count, m->function_sums[side]), share(other_count, m->function_sums[other])));
}

static void compare_nodes(meter *m, const ph_node *base, const ph_node *newer);

/* What both nodes have is counted from the base's side. */
static void compare_entries(meter *m, ph_side side, const ph_node *node, const ph_node *other)
{
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_LINE) {
            const ph_entry *line = ph_node_find(other, entry->location, PH_LINE, 0);
            if (!line || side == PH_BASE)
                add_unit(m, side, entry->count, line ? line->count : 0, 1);
        } else if (entry->kind == PH_INLINEE) {
            const ph_node *paired = ph_paired_inlinee(m->pairing, side, entry->inlinee, other);
            if (!paired) {
                lines alone = lines_of(entry->inlinee, m->hot_thresholds[side]);
                add_unit(m, side, alone.sum, 0, alone.hot);
            } else if (side == PH_BASE) {
                compare_nodes(m, entry->inlinee, paired);
            }
        }
    }
}

static void compare_nodes(meter *m, const ph_node *base, const ph_node *newer)
{
    compare_entries(m, PH_BASE, base, newer);
    compare_entries(m, PH_NEW, newer, base);
}

static void compare_records(meter *m, const ph_node *base, const ph_node *newer)
{
    lines before = lines_of(base, m->hot_thresholds[PH_BASE]);
    lines after = lines_of(newer, m->hot_thresholds[PH_NEW]);
    agree(&m->functions, 1, 1);
    agree(&m->hot_functions, before.hot > 0, after.hot > 0);

    m->function_sums[PH_BASE] = before.sum;
    m->function_sums[PH_NEW] = after.sum;
    m->distance = 0;
    compare_nodes(m, base, newer);
    double alike = 1 - (double)m->distance / (double)FIXED_ONE / 2;
    double base_weight = share(before.sum, m->profile_sums[PH_BASE]);
    double new_weight = share(after.sum, m->profile_sums[PH_NEW]);
    if (alike > 0)
        m->similarity +=
            to_fixed(alike * (1 - apart(base_weight, new_weight)) * (base_weight + new_weight) / 2);
}

static void add_records(meter *m, ph_side side)
{
    const ph_profile *profile = m->pairing->profiles[side];
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const ph_node *record = ph_profile_record_in_turn(profile, i);
        if (!record)
            continue;
        const ph_node *paired = ph_paired_record(m->pairing, side, i);
        if (!paired) {
            lines alone = lines_of(record, m->hot_thresholds[side]);
            agree(&m->functions, 1, 0);
            agree(&m->hot_functions, alone.hot > 0, 0);
            m->function_sums[side] = alone.sum;
            add_unit(m, side, alone.sum, 0, alone.hot);
        } else if (side == PH_BASE) {
            compare_records(m, record, paired);
        }
    }
}

static uint64_t sum_of_profile(const ph_profile *profile)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const ph_node *record = ph_profile_record_in_turn(profile, i);
        sum = ph_count_add(sum, record ? ph_line_sum(record) : 0);
    }
    return sum;
}

/* Where sums saturate, shares can add up to more than the whole. */
static uint64_t figure_of(agreement tally)
{
    ph_uint128 both = tally.both < tally.either ? tally.both : tally.either;
    return both ? (uint64_t)((both * PH_FULL_OVERLAP + tally.either / 2) / tally.either) : 0;
}

ph_overlap ph_overlap_measure(const ph_pairing *pairing, const uint64_t hot_thresholds[PH_SIDES])
{
    meter m = {.pairing = pairing,
               .hot_thresholds = hot_thresholds,
               .profile_sums = {[PH_BASE] = sum_of_profile(pairing->profiles[PH_BASE]),
                                [PH_NEW] = sum_of_profile(pairing->profiles[PH_NEW])}};
    add_records(&m, PH_BASE);
    add_records(&m, PH_NEW);
    return (ph_overlap){
        .sums = {[PH_BASE] = m.profile_sums[PH_BASE], [PH_NEW] = m.profile_sums[PH_NEW]},
        .similarity = figure_of((agreement){m.similarity, FIXED_ONE}),
        .samples = figure_of(m.samples),
        .functions = figure_of(m.functions),
        .hot_functions = figure_of(m.hot_functions),
        .hot_blocks = figure_of(m.hot_blocks),
    };
}
