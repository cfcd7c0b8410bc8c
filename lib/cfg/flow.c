#include "cfg/flow.h"

#include <stdlib.h>
#include <string.h>

bool ph_digraph_of_cfg(const ph_cfg *cfg, ph_digraph *out)
{
    if (!ph_digraph_allocate(out, cfg->blocks.count, cfg->edges.count))
        return false;
    for (size_t i = 0; i < cfg->blocks.count; i++)
        out->first[i + 1] = out->first[i] + cfg->blocks.items[i].edges.count;
    for (size_t i = 0; i < cfg->edges.count; i++)
        out->to[i] = cfg->edges.items[i].target;
    return true;
}

bool ph_tree_allocate(ph_tree *out, size_t nodes)
{
    *out = (ph_tree){calloc(nodes + 1, sizeof *out->parent), calloc(nodes + 1, sizeof *out->enter),
                     calloc(nodes + 1, sizeof *out->size)};
    if (out->parent)
        memset(out->parent, 0xff, (nodes + 1) * sizeof *out->parent);
    return out->parent && out->enter && out->size;
}

void ph_tree_number(ph_tree *tree, const uint32_t *order, uint32_t count)
{
    /* First each node's offset within its parent, and then the offsets add up. */
    uint32_t roots_size = 0;
    for (uint32_t i = 0; i < count; i++)
        tree->size[order[i]] = 1;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t parent = tree->parent[order[i]];
        uint32_t *above = parent == PH_NONE ? &roots_size : &tree->size[parent];
        tree->enter[order[i]] = *above;
        *above += tree->size[order[i]];
    }
    for (uint32_t i = 0; i < count; i++) {
        if (tree->parent[order[i]] != PH_NONE)
            tree->enter[order[i]] += tree->enter[tree->parent[order[i]]];
    }
}

void ph_tree_clear(ph_tree *tree)
{
    free(tree->parent);
    free(tree->enter);
    free(tree->size);
    *tree = (ph_tree){0};
}
