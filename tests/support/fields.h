/* fields.h: reading JSON by pointers such as "/functions/0/basis".
 *
 * A field that is missing or of another type fails the test. */
#ifndef TESTS_SUPPORT_FIELDS_H
#define TESTS_SUPPORT_FIELDS_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

/* NULL if the text is not JSON. */
json_object *parse_json(const char *text);

/* NULL for JSON's null. */
json_object *field(json_object *json, const char *pointer);

uint64_t field_count(json_object *json, const char *pointer);
const char *field_text(json_object *json, const char *pointer);
bool field_flag(json_object *json, const char *pointer);
size_t field_length(json_object *json, const char *pointer);

/* Any field as compact JSON with ' for ", which is easier to write in C: ['a',1,null]. */
const char *field_json(json_object *json, const char *pointer);

#endif
