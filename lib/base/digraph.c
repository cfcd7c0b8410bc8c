#include "base/digraph.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static uint32_t *filled(size_t count, int byte)
{
    uint32_t *items = malloc((count + 1) * sizeof *items);
    return items ? memset(items, byte, (count + 1) * sizeof *items) : NULL;
}

enum { ZEROS = 0, NONES = 0xff };

bool ph_digraph_allocate(ph_digraph *out, size_t nodes, size_t edges)
{
    *out = (ph_digraph){(uint32_t)nodes, filled(nodes + 1, ZEROS), filled(edges, ZEROS)};
    return out->first && out->to;
}

bool ph_digraph_reverse(const ph_digraph *graph, ph_digraph *out)
{
    uint32_t edges = graph->first[graph->count];
    if (!ph_digraph_allocate(out, graph->count, edges))
        return false;
    /* Each start is kept one place up, and filling its list moves it into place. */
    for (uint32_t i = 0; i < edges; i++)
        out->first[graph->to[i] + 2]++;
    for (uint32_t node = 1; node < graph->count; node++)
        out->first[node + 1] += out->first[node];
    for (uint32_t node = 0; node < graph->count; node++) {
        for (uint32_t i = graph->first[node]; i < graph->first[node + 1]; i++)
            out->to[out->first[graph->to[i] + 1]++] = node;
    }
    return true;
}

bool ph_digraph_with_root(const ph_digraph *graph, const bool *roots, ph_digraph *out)
{
    uint32_t edges = graph->first[graph->count];
    if (!ph_digraph_allocate(out, (size_t)graph->count + 1, (size_t)edges + graph->count))
        return false;
    memcpy(out->first, graph->first, (graph->count + 1) * sizeof *out->first);
    memcpy(out->to, graph->to, edges * sizeof *out->to);
    for (uint32_t node = 0; node < graph->count; node++) {
        if (!roots || roots[node])
            out->to[edges++] = node;
    }
    out->first[out->count] = edges;
    return true;
}

uint32_t ph_digraph_flood(const ph_digraph *graph, uint32_t start, uint32_t label, uint32_t *labels,
                          uint32_t *found)
{
    uint32_t count = 0;
    labels[found[count++] = start] = label;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t e = graph->first[found[i]]; e < graph->first[found[i] + 1]; e++) {
            if (labels[graph->to[e]] == PH_NONE)
                labels[found[count++] = graph->to[e]] = label;
        }
    }
    return count;
}

void ph_digraph_clear(ph_digraph *graph)
{
    free(graph->first);
    free(graph->to);
    *graph = (ph_digraph){0};
}

bool ph_search_from(const ph_digraph *graph, uint32_t root, ph_search *out)
{
    size_t count = graph->count;
    *out = (ph_search){0, filled(count, ZEROS), filled(count, ZEROS), filled(count, NONES),
                       filled(count, NONES)};
    uint32_t *taken = filled(count, ZEROS);
    bool allocated = taken && out->preorder && out->reverse_postorder && out->number && out->parent;
    uint32_t unplaced = graph->count;
    for (uint32_t node = root; allocated && node != PH_NONE;) {
        if (out->number[node] == PH_NONE) {
            out->number[node] = out->reached;
            out->preorder[out->reached++] = node;
        }
        uint32_t edge = graph->first[node] + taken[node]++;
        if (edge == graph->first[node + 1]) {
            assert(unplaced > 0);
            out->reverse_postorder[--unplaced] = node;
            node = out->parent[node];
        } else if (out->number[graph->to[edge]] == PH_NONE) {
            out->parent[graph->to[edge]] = node;
            node = graph->to[edge];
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

/* Kosaraju's algorithm. */
bool ph_components_find(const ph_digraph *graph, const ph_digraph *reversed, ph_components *out)
{
    uint32_t nodes = graph->count;
    assert(reversed->count == nodes && reversed->first[nodes] == graph->first[nodes]);
    ph_digraph rooted = {0};
    ph_search search = {0};
    ph_digraph *members = &out->members;
    out->component = filled(nodes, NONES);
    bool found = ph_digraph_allocate(members, nodes, nodes) && out->component &&
                 ph_digraph_with_root(graph, NULL, &rooted) &&
                 ph_search_from(&rooted, nodes, &search);
    members->count = 0;
    /* The added root comes first. */
    for (uint32_t i = 1, placed = 0; found && i <= nodes; i++) {
        uint32_t node = search.reverse_postorder[i];
        if (out->component[node] != PH_NONE)
            continue;
        placed +=
            ph_digraph_flood(reversed, node, members->count, out->component, members->to + placed);
        members->first[++members->count] = placed;
    }
    out->number = search.number;
    search.number = NULL;
    ph_search_clear(&search);
    ph_digraph_clear(&rooted);
    return found;
}

void ph_components_clear(ph_components *components)
{
    free(components->component);
    free(components->number);
    ph_digraph_clear(&components->members);
    *components = (ph_components){0};
}
