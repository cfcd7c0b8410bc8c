/* regions.h: a graph as a nest of natural loops and irreducible regions, within the function.
 *
 * Here a block goes by its rank, which is its place in reverse post-order. A region is one member
 * of the region around it, under the rank of its own first member. */
#ifndef PH_CFG_REGIONS_H
#define PH_CFG_REGIONS_H

#include "cfg/shape.h"

/* Its members are its headers and then the others, each by rank. Apart from those that go to a
 * header, edges between members lead forward in that order. */
typedef struct {
    ph_run members;
    uint32_t headers; /* more than one if it is irreducible */
} ph_region;

typedef struct {
    uint32_t *rank; /* by block; PH_NONE if it is unreachable */
    /* Inner ones first and the function last. Irreducible ones follow those that they lead to. */
    PH_ARRAY(ph_region) list;
    PH_ARRAY(uint32_t) members;
} ph_regions;

/* False when out of memory. Clear the regions either way. */
bool ph_regions_find(const ph_shape *shape, ph_regions *out);
void ph_regions_clear(ph_regions *regions);

#endif
