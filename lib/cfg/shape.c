#include "cfg/shape.h"

#include <stdlib.h>

typedef struct {
    ph_shape *shape;
    uint32_t *outermost; /* by block: towards the header of the outermost loop found around it */
    PH_ARRAY(uint32_t) pending;
} loop_finder;

/* Queues the predecessors of `block` that `header` dominates. */
static bool queue_predecessors(loop_finder *f, uint32_t header, uint32_t block)
{
    const ph_digraph *from = &f->shape->predecessors;
    for (uint32_t i = from->first[block]; i < from->first[block + 1]; i++) {
        if (ph_tree_covers(&f->shape->dominators, header, from->to[i]) &&
            !PH_PUSH(&f->pending, from->to[i]))
            return false;
    }
    return true;
}

/* Walks back from the back edges, and takes an inner loop in one step. */
static bool find_loop(loop_finder *f, uint32_t header)
{
    ph_shape *shape = f->shape;
    bool going = queue_predecessors(f, header, header);
    if (f->pending.count)
        shape->loop[header] = header;
    while (going && f->pending.count) {
        uint32_t block = ph_leader_of(f->outermost, f->pending.items[--f->pending.count]);
        if (block == header)
            continue;
        f->outermost[block] = header;
        if (shape->loop[block] == block)
            shape->loops.parent[block] = header;
        else
            shape->loop[block] = header;
        going = queue_predecessors(f, header, block);
    }
    return going;
}

static bool find_loops(ph_shape *shape)
{
    uint32_t count = shape->successors.count;
    const ph_search *search = &shape->search;
    loop_finder f = {shape, calloc(count, sizeof *f.outermost), {0}};
    shape->loop = calloc(count, sizeof *shape->loop);
    bool found = ph_tree_allocate(&shape->loops, count) && f.outermost && shape->loop;
    for (uint32_t block = 0; found && block < count; block++) {
        f.outermost[block] = block;
        shape->loop[block] = PH_NONE;
    }
    for (uint32_t i = search->reached; found && i-- > 0;)
        found = find_loop(&f, search->preorder[i]);
    for (uint32_t i = 0; found && i < search->reached; i++) {
        uint32_t block = search->preorder[i];
        found = shape->loop[block] != block || PH_PUSH(&f.pending, block);
    }
    if (found)
        ph_tree_number(&shape->loops, f.pending.items, (uint32_t)f.pending.count);
    free(f.outermost);
    free(f.pending.items);
    return found;
}

bool ph_shape_find(const ph_cfg *cfg, ph_shape *out)
{
    *out = (ph_shape){0};
    return ph_digraph_of_cfg(cfg, &out->successors) &&
           ph_digraph_reverse(&out->successors, &out->predecessors) &&
           ph_search_from(&out->successors, 0, &out->search) &&
           ph_dominators_find(&out->search, &out->predecessors, &out->dominators) &&
           find_loops(out);
}

void ph_shape_clear(ph_shape *shape)
{
    ph_digraph_clear(&shape->successors);
    ph_digraph_clear(&shape->predecessors);
    ph_search_clear(&shape->search);
    ph_tree_clear(&shape->dominators);
    ph_tree_clear(&shape->loops);
    free(shape->loop);
    shape->loop = NULL;
}
