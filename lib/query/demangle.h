/* demangle.h: C++ and Rust names as people write them. */
#ifndef PH_QUERY_DEMANGLE_H
#define PH_QUERY_DEMANGLE_H

#include <stdbool.h>

/* A short name can expand a thousandfold. Past this many bytes in a reply, names stay as they are.
 */
enum { PH_MAX_DEMANGLED_REPLY = 16 << 20 };

/* Returns a string to free(), or NULL for a name that is not mangled or expands past 64 KiB.
 * A .__uniq. suffix is left out. */
char *ph_demangle(const char *name, bool with_parameters);

/* Demangles a name, or each frame of a context, as far as they are mangled. The frames of a call
 * path lose their parameters, since there may be dozens of them. Returns a string to free(), or
 * NULL when out of memory. */
char *ph_demangle_subject(const char *spelled);

#endif
