/* rarity.c: spreads rarity backwards from the blocks that show it.
 *
 * A block's region is its innermost natural loop or, outside any, its component if that has several
 * blocks. An edge has the rarity of its target, or of the target's region if it enters that. A
 * block or region takes the commonest rarity among its ways out, once all of those have one.
 *
 * A rarity that is set stays, so the result depends on the order of work, which is LLVM's. */
#include "cfg/rarity.h"

#include "cfg/postdominators.h"

#include <stdlib.h>

/* How many edges have each rarity. */
typedef struct {
    int32_t edges[PH_RARITY_UNKNOWN + 1];
} tally;

typedef struct {
    uint32_t region; /* a loop's header; the number of blocks plus a component; or PH_NONE */
    ph_rarity rarity;
    tally edges;
} block_state;

typedef struct {
    uint32_t source;
    uint32_t edge;
} arrival;

typedef PH_ARRAY(uint32_t) stack;

typedef struct {
    const ph_cfg *cfg;
    const ph_shape *shape;
    uint32_t count; /* of blocks */
    ph_components cycles;
    ph_tree postdominators;
    block_state *blocks;
    ph_rarity *regions;
    arrival *arrivals; /* in the places of shape->predecessors, but in LLVM's order */
    /* One edge can leave thousands of nested loops, so their exits are counted in a Fenwick tree
     * over the loops in preorder: plus one where an edge starts, minus one where it stays. */
    tally *loop_exits;
    tally *component_exits;
    stack pending_blocks;
    stack pending_regions;
    ph_step_budget budget;
    bool out_of_memory;
    ph_edge_estimate *estimates;
} estimator;

static void push(estimator *e, stack *pending, uint32_t item)
{
    e->out_of_memory |= !PH_PUSH(pending, item);
}

/* Whether a step from one block to the other enters a region. The way back then leaves it. */
static bool enters(const estimator *e, uint32_t from, uint32_t to)
{
    uint32_t region = e->blocks[to].region;
    return region < e->count ? !ph_loop_contains(e->shape, region, from)
                             : region != PH_NONE && region != e->blocks[from].region;
}

static void add_at_loop(estimator *e, uint32_t loop, ph_rarity rarity, int32_t change)
{
    if (loop == PH_NONE)
        return;
    for (uint32_t i = e->shape->loops.enter[loop] + 1; i <= e->count; i += i & -i)
        e->loop_exits[i].edges[rarity] += change;
}

static void count_edge(estimator *e, arrival way, ph_rarity rarity, int32_t change)
{
    const ph_shape *shape = e->shape;
    uint32_t target = shape->successors.to[way.edge];
    e->blocks[way.source].edges.edges[rarity] += change;
    if (e->cycles.component[way.source] != e->cycles.component[target])
        e->component_exits[e->cycles.component[way.source]].edges[rarity] += change;
    uint32_t stays_in = shape->loop[target];
    if (stays_in != PH_NONE && !ph_loop_contains(shape, stays_in, way.source))
        stays_in = shape->loops.parent[stays_in];
    if (shape->loop[way.source] != PH_NONE && shape->loop[way.source] != stays_in) {
        add_at_loop(e, shape->loop[way.source], rarity, change);
        add_at_loop(e, stays_in, rarity, -change);
    }
}

static void set_edge(estimator *e, arrival way, ph_rarity rarity)
{
    count_edge(e, way, PH_RARITY_UNKNOWN, -1);
    count_edge(e, way, rarity, 1);
    e->estimates[way.edge].rarity = rarity;
}

static int32_t count_before(const estimator *e, uint32_t place, ph_rarity rarity)
{
    int32_t sum = 0;
    for (; place > 0; place &= place - 1)
        sum += e->loop_exits[place].edges[rarity];
    return sum;
}

static tally exits_of(const estimator *e, uint32_t region)
{
    if (region >= e->count)
        return e->component_exits[region - e->count];
    uint32_t start = e->shape->loops.enter[region], end = start + e->shape->loops.size[region];
    tally exits;
    for (ph_rarity rarity = 0; rarity <= PH_RARITY_UNKNOWN; rarity++)
        exits.edges[rarity] = count_before(e, end, rarity) - count_before(e, start, rarity);
    return exits;
}

static ph_rarity commonest(tally ways_out)
{
    ph_rarity found = PH_RARITY_UNKNOWN;
    for (ph_rarity rarity = 0; rarity <= PH_RARITY_UNKNOWN; rarity++)
        found = ways_out.edges[rarity] ? rarity : found;
    return found;
}

static void set_block(estimator *e, uint32_t block, ph_rarity rarity)
{
    const uint32_t *first = e->shape->predecessors.first;
    e->blocks[block].rarity = rarity;
    for (const arrival *way = e->arrivals + first[block]; way < e->arrivals + first[block + 1];
         way++) {
        if (!enters(e, way->source, block))
            set_edge(e, *way, rarity);
        if (e->estimates[way->edge].leaves_loop)
            push(e, &e->pending_regions, e->blocks[way->source].region);
        else
            push(e, &e->pending_blocks, way->source);
    }
}

/* Sets the block, and the dominators in its region that always lead to it. */
static void spread(estimator *e, uint32_t block, ph_rarity rarity)
{
    for (uint32_t at = block; at != PH_NONE && ph_tree_covers(&e->postdominators, block, at);
         at = e->shape->dominators.parent[at]) {
        if (e->blocks[at].region == e->blocks[block].region) {
            if (e->blocks[at].rarity != PH_RARITY_UNKNOWN)
                return;
            set_block(e, at, rarity);
        } else if (!ph_step_budget_spend(&e->budget, 1)) {
            return;
        } else if (enters(e, block, at)) {
            push(e, &e->pending_regions, e->blocks[at].region);
        }
    }
}

/* For a block by which a region that has just got its rarity may be entered. */
static void set_entrance(estimator *e, uint32_t region, uint32_t block)
{
    const uint32_t *first = e->shape->predecessors.first;
    for (const arrival *way = e->arrivals + first[block]; way < e->arrivals + first[block + 1];
         way++) {
        if (e->blocks[block].region == region && enters(e, way->source, block))
            set_edge(e, *way, e->regions[region]);
        if (region < e->count)
            push(e, &e->pending_blocks, way->source);
        else if (e->cycles.component[way->source] != e->cycles.component[block])
            push(e, &e->pending_blocks, block);
    }
}

static void try_region(estimator *e, uint32_t region)
{
    if (e->regions[region] != PH_RARITY_UNKNOWN)
        return;
    ph_rarity rarity = commonest(exits_of(e, region));
    if (rarity == PH_RARITY_UNKNOWN)
        return;
    /* A loop that is never left can still be entered once. */
    e->regions[region] = rarity == PH_RARITY_NEVER ? PH_RARITY_NORETURN : rarity;
    if (region < e->count) {
        set_entrance(e, region, region);
        return;
    }
    const ph_digraph *members = &e->cycles.members;
    uint32_t component = region - e->count;
    for (uint32_t i = members->first[component]; i < members->first[component + 1]; i++)
        set_entrance(e, region, members->to[i]);
}

static void try_block(estimator *e, uint32_t block)
{
    ph_rarity rarity = commonest(e->blocks[block].edges);
    if (e->blocks[block].rarity == PH_RARITY_UNKNOWN && rarity != PH_RARITY_UNKNOWN &&
        e->shape->search.number[block] != PH_NONE)
        spread(e, block, rarity);
}

static ph_rarity own_rarity(const ph_block *block)
{
    if (block->terminator == PH_ENDS_UNREACHABLE)
        return block->facts & PH_HAS_NORETURN_CALL ? PH_RARITY_NORETURN : PH_RARITY_NEVER;
    if (block->facts & PH_IS_EXCEPTION_PAD)
        return PH_RARITY_UNWIND;
    return block->facts & PH_HAS_COLD_CALL ? PH_RARITY_COLD : PH_RARITY_UNKNOWN;
}

static int compare_arrivals(const void *a, const void *b, void *cfg)
{
    uint32_t left = ((const arrival *)a)->edge, right = ((const arrival *)b)->edge;
    const ph_cfg_edge *edges = ((const ph_cfg *)cfg)->edges.items;
    int order = ph_compare(edges[left].target, edges[right].target);
    order = order ? order : ph_compare(edges[left].use_rank, edges[right].use_rank);
    return order ? order : ph_compare(left, right);
}

static void find_regions(estimator *e)
{
    const ph_shape *shape = e->shape;
    for (uint32_t block = 0; block < e->count; block++) {
        uint32_t region = shape->loop[block], component = e->cycles.component[block];
        const uint32_t *members = &e->cycles.members.first[component];
        if (region == PH_NONE && members[1] - members[0] > 1 &&
            shape->search.number[block] != PH_NONE)
            region = e->count + component;
        e->blocks[block] = (block_state){.region = region, .rarity = PH_RARITY_UNKNOWN};
        e->regions[block] = e->regions[e->count + block] = PH_RARITY_UNKNOWN;
    }
    for (uint32_t block = 0; block < e->count; block++) {
        const ph_digraph *next = &shape->successors;
        for (uint32_t edge = next->first[block]; edge < next->first[block + 1]; edge++) {
            e->arrivals[edge] = (arrival){block, edge};
            e->estimates[edge] =
                (ph_edge_estimate){PH_RARITY_UNKNOWN, enters(e, next->to[edge], block)};
            count_edge(e, e->arrivals[edge], PH_RARITY_UNKNOWN, 1);
        }
    }
}

static void spread_all(estimator *e)
{
    ph_sort(e->arrivals, e->cfg->edges.count, sizeof *e->arrivals, compare_arrivals, e->cfg);
    for (uint32_t i = 0; i < e->shape->search.reached; i++) {
        uint32_t block = e->shape->search.reverse_postorder[i];
        ph_rarity rarity = own_rarity(&e->cfg->blocks.items[block]);
        if (rarity != PH_RARITY_UNKNOWN)
            spread(e, block, rarity);
    }
    while (e->pending_regions.count || e->pending_blocks.count) {
        while (e->pending_regions.count)
            try_region(e, e->pending_regions.items[--e->pending_regions.count]);
        while (e->pending_blocks.count)
            try_block(e, e->pending_blocks.items[--e->pending_blocks.count]);
    }
}

static bool shows_any_rarity(const ph_cfg *cfg)
{
    for (size_t i = 0; i < cfg->blocks.count; i++) {
        if (own_rarity(&cfg->blocks.items[i]) != PH_RARITY_UNKNOWN)
            return true;
    }
    return false;
}

bool ph_rarities_estimate(const ph_cfg *cfg, const ph_shape *shape, ph_edge_estimate *estimates)
{
    size_t count = cfg->blocks.count;
    estimator e = {.cfg = cfg,
                   .shape = shape,
                   .count = (uint32_t)count,
                   .blocks = calloc(count, sizeof *e.blocks),
                   .regions = calloc(2 * count, sizeof *e.regions),
                   .arrivals = calloc(cfg->edges.count + 1, sizeof *e.arrivals),
                   .loop_exits = calloc(count + 1, sizeof *e.loop_exits),
                   .component_exits = calloc(count, sizeof *e.component_exits),
                   .budget = ph_step_budget_for(&shape->successors),
                   .estimates = estimates};
    bool allocated = e.blocks && e.regions && e.arrivals && e.loop_exits && e.component_exits &&
                     ph_components_find(&shape->successors, &shape->predecessors, &e.cycles);
    if (allocated)
        find_regions(&e);
    if (allocated && shows_any_rarity(cfg)) {
        allocated = ph_postdominators_find(shape, &e.cycles, &e.postdominators);
        if (allocated)
            spread_all(&e);
    }
    ph_tree_clear(&e.postdominators);
    ph_components_clear(&e.cycles);
    free(e.pending_regions.items);
    free(e.pending_blocks.items);
    free(e.component_exits);
    free(e.loop_exits);
    free(e.arrivals);
    free(e.regions);
    free(e.blocks);
    return allocated && !e.out_of_memory;
}
