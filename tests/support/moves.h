/* moves.h: line moves written by hand, as MOVES(EDITED("f", {1, 3, 2}), GONE("g")). */
#ifndef TESTS_SUPPORT_MOVES_H
#define TESTS_SUPPORT_MOVES_H

#include "model/names.h"
#include "source/moves.h"

#define MOVES(...) ((const ph_function_move[]){__VA_ARGS__, {0}})

#define MOVE(name, ...) ((ph_function_move){.guid = ph_guid_of(name, strlen(name)), __VA_ARGS__})
#define KEPT(name) MOVE(name, .fate = PH_FUNCTION_KEPT)
#define GONE(name) MOVE(name, .fate = PH_FUNCTION_GONE)
#define RENAMED(name, symbol) MOVE(name, .new_symbol = (symbol))
#define EDITED(name, ...)                                                                          \
    MOVE(name, .fate = PH_FUNCTION_EDITED,                                                         \
         .runs = {(ph_line_run[]){__VA_ARGS__}, PH_LENGTH(((ph_line_run[]){__VA_ARGS__})), 0})

/* The result borrows the runs, and is not to be cleared. */
const ph_line_moves *moves_of(const ph_function_move *list);

#endif
