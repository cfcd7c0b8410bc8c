/* cycles.c: Kosaraju's algorithm. */
#include "cfg/cycles.h"

#include <stdlib.h>
#include <string.h>

bool ph_cycles_find(const ph_shape *shape, ph_cycles *out)
{
    uint32_t blocks = shape->successors.count;
    ph_flow rooted = {0};
    ph_search search = {0};
    ph_flow *members = &out->members;
    out->component = malloc(blocks * sizeof *out->component);
    bool found = ph_flow_allocate(members, blocks, blocks) && out->component &&
                 ph_flow_with_root(&shape->successors, NULL, &rooted) &&
                 ph_search_from(&rooted, blocks, &search);
    if (found)
        memset(out->component, 0xff, blocks * sizeof *out->component);
    members->count = 0;
    for (uint32_t i = 1, placed = 0; found && i <= blocks; i++) {
        uint32_t block = search.reverse_postorder[i];
        if (out->component[block] != PH_NONE)
            continue;
        placed += ph_flow_flood(&shape->predecessors, block, members->count, out->component,
                                members->to + placed);
        members->first[++members->count] = placed;
    }
    ph_search_clear(&search);
    ph_flow_clear(&rooted);
    return found;
}

void ph_cycles_clear(ph_cycles *cycles)
{
    free(cycles->component);
    cycles->component = NULL;
    ph_flow_clear(&cycles->members);
}
