/* pairing.h: finding the samples of one profile in another. Functions match by their GUIDs. */
#ifndef PH_COMPARE_PAIRING_H
#define PH_COMPARE_PAIRING_H

#include "model/merge.h"

#include <profhub/compare.h>

static inline ph_side ph_other_side(ph_side side)
{
    return side == PH_BASE ? PH_NEW : PH_BASE;
}

/* Both arrays are by side. */
typedef struct {
    const ph_profile *profiles[PH_SIDES];
    ph_id_map across[PH_SIDES]; /* to the other side's ids, or PH_NONE */
} ph_pairing;

/* Fails with PH_EKIND or PH_ENOMEM. Either way the caller ends with ph_pairing_clear(). */
ph_status ph_pairing_init(ph_pairing *pairing, const ph_profile *base, const ph_profile *newer,
                          ph_error *err);
void ph_pairing_clear(ph_pairing *pairing);

/* The other side's record for a context of `side`, or NULL. */
const ph_node *ph_paired_record(const ph_pairing *pairing, ph_side side, size_t context);

/* What `other`, a node of the other side or NULL, has for an inlinee of `side`; or NULL. */
const ph_node *ph_paired_inlinee(const ph_pairing *pairing, ph_side side, const ph_node *inlinee,
                                 const ph_node *other);

#endif
