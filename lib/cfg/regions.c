/* A level is what lies directly in a natural loop, or in none. Its cycles that miss its header are
 * the irreducible regions. Only edges into a level's members are looked at, so each edge is seen at
 * one level, however many loops it leaves. */
#include "cfg/regions.h"

#include "base/count.h"

#include <stdlib.h>

typedef enum { ENTERED, REENTERED, INNER } role;

typedef struct {
    uint32_t first_in_level; /* of a header: its level's other members, as a list by rank */
    uint32_t next_in_level;
    uint32_t component; /* the lowest rank among those that it shares a cycle with, or its own */
    role role;
} node;

typedef struct {
    const ph_shape *shape;
    ph_regions *out;
    node *nodes;
    uint32_t *leaders;           /* by rank: towards the outermost region found around it */
    PH_ARRAY(uint32_t) gathered; /* the level's components, one after another */
} finder;

/* Steps through the members that have an edge to `member`. Start it with sources_of(). */
typedef struct {
    uint32_t member;
    uint32_t next;
    uint32_t end;
    uint32_t source;
} source_reader;

static source_reader sources_of(const finder *f, uint32_t member)
{
    const uint32_t *first =
        f->shape->predecessors.first + f->shape->search.reverse_postorder[member];
    return (source_reader){.member = member, .next = first[0], .end = first[1]};
}

static bool source_next(const finder *f, source_reader *reader)
{
    while (reader->next < reader->end) {
        uint32_t rank = f->out->rank[f->shape->predecessors.to[reader->next++]];
        if (rank != PH_NONE && (reader->source = ph_leader_of(f->leaders, rank)) != reader->member)
            return true;
    }
    return false;
}

/* Taken in the order of rank, what reaches a member and is not yet claimed is its component. */
static bool gather_component(finder *f, uint32_t first)
{
    size_t visited = f->gathered.count;
    f->nodes[first].component = first;
    bool going = PH_PUSH(&f->gathered, first);
    while (going && visited < f->gathered.count) {
        for (source_reader in = sources_of(f, f->gathered.items[visited++]);
             going && source_next(f, &in);) {
            if (f->nodes[in.source].component != PH_NONE)
                continue;
            f->nodes[in.source].component = first;
            going = PH_PUSH(&f->gathered, in.source);
        }
    }
    return going;
}

static void assign_roles(finder *f, const uint32_t *members, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        node *member = &f->nodes[members[i]];
        for (source_reader in = sources_of(f, members[i]); source_next(f, &in);) {
            if (f->nodes[in.source].component != member->component)
                member->role = ENTERED;
        }
    }
    for (size_t i = 0; i < count; i++) {
        node *member = &f->nodes[members[i]];
        for (source_reader in = sources_of(f, members[i]);
             member->role == INNER && source_next(f, &in);) {
            if (in.source > members[i] && f->nodes[in.source].role != ENTERED)
                member->role = REENTERED;
        }
    }
}

static int compare_members(const void *a, const void *b, void *closure)
{
    const node *nodes = closure;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    int by_role = (nodes[left].role == INNER) - (nodes[right].role == INNER);
    return by_role ? by_role : ph_compare(left, right);
}

static bool open_region(finder *f, uint32_t headers)
{
    return PH_PUSH(&f->out->list, (ph_region){{(uint32_t)f->out->members.count, 0}, headers});
}

static bool add_member(finder *f, uint32_t first, uint32_t member)
{
    f->leaders[member] = first;
    f->out->list.items[f->out->list.count - 1].members.count++;
    return PH_PUSH(&f->out->members, member);
}

static bool add_irreducible(finder *f, uint32_t *members, size_t count)
{
    assign_roles(f, members, count);
    ph_sort(members, count, sizeof *members, compare_members, f->nodes);
    uint32_t headers = 0;
    while (headers < count && f->nodes[members[headers]].role != INNER)
        headers++;
    bool going = open_region(f, headers);
    for (size_t i = 0; going && i < count; i++)
        going = add_member(f, members[0], members[i]);
    return going;
}

static bool add_level(finder *f, uint32_t header)
{
    node *nodes = f->nodes;
    bool going = true;
    f->gathered.count = 0;
    nodes[header].component = header;
    for (uint32_t at = nodes[header].first_in_level; going && at != PH_NONE;
         at = nodes[at].next_in_level)
        going = nodes[at].component != PH_NONE || gather_component(f, at);
    for (size_t end = f->gathered.count, start = end; going && start-- > 0;) {
        uint32_t *members = f->gathered.items + start;
        if (nodes[*members].component != *members)
            continue;
        going = end - start == 1 || add_irreducible(f, members, end - start);
        end = start;
    }
    /* The header stands for the loop at the next level. */
    nodes[header].component = PH_NONE;

    going = going && open_region(f, 1) && add_member(f, header, header);
    for (uint32_t at = nodes[header].first_in_level; going && at != PH_NONE;
         at = nodes[at].next_in_level)
        going = nodes[at].component != at || add_member(f, header, at);
    return going;
}

static bool add_levels(finder *f)
{
    const ph_shape *shape = f->shape;
    for (uint32_t rank = shape->search.reached - 1; rank > 0; rank--) {
        uint32_t block = shape->search.reverse_postorder[rank];
        uint32_t loop = shape->loop[block];
        if (loop == block) {
            if (!add_level(f, rank))
                return false;
            loop = shape->loops.parent[block];
        }
        node *header = &f->nodes[loop == PH_NONE ? 0 : f->out->rank[loop]];
        f->nodes[rank].next_in_level = header->first_in_level;
        header->first_in_level = rank;
    }
    return add_level(f, 0);
}

bool ph_regions_find(const ph_shape *shape, ph_regions *out)
{
    uint32_t reached = shape->search.reached;
    *out = (ph_regions){.rank = calloc(shape->successors.count, sizeof *out->rank)};
    finder f = {.shape = shape,
                .out = out,
                .nodes = calloc(reached, sizeof *f.nodes),
                .leaders = calloc(reached, sizeof *f.leaders)};
    bool found = out->rank && f.nodes && f.leaders;
    if (found) {
        for (uint32_t block = 0; block < shape->successors.count; block++)
            out->rank[block] = PH_NONE;
        for (uint32_t rank = 0; rank < reached; rank++) {
            out->rank[shape->search.reverse_postorder[rank]] = rank;
            f.nodes[rank] = (node){PH_NONE, PH_NONE, PH_NONE, INNER};
            f.leaders[rank] = rank;
        }
        found = add_levels(&f);
    }
    free(f.nodes);
    free(f.leaders);
    free(f.gathered.items);
    return found;
}

void ph_regions_clear(ph_regions *regions)
{
    free(regions->rank);
    free(regions->list.items);
    free(regions->members.items);
    *regions = (ph_regions){0};
}
