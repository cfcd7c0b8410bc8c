/* json.h: building replies with json-c. Keys must be string literals, and new to their object. */
#ifndef PH_COMMON_JSON_H
#define PH_COMMON_JSON_H

#include "common/must.h"

#include <profhub/profile.h>

#include <json.h>
#include <stdbool.h>
#include <stdint.h>

/* A lack of memory ends the program, unless the thread has given a flag. Then the flag is set, and
 * these functions return NULL and accept NULL for a container. Giving NULL ends that. */
void json_note_failures_in(bool *flag);

/* Treats another allocation for the reply in the same way. Returns `allocated`. */
bool json_allocated(bool allocated);

json_object *new_object(void);

/* Takes over `value`; NULL is null. */
void put_value(json_object *object, const char *key, json_object *value);

void put_count(json_object *object, const char *key, uint64_t value);
void put_count_if(json_object *object, const char *key, bool known, uint64_t value); /* or null */
void put_real(json_object *object, const char *key, double value);
void put_bool(json_object *object, const char *key, bool value);
void put_text(json_object *object, const char *key, const char *text); /* NULL is null */
void put_time(json_object *object, const char *key, int64_t time);
void put_guid(json_object *object, const char *key, uint64_t guid);
void put_location(json_object *object, const char *key, ph_location location);
void put_share(json_object *object, const char *key, uint64_t part, uint64_t whole);

/* These return the new member, which its container owns. */
json_object *put_object(json_object *object, const char *key);
json_object *put_array(json_object *object, const char *key);
json_object *append_object(json_object *array);

void append_count(json_object *array, uint64_t value);
void append_text(json_object *array, const char *text);

/* One line, which lives as long as the object. */
const char *json_text(json_object *object);

#endif
