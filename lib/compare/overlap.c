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
} overlap_sums;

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
static void add_unit(overlap_sums *o, ph_side side, uint64_t count, uint64_t other_count,
                     uint64_t blocks)
{
    ph_side other = ph_other_side(side);
    agree(&o->samples, count, other_count);
    agree(&o->hot_blocks, count >= o->hot_thresholds[side] ? blocks : 0,
          other_count >= o->hot_thresholds[other] ? blocks : 0);
    o->distance += to_fixed(
        apart(share(count, o->function_sums[side]), share(other_count, o->function_sums[other])));
}

static void compare_nodes(overlap_sums *o, const ph_node *base, const ph_node *newer);

/* What both nodes have is counted from the base's side. */
static void compare_entries(overlap_sums *o, ph_side side, const ph_node *node,
                            const ph_node *other)
{
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_LINE) {
            const ph_entry *line = ph_node_find(other, entry->location, PH_LINE, 0);
            if (!line || side == PH_BASE)
                add_unit(o, side, entry->count, line ? line->count : 0, 1);
        } else if (entry->kind == PH_INLINEE) {
            const ph_node *paired = ph_paired_inlinee(o->pairing, side, entry->inlinee, other);
            if (!paired) {
                lines alone = lines_of(entry->inlinee, o->hot_thresholds[side]);
                add_unit(o, side, alone.sum, 0, alone.hot);
            } else if (side == PH_BASE) {
                compare_nodes(o, entry->inlinee, paired);
            }
        }
    }
}

static void compare_nodes(overlap_sums *o, const ph_node *base, const ph_node *newer)
{
    compare_entries(o, PH_BASE, base, newer);
    compare_entries(o, PH_NEW, newer, base);
}

static void compare_records(overlap_sums *o, const ph_node *base, const ph_node *newer)
{
    lines before = lines_of(base, o->hot_thresholds[PH_BASE]);
    lines after = lines_of(newer, o->hot_thresholds[PH_NEW]);
    agree(&o->functions, 1, 1);
    agree(&o->hot_functions, before.hot > 0, after.hot > 0);

    o->function_sums[PH_BASE] = before.sum;
    o->function_sums[PH_NEW] = after.sum;
    o->distance = 0;
    compare_nodes(o, base, newer);
    double alike = 1 - (double)o->distance / (double)FIXED_ONE / 2;
    double base_weight = share(before.sum, o->profile_sums[PH_BASE]);
    double new_weight = share(after.sum, o->profile_sums[PH_NEW]);
    if (alike > 0)
        o->similarity +=
            to_fixed(alike * (1 - apart(base_weight, new_weight)) * (base_weight + new_weight) / 2);
}

static void add_records(overlap_sums *o, ph_side side)
{
    const ph_profile *profile = o->pairing->profiles[side];
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const ph_node *record = ph_profile_record_in_turn(profile, i);
        if (!record)
            continue;
        const ph_node *paired = ph_paired_record(o->pairing, side, i);
        if (!paired) {
            lines alone = lines_of(record, o->hot_thresholds[side]);
            agree(&o->functions, 1, 0);
            agree(&o->hot_functions, alone.hot > 0, 0);
            o->function_sums[side] = alone.sum;
            add_unit(o, side, alone.sum, 0, alone.hot);
        } else if (side == PH_BASE) {
            compare_records(o, record, paired);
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
static uint64_t per_million(agreement tally)
{
    ph_uint128 both = tally.both < tally.either ? tally.both : tally.either;
    return both ? (uint64_t)((both * PH_FULL_OVERLAP + tally.either / 2) / tally.either) : 0;
}

ph_overlap ph_overlap_measure(const ph_pairing *pairing, const uint64_t hot_thresholds[PH_SIDES])
{
    overlap_sums o = {.pairing = pairing,
                      .hot_thresholds = hot_thresholds,
                      .profile_sums = {[PH_BASE] = sum_of_profile(pairing->profiles[PH_BASE]),
                                       [PH_NEW] = sum_of_profile(pairing->profiles[PH_NEW])}};
    add_records(&o, PH_BASE);
    add_records(&o, PH_NEW);
    return (ph_overlap){
        .sums = {[PH_BASE] = o.profile_sums[PH_BASE], [PH_NEW] = o.profile_sums[PH_NEW]},
        .similarity = per_million((agreement){o.similarity, FIXED_ONE}),
        .samples = per_million(o.samples),
        .functions = per_million(o.functions),
        .hot_functions = per_million(o.hot_functions),
        .hot_blocks = per_million(o.hot_blocks),
    };
}
