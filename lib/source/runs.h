/* runs.h: turns the place where a function was found into the moves of its offsets. */
#ifndef PH_SOURCE_RUNS_H
#define PH_SOURCE_RUNS_H

#include "source/locate.h"
#include "source/moves.h"

/* Sets all of a zeroed move but its GUID and new symbol. A lack of memory shows in the locator. */
void ph_move_from_place(ph_locator *locator, const ph_old_function *function, const char *symbol,
                        ph_function_place place, ph_function_move *move);

#endif
