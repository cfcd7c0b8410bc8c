/* moves.h: where the lines of a build's functions are in another source tree. */
#ifndef PH_SOURCE_MOVES_H
#define PH_SOURCE_MOVES_H

#include "base/arena.h"
#include "base/array.h"
#include "base/bytes.h"

#include <profhub/profile.h>

/* Offsets count from the function's first line. Profiles keep them modulo 2^16. */
typedef struct {
    int32_t old_offset;
    int32_t new_offset;
    uint32_t length;
} ph_line_run;

typedef enum {
    PH_FUNCTION_KEPT, /* with the same offsets; also a function outside the tree */
    PH_FUNCTION_EDITED,
    PH_FUNCTION_GONE
} ph_function_fate;

typedef struct {
    uint64_t guid; /* of its old symbol */
    ph_function_fate fate;
    const char *new_symbol; /* or NULL */
    bool is_symbol_unsure;  /* so the compiler may not find the samples */
    /* Line 0 is stored as the offset -first_line, so it moves too. Both are 0 if unknown. */
    uint32_t old_first_line;
    uint32_t new_first_line;
    const char *new_path; /* or NULL; it is not encoded */
    /* When EDITED: by old offset, without overlap. An old offset in no run is dropped. */
    PH_ARRAY(ph_line_run) runs;
} ph_function_move;

/* A function that is not listed keeps its offsets, but is reported as having no map: so list the
 * KEPT ones too. A zeroed list is empty. */
typedef struct {
    PH_ARRAY(ph_function_move) functions;
    ph_arena strings;
    bool drops_moved; /* to leave only the samples that a plain export has in the right place */
} ph_line_moves;

/* Call this after adding the last function, and before finding any. */
void ph_line_moves_sort(ph_line_moves *moves);

/* Both return NULL for a function that is not listed. The second also finds the original of a clone
 * such as f.llvm.7, and sets *suffix, if that is not NULL, to the rest of the clone's name. Its
 * `text` is NULL for a hashed name. */
const ph_function_move *ph_line_moves_find(const ph_line_moves *moves, uint64_t guid);
const ph_function_move *ph_line_moves_find_name(const ph_line_moves *moves, uint64_t guid,
                                                const char *text, const char **suffix);

/* False if every profile stays as it is. */
bool ph_line_moves_change_anything(const ph_line_moves *moves);

/* Turns an offset as profiles have it into the new one. False if the line is gone. `move` may be
 * NULL. */
bool ph_move_offset(const ph_function_move *move, uint32_t *offset);

void ph_line_moves_put(ph_buffer *out, const ph_line_moves *moves);

/* Checks everything, and sorts. Clear `out` whatever this returns. */
ph_status ph_line_moves_read(ph_cursor in, ph_line_moves *out, ph_error *err);

void ph_line_moves_clear(ph_line_moves *moves);

#endif
