#include "cfg/flow.h"

#include <stdlib.h>
#include <string.h>

static uint32_t *filled(size_t count, int byte)
{
    uint32_t *items = malloc((count + 1) * sizeof *items);
    return items ? memset(items, byte, (count + 1) * sizeof *items) : NULL;
}

enum { ZEROS = 0, NONES = 0xff };

bool ph_flow_allocate(ph_flow *out, size_t nodes, size_t edges)
{
    *out = (ph_flow){(uint32_t)nodes, filled(nodes + 1, ZEROS), filled(edges, ZEROS)};
    return out->first && out->to;
}

bool ph_flow_of_cfg(const ph_cfg *cfg, ph_flow *out)
{
    if (!ph_flow_allocate(out, cfg->blocks.count, cfg->edges.count))
        return false;
    for (size_t i = 0; i < cfg->blocks.count; i++)
        out->first[i + 1] = out->first[i] + cfg->blocks.items[i].edges.count;
    for (size_t i = 0; i < cfg->edges.count; i++)
        out->to[i] = cfg->edges.items[i].target;
    return true;
}

bool ph_flow_reverse(const ph_flow *flow, ph_flow *out)
{
    uint32_t edges = flow->first[flow->count];
    if (!ph_flow_allocate(out, flow->count, edges))
        return false;
    /* Each start is kept one place up, and filling its list moves it into place. */
    for (uint32_t i = 0; i < edges; i++)
        out->first[flow->to[i] + 2]++;
    for (uint32_t node = 1; node < flow->count; node++)
        out->first[node + 1] += out->first[node];
    for (uint32_t node = 0; node < flow->count; node++) {
        for (uint32_t i = flow->first[node]; i < flow->first[node + 1]; i++)
            out->to[out->first[flow->to[i] + 1]++] = node;
    }
    return true;
}

bool ph_flow_with_root(const ph_flow *flow, const bool *roots, ph_flow *out)
{
    uint32_t edges = flow->first[flow->count];
    if (!ph_flow_allocate(out, (size_t)flow->count + 1, (size_t)edges + flow->count))
        return false;
    memcpy(out->first, flow->first, (flow->count + 1) * sizeof *out->first);
    memcpy(out->to, flow->to, edges * sizeof *out->to);
    for (uint32_t node = 0; node < flow->count; node++) {
        if (!roots || roots[node])
            out->to[edges++] = node;
    }
    out->first[out->count] = edges;
    return true;
}

uint32_t ph_flow_flood(const ph_flow *flow, uint32_t start, uint32_t label, uint32_t *labels,
                       uint32_t *found)
{
    uint32_t count = 0;
    labels[found[count++] = start] = label;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t e = flow->first[found[i]]; e < flow->first[found[i] + 1]; e++) {
            if (labels[flow->to[e]] == PH_NONE)
                labels[found[count++] = flow->to[e]] = label;
        }
    }
    return count;
}

void ph_flow_clear(ph_flow *flow)
{
    free(flow->first);
    free(flow->to);
    *flow = (ph_flow){0};
}

bool ph_search_from(const ph_flow *flow, uint32_t root, ph_search *out)
{
    size_t count = flow->count;
    *out = (ph_search){0, filled(count, ZEROS), filled(count, ZEROS), filled(count, NONES),
                       filled(count, NONES)};
    uint32_t *taken = filled(count, ZEROS);
    bool allocated = taken && out->preorder && out->reverse_postorder && out->number && out->parent;
    uint32_t unplaced = flow->count;
    for (uint32_t node = root; allocated && node != PH_NONE;) {
        if (out->number[node] == PH_NONE) {
            out->number[node] = out->reached;
            out->preorder[out->reached++] = node;
        }
        uint32_t edge = flow->first[node] + taken[node]++;
        if (edge == flow->first[node + 1]) {
            out->reverse_postorder[--unplaced] = node;
            node = out->parent[node];
        } else if (out->number[flow->to[edge]] == PH_NONE) {
            out->parent[flow->to[edge]] = node;
            node = flow->to[edge];
        }
    }
    if (allocated)
        memmove(out->reverse_postorder, out->reverse_postorder + unplaced,
                out->reached * sizeof(uint32_t));
    free(taken);
    return allocated;
}

void ph_search_clear(ph_search *search)
{
    free(search->preorder);
    free(search->reverse_postorder);
    free(search->number);
    free(search->parent);
    *search = (ph_search){0};
}

bool ph_tree_allocate(ph_tree *out, size_t nodes)
{
    *out = (ph_tree){filled(nodes, NONES), filled(nodes, ZEROS), filled(nodes, ZEROS)};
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
