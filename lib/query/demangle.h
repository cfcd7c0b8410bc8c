/* demangle.h: the limits of demangling, and a form that tells when memory has run out. */
#ifndef PH_QUERY_DEMANGLE_H
#define PH_QUERY_DEMANGLE_H

#include <profhub/query.h>

/* A short name can expand a thousandfold. Past this many bytes in a reply, names stay mangled. */
enum { PH_MAX_DEMANGLED_REPLY = 16 << 20 };

/* Sets *out as ph_demangle() returns it. False when out of memory. */
bool ph_try_demangle(const char *name, bool with_parameters, char **out);

#endif
