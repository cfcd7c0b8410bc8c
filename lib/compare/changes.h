/* changes.h: the functions and calls whose share of their profile rose or fell most. */
#ifndef PH_COMPARE_CHANGES_H
#define PH_COMPARE_CHANGES_H

#include "compare/pairing.h"

/* Both list at most `top`, or all if that is 0, and are false when out of memory. Either way the
 * caller ends with ph_change_list_free(). */

/* Records, by the sum of their line counts. */
bool ph_function_changes(const ph_pairing *pairing, size_t top, ph_change_list *out);

/* Inline candidates, by their count. */
bool ph_candidate_changes(const ph_pairing *pairing, size_t top, ph_change_list *out);

void ph_change_list_free(ph_change_list *list);

#endif
