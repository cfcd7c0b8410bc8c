/* build_moves.h: the body of an export that is carried to another source tree.
 *
 * For each build it has the name up to a NUL, the size of its line moves as ULEB128, and those
 * moves as lib/source/moves.c encodes them. */
#ifndef PH_PROTO_BUILD_MOVES_H
#define PH_PROTO_BUILD_MOVES_H

#include "source/moves.h"

enum { PH_MAX_CARRIED_BUILDS = 4096 };

/* Points into the body. */
typedef struct {
    const char *build;
    ph_cursor moves; /* for ph_line_moves_read() */
} ph_build_moves;

typedef PH_ARRAY(ph_build_moves) ph_build_moves_list;

void ph_build_moves_put(ph_buffer *body, const char *build, const ph_line_moves *moves);

/* Checks all but the moves themselves. The caller frees out->items whatever this returns. */
ph_status ph_build_moves_split(ph_cursor body, ph_build_moves_list *out, ph_error *err);

/* NULL if the list lacks the build. */
const ph_build_moves *ph_build_moves_find(const ph_build_moves_list *list, const char *build);

#endif
