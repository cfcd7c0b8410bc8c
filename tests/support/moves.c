#include "support/moves.h"

#include "support/scope.h"

#include <stdlib.h>

const ph_line_moves *moves_of(const ph_function_move *list)
{
    ph_line_moves *moves = keep_new(sizeof *moves);
    for (; list->guid; list++) {
        if (!PH_PUSH(&moves->functions, *list))
            abort();
    }
    if (moves->functions.items)
        keep_with(moves->functions.items, free);
    ph_line_moves_sort(moves);
    return moves;
}
