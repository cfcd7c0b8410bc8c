/* Each region, innermost first, spreads a full mass from its headers over its members. What does
 * not come back to a header tells how often the region goes round. From then on it acts as one
 * block, whose edges are its exits. A frequency is the product of all that on the way in. */
#include "cfg/frequency.h"

#include "cfg/real.h"
#include "cfg/regions.h"
#include "cfg/shares.h"

#include <stdlib.h>
#include <string.h>

enum { HOTTEST_BITS = 54, ENDLESS_ROUNDS = 4096 };

/* A block or a region. The blocks come first, by rank, so each part precedes the one around it. */
typedef struct {
    size_t around;  /* the region that it is a member of */
    uint64_t mass;  /* in that region */
    ph_real factor; /* its rounds for each entry; in the end, for each call of the function */
} part;

/* The outermost part so far that goes by a rank. */
typedef struct {
    size_t part;
    bool is_header;
    uint64_t returned; /* to it, as a header */
    ph_shares exits;   /* if it is a region */
} member;

typedef struct {
    const ph_cfg *cfg;
    const ph_search *search;
    const ph_odds *odds;
    ph_regions regions;
    part *parts;
    member *members;
    uint32_t *leaders;
    ph_step_budget budget;
    size_t current;  /* the part whose mass is being spread */
    ph_shares exits; /* from that */
    ph_shares shares;
} spreader;

static ph_real real_of_mass(uint64_t mass)
{
    return mass == PH_FULL_MASS ? ph_real_of(1, 0) : ph_real_of(mass + 1, -64);
}

static const ph_block *block_at(const spreader *s, uint32_t rank)
{
    return &s->cfg->blocks.items[s->search->reverse_postorder[rank]];
}

static bool add_share(spreader *s, uint32_t rank, uint64_t weight)
{
    return PH_PUSH(&s->shares, (ph_share){ph_leader_of(s->leaders, rank), weight});
}

static bool list_edges(spreader *s, uint32_t rank)
{
    member *from = &s->members[rank];
    bool going = true;
    s->shares.count = 0;
    if (from->part == rank) {
        ph_run edges = block_at(s, rank)->edges;
        for (uint32_t i = edges.first; going && i < edges.first + edges.count; i++)
            going = add_share(s, s->regions.rank[s->cfg->edges.items[i].target],
                              s->odds[i].probability);
    }
    for (size_t i = 0; going && i < from->exits.count; i++)
        going = add_share(s, from->exits.items[i].target, from->exits.items[i].amount);
    free(from->exits.items);
    from->exits = (ph_shares){0};
    return going;
}

static size_t region_of(const spreader *s, uint32_t rank)
{
    return s->parts[s->members[rank].part].around;
}

/* An exit is split anew in each region that it leaves, which is quadratic if many leave a deep
 * nest. Once the budget runs out, those from `first` on give all their mass to the one that leads
 * farthest out. Any other could make a loop on the way seem endless. */
static void hand_on_exits(spreader *s, size_t first)
{
    size_t count = s->exits.count - first;
    if (!count || ph_step_budget_spend(&s->budget, count))
        return;
    ph_share *lump = &s->exits.items[first];
    for (const ph_share *other = lump + 1; other < lump + count; other++) {
        lump->amount += other->amount;
        if (region_of(s, other->target) > region_of(s, lump->target))
            lump->target = other->target;
    }
    s->exits.count = first + 1;
}

static bool spread_member(spreader *s, uint32_t rank)
{
    size_t from = s->members[rank].part;
    size_t earlier_exits = s->exits.count;
    if (!list_edges(s, rank) || !ph_shares_split(&s->shares, s->parts[from].mass))
        return false;
    for (size_t i = 0; i < s->shares.count; i++) {
        ph_share share = s->shares.items[i];
        member *to = &s->members[share.target];
        part *target = &s->parts[to->part];
        if (target->around != s->current) {
            if (!PH_PUSH(&s->exits, share))
                return false;
        } else if (to->is_header) {
            to->returned = ph_count_add(to->returned, share.amount);
        } else {
            target->mass = ph_count_add(target->mass, share.amount);
        }
    }
    if (from != rank)
        hand_on_exits(s, earlier_exits);
    return true;
}

/* Headers that have no share keep the mass that they have. */
static bool split_among_headers(spreader *s)
{
    if (!ph_shares_split(&s->shares, PH_FULL_MASS))
        return false;
    for (size_t i = 0; i < s->shares.count; i++)
        s->parts[s->members[s->shares.items[i].target].part].mass = s->shares.items[i].amount;
    return true;
}

/* Gives each header that has no weight the one passed. LLVM takes these from a hash table. */
static bool add_unweighted_headers(spreader *s, const uint32_t *headers, uint32_t count,
                                   uint64_t weight)
{
    ph_shares places = {0};
    bool going = true;
    for (uint32_t i = 0; going && i < count; i++) {
        if (!(block_at(s, headers[i])->facts & PH_HAS_HEADER_WEIGHT))
            going = PH_PUSH(&places, (ph_share){i, weight});
    }
    going = going && ph_shares_hash(&places, count);
    for (size_t i = 0; going && i < places.count; i++)
        going = add_share(s, headers[places.items[i].target], weight);
    free(places.items);
    return going;
}

static bool enter_irreducible(spreader *s, const uint32_t *headers, uint32_t count, bool *weighted)
{
    uint64_t lightest = 1;
    s->shares.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ph_block *block = block_at(s, headers[i]);
        if (!(block->facts & PH_HAS_HEADER_WEIGHT))
            continue;
        if (!*weighted || block->header_weight < lightest)
            lightest = block->header_weight;
        *weighted = true;
        if (block->header_weight && !add_share(s, headers[i], block->header_weight))
            return false;
    }
    return (!lightest || add_unweighted_headers(s, headers, count, lightest)) &&
           split_among_headers(s);
}

/* What came back to each header is a better guess at its mass than the even split was. */
static bool reweigh_headers(spreader *s, const uint32_t *headers, uint32_t count)
{
    s->shares.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t returned = s->members[headers[i]].returned;
        if (returned && !add_share(s, headers[i], returned))
            return false;
    }
    return split_among_headers(s);
}

static void close_region(spreader *s, const uint32_t *ranks, uint32_t count)
{
    uint64_t leaving = PH_FULL_MASS;
    for (uint32_t i = 0; i < count; i++) {
        leaving = ph_count_less(leaving, s->members[ranks[i]].returned);
        s->leaders[ranks[i]] = ranks[0];
    }
    s->parts[s->current].factor = leaving
                                      ? ph_real_quotient(ph_real_of(1, 0), real_of_mass(leaving))
                                      : ph_real_of(ENDLESS_ROUNDS, 0);
    s->members[ranks[0]] = (member){.part = s->current, .exits = s->exits};
    s->exits = (ph_shares){0};
}

static bool spread_region(spreader *s, const ph_region *region)
{
    const uint32_t *ranks = s->regions.members.items + region->members.first;
    for (uint32_t i = 0; i < region->headers; i++)
        s->members[ranks[i]].is_header = true;
    bool irreducible = region->headers > 1;
    bool weighted = false;
    if (!irreducible)
        s->parts[s->members[ranks[0]].part].mass = PH_FULL_MASS;
    else if (!enter_irreducible(s, ranks, region->headers, &weighted))
        return false;
    for (uint32_t i = 0; i < region->members.count; i++) {
        if (!spread_member(s, ranks[i]))
            return false;
    }
    if (irreducible && !weighted && !reweigh_headers(s, ranks, region->headers))
        return false;
    close_region(s, ranks, region->members.count);
    return true;
}

static void nest_parts(spreader *s)
{
    uint32_t reached = s->search->reached;
    for (uint32_t rank = 0; rank < reached; rank++)
        s->members[rank].part = rank;
    for (size_t i = 0; i < s->regions.list.count; i++) {
        ph_run members = s->regions.list.items[i].members;
        const uint32_t *ranks = s->regions.members.items + members.first;
        for (uint32_t j = 0; j < members.count; j++)
            s->parts[s->members[ranks[j]].part].around = reached + i;
        s->members[ranks[0]].part = reached + i;
    }
}

static bool spread_all(spreader *s, uint32_t reached)
{
    s->parts = calloc(reached + s->regions.list.count, sizeof *s->parts);
    s->members = calloc(reached, sizeof *s->members);
    s->leaders = calloc(reached, sizeof *s->leaders);
    if (!s->parts || !s->members || !s->leaders)
        return false;
    nest_parts(s);
    for (uint32_t rank = 0; rank < reached; rank++) {
        s->parts[rank].factor = ph_real_of(1, 0);
        s->members[rank].part = s->leaders[rank] = rank;
    }
    for (size_t i = 0; i < s->regions.list.count; i++) {
        s->current = reached + i;
        if (!spread_region(s, &s->regions.list.items[i]))
            return false;
    }
    return true;
}

static void write_frequencies(spreader *s, uint64_t *frequencies)
{
    /* The current part is the function. The order of the products shows in their last bits. */
    for (size_t i = s->current; i-- > 0;) {
        part *inner = &s->parts[i];
        ph_real rounds = ph_real_product(s->parts[inner->around].factor, inner->factor);
        inner->factor = ph_real_product(rounds, real_of_mass(inner->mass));
    }
    ph_real hottest = s->parts[0].factor;
    for (uint32_t rank = 1; rank < s->search->reached; rank++) {
        if (ph_real_is_less(hottest, s->parts[rank].factor))
            hottest = s->parts[rank].factor;
    }
    ph_real unit = ph_real_quotient(ph_real_of(1, HOTTEST_BITS), hottest);
    memset(frequencies, 0, s->cfg->blocks.count * sizeof *frequencies);
    for (uint32_t rank = 0; rank < s->search->reached; rank++)
        frequencies[s->search->reverse_postorder[rank]] =
            ph_count_max(1, ph_real_truncate(ph_real_product(s->parts[rank].factor, unit)));
}

bool ph_frequencies_compute(const ph_cfg *cfg, const ph_shape *shape, const ph_odds *odds,
                            uint64_t *frequencies)
{
    uint32_t reached = shape->search.reached;
    spreader s = {.cfg = cfg,
                  .search = &shape->search,
                  .odds = odds,
                  .budget = ph_step_budget_for(&shape->successors)};
    bool computed = ph_regions_find(shape, &s.regions) && spread_all(&s, reached);
    if (computed)
        write_frequencies(&s, frequencies);
    for (uint32_t rank = 0; s.members && rank < reached; rank++)
        free(s.members[rank].exits.items);
    ph_regions_clear(&s.regions);
    free(s.parts);
    free(s.members);
    free(s.leaders);
    free(s.exits.items);
    free(s.shares.items);
    return computed;
}
