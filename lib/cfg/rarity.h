/* rarity.h: LLVM's estimated weights: which edges lead only to places that are seldom reached. */
#ifndef PH_CFG_RARITY_H
#define PH_CFG_RARITY_H

#include "cfg/shape.h"

/* The rarest first. Each stands for one weight, and also keeps its cause. */
typedef enum {
    PH_RARITY_NEVER,
    PH_RARITY_NORETURN,
    PH_RARITY_UNWIND,
    PH_RARITY_COLD,
    PH_RARITY_UNKNOWN
} ph_rarity;

typedef struct {
    ph_rarity rarity;
    bool leaves_loop; /* a natural one, or outside those any cycle */
} ph_edge_estimate;

/* Fills estimates[i] for each edge i. False when out of memory. */
bool ph_rarities_estimate(const ph_cfg *cfg, const ph_shape *shape, ph_edge_estimate *estimates);

#endif
