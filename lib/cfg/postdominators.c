/* postdominators.c: dominators of the reversed graph, from LLVM's choice of roots.
 *
 * LLVM takes the first block that leads to no root yet, searches from it, and makes the last block
 * found a root. In the end it drops the roots that lead to others, which leaves one in each
 * component that has no way out. */
#include "cfg/postdominators.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const ph_shape *shape;
    const ph_components *cycles;
    ph_digraph sorted; /* the successors, by block number */
    bool *is_root;
    uint32_t *root_reached; /* by block, or PH_NONE */
    uint32_t *seen_from;    /* by block: 1 + the start of the last search that saw it */
    uint32_t *stack;
    ph_step_budget budget;
} root_finder;

static bool is_dead_end(const root_finder *f, uint32_t component)
{
    const ph_digraph *members = &f->cycles->members;
    for (uint32_t i = members->first[component]; i < members->first[component + 1]; i++) {
        uint32_t block = members->to[i];
        for (uint32_t e = f->sorted.first[block]; e < f->sorted.first[block + 1]; e++) {
            if (f->cycles->component[f->sorted.to[e]] != component)
                return false;
        }
    }
    return true;
}

/* The last block of a depth-first search that takes the highest successor first. */
static uint32_t furthest_from(root_finder *f, uint32_t start)
{
    uint32_t height = 0, last = start;
    f->stack[height++] = start;
    while (height > 0 && ph_step_budget_spend(&f->budget, 1)) {
        uint32_t block = f->stack[--height];
        if (f->seen_from[block] == start + 1)
            continue;
        f->seen_from[block] = start + 1;
        last = block;
        for (uint32_t e = f->sorted.first[block]; e < f->sorted.first[block + 1]; e++)
            f->stack[height++] = f->sorted.to[e];
    }
    return last;
}

static void add_root(root_finder *f, uint32_t block)
{
    f->is_root[block] = true;
    ph_digraph_flood(&f->shape->predecessors, block, block, f->root_reached, f->stack);
}

static void find_roots(root_finder *f)
{
    uint32_t blocks = f->sorted.count;
    memset(f->root_reached, 0xff, blocks * sizeof *f->root_reached);
    for (uint32_t block = 0; block < blocks; block++) {
        if (f->sorted.first[block] == f->sorted.first[block + 1])
            add_root(f, block);
    }
    for (uint32_t block = 0; block < blocks; block++) {
        if (f->root_reached[block] == PH_NONE)
            add_root(f, furthest_from(f, block));
    }
    const ph_digraph *members = &f->cycles->members;
    for (uint32_t component = 0; component < members->count; component++) {
        if (is_dead_end(f, component))
            continue;
        for (uint32_t i = members->first[component]; i < members->first[component + 1]; i++)
            f->is_root[members->to[i]] = false;
    }
}

bool ph_postdominators_find(const ph_shape *shape, const ph_components *cycles, ph_tree *out)
{
    uint32_t blocks = shape->successors.count;
    root_finder f = {.shape = shape,
                     .cycles = cycles,
                     .is_root = calloc(blocks, sizeof *f.is_root),
                     .root_reached = calloc(blocks, sizeof *f.root_reached),
                     .seen_from = calloc(blocks, sizeof *f.seen_from),
                     .stack =
                         calloc((size_t)blocks + shape->successors.first[blocks], sizeof *f.stack),
                     .budget = ph_step_budget_for(&shape->successors)};
    ph_digraph backwards = {0}, forwards = {0};
    ph_search search = {0};
    *out = (ph_tree){0};
    bool found = f.is_root && f.root_reached && f.seen_from && f.stack &&
                 ph_digraph_reverse(&shape->predecessors, &f.sorted);
    if (found)
        find_roots(&f);
    found = found && ph_digraph_with_root(&shape->predecessors, f.is_root, &backwards) &&
            ph_digraph_reverse(&backwards, &forwards) &&
            ph_search_from(&backwards, blocks, &search) &&
            ph_dominators_find(&search, &forwards, out);
    ph_search_clear(&search);
    ph_digraph_clear(&forwards);
    ph_digraph_clear(&backwards);
    ph_digraph_clear(&f.sorted);
    free(f.stack);
    free(f.seen_from);
    free(f.root_reached);
    free(f.is_root);
    return found;
}
