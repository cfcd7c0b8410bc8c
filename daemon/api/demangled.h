/* demangled.h: readable names, for a client that has no demangler. */
#ifndef PROFHUBD_API_DEMANGLED_H
#define PROFHUBD_API_DEMANGLED_H

#include "common/json.h"

/* A zeroed glossary is empty. Release `names` with json_object_put(). */
typedef struct {
    json_object *names;
    size_t bytes;
} glossary;

/* Takes the names from a piece of the reply that is about to be sent. */
void glossary_add_names(glossary *self, json_object *piece);

/* Adds the member "demangled": the readable form of each mangled name in `reply` and the pieces. */
void put_glossary(json_object *reply, glossary *self);

#endif
