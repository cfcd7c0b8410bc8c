/* dominators.c: Lengauer and Tarjan's algorithm, on the numbers of a depth-first search. */
#include "cfg/flow.h"

#include <stdlib.h>

typedef struct {
    uint32_t semi;
    uint32_t dominator;
    uint32_t ancestor; /* in the forest of what is processed; PH_NONE for a root there */
    uint32_t best;     /* the vertex with the least `semi` on the way to `ancestor` */
    uint32_t bucket;   /* the first vertex whose `semi` this is */
    uint32_t next_in_bucket;
} vertex;

/* The vertex with the least `semi` on the way up from `start`, which this shortens. */
static uint32_t evaluate(vertex *v, uint32_t *stack, uint32_t start)
{
    uint32_t height = 0;
    if (v[start].ancestor == PH_NONE)
        return start;
    for (uint32_t at = start; v[v[at].ancestor].ancestor != PH_NONE; at = v[at].ancestor)
        stack[height++] = at;
    while (height > 0) {
        vertex *lower = &v[stack[--height]];
        const vertex *upper = &v[lower->ancestor];
        if (v[upper->best].semi < v[lower->best].semi)
            lower->best = upper->best;
        lower->ancestor = upper->ancestor;
    }
    return v[start].best;
}

static void find_semidominators(const ph_search *search, const ph_digraph *predecessors, vertex *v,
                                uint32_t *stack)
{
    for (uint32_t i = 0; i < search->reached; i++)
        v[i] = (vertex){.semi = i, .ancestor = PH_NONE, .best = i, .bucket = PH_NONE};
    for (uint32_t i = search->reached; i-- > 1;) {
        uint32_t node = search->preorder[i];
        for (uint32_t e = predecessors->first[node]; e < predecessors->first[node + 1]; e++) {
            uint32_t from = search->number[predecessors->to[e]];
            uint32_t semi = from == PH_NONE ? i : v[evaluate(v, stack, from)].semi;
            v[i].semi = semi < v[i].semi ? semi : v[i].semi;
        }
        v[i].next_in_bucket = v[v[i].semi].bucket;
        v[v[i].semi].bucket = i;
        uint32_t parent = v[i].ancestor = search->number[search->parent[node]];
        for (uint32_t at = v[parent].bucket; at != PH_NONE; at = v[at].next_in_bucket) {
            uint32_t best = evaluate(v, stack, at);
            v[at].dominator = v[best].semi < v[at].semi ? best : parent;
        }
        v[parent].bucket = PH_NONE;
    }
}

bool ph_dominators_find(const ph_search *search, const ph_digraph *predecessors, ph_tree *out)
{
    vertex *v = calloc(search->reached + 1, sizeof *v);
    uint32_t *stack = calloc(search->reached + 1, sizeof *stack);
    bool allocated = ph_tree_allocate(out, predecessors->count) && v && stack;
    if (allocated) {
        find_semidominators(search, predecessors, v, stack);
        for (uint32_t i = 1; i < search->reached; i++) {
            if (v[i].dominator != v[i].semi)
                v[i].dominator = v[v[i].dominator].dominator;
            out->parent[search->preorder[i]] = search->preorder[v[i].dominator];
        }
        ph_tree_number(out, search->preorder, search->reached);
    }
    free(v);
    free(stack);
    return allocated;
}
