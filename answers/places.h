/* places.h: "file" and "line" in a reply, where the selection is one build with a source map.
 *
 * The store is read before the first row is sent: call places_open(), then places_want() for each
 * function, then places_load(). Functions are given as replies spell them; a context stands for its
 * last frame. */
#ifndef PH_ANSWERS_PLACES_H
#define PH_ANSWERS_PLACES_H

#include "answers/query.h"

/* The host is given each name once, and fills in the rest. The places free the path. */
typedef struct function_place {
    uint32_t name;
    uint32_t first_line;
    uint32_t last_line;
    char *path; /* NULL if the function has no place in the tree */
} function_place;

/* NULL stands for a selection without known lines, and all these functions accept it. */
typedef struct places places;

places *places_open(query *q);
void places_want(places *self, const char *function);

/* If the store fails, this and places_open() refuse the request. False after any refusal. */
bool places_load(query *q, places *self);

void places_free(places *self);

/* Adds "location" and, if they are known, "file" and "line". */
void put_place(json_object *out, const places *self, const char *function, ph_location location);

/* Adds "file" and "line" of the function's first line, if they are known. */
void put_first_line(json_object *out, const places *self, const char *function);

#endif
