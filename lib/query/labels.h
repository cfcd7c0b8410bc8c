/* labels.h: ever shorter forms of a function's name, for where there is little room. */
#ifndef PH_QUERY_LABELS_H
#define PH_QUERY_LABELS_H

#include <stdbool.h>
#include <stddef.h>

enum { PH_MAX_LABELS = 4 };

/* The longest first, and no two alike. Each keeps the end of the name, which tells it from its
 * neighbours:
 *
 *   C++   a::B<true>::f              a::B::f           B::f    f
 *   Rust  <a::B<T> as c::D>::f       <a::B as c::D>::f B::f    f
 *   Go    cmd/internal/ssa.(*B).f    ssa.(*B).f        (*B).f  f */
typedef struct {
    char *items[PH_MAX_LABELS];
    size_t count;
} ph_labels;

/* `name` is demangled, and has no parameters. False when out of memory. Either way, the caller
 * clears *out. */
bool ph_labels_list(const char *name, ph_labels *out);
void ph_labels_clear(ph_labels *labels);

#endif
