/* lookup.h: from a function or context as a request names it to one that the library knows. */
#ifndef PROFHUBD_QUERY_LOOKUP_H
#define PROFHUBD_QUERY_LOOKUP_H

#include "daemon/query/query.h"

/* Returns the subject as a string to free(). A name is a symbol, which means the record that the
 * compiler would use for it; or a GUID; or a whole demangled name. q->lookup may allow shorter
 * names. For one that fits no function, or several, the request fails with FAIL_UNKNOWN_FUNCTION
 * and any nearest names, and this returns NULL. */
char *lookup_subject(query *q, const char *text);

/* The name id of the function that is `given` for the parameter `name`, or false. */
bool lookup_function(query *q, const char *name, const char *given, uint32_t *function);

/* The same for the parameter's only value. Without one, *function stays as it is. */
bool lookup_function_parameter(query *q, const char *name, uint32_t *function);

#endif
