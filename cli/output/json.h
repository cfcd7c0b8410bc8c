/* json.h: reading the daemon's JSON. Whatever is missing or null reads as empty or 0. */
#ifndef PH_CLI_OUTPUT_JSON_H
#define PH_CLI_OUTPUT_JSON_H

#include <json.h>
#include <stdint.h>

/* Returns an object to json_object_put(), or NULL if the text is anything else. */
json_object *ph_json_parse_object(const char *text);

/* On one line; the string belongs to the value. */
const char *ph_json_text(json_object *value);

json_object *ph_member(json_object *object, const char *key);
const char *ph_member_text(json_object *object, const char *key);
uint64_t ph_member_count(json_object *object, const char *key);

/* For a member that is an array. */
size_t ph_member_length(json_object *object, const char *key);
json_object *ph_member_item(json_object *object, const char *key, size_t index);
const char *ph_member_item_text(json_object *object, const char *key, size_t index);

/* Its strings with commas between, to free(). */
char *ph_member_joined(json_object *object, const char *key);

#endif
