/* demangled.h: readable names, for a client that has no demangler. */
#ifndef PROFHUBD_API_DEMANGLED_H
#define PROFHUBD_API_DEMANGLED_H

#include <json.h>

/* Adds "demangled", which maps each mangled function or context in the reply to how it reads. */
void put_demangled(json_object *reply);

#endif
