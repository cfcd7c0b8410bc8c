#include "support/fields.h"

#include "support/scope.h"

#include <string.h>

static void release(void *json)
{
    json_object_put(json);
}

json_object *parse_json(const char *text)
{
    json_object *json = json_tokener_parse(text);
    return json ? keep_with(json, release) : NULL;
}

static const char *compact(json_object *json)
{
    return json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE);
}

json_object *field(json_object *json, const char *pointer)
{
    json_object *found;
    if (json_pointer_get(json, pointer, &found) != 0)
        fail_test("no %s in %.600s", pointer, compact(json));
    return found;
}

static json_object *field_of_type(json_object *json, const char *pointer, json_type type)
{
    json_object *found = field(json, pointer);
    if (!json_object_is_type(found, type))
        fail_test("%s is no %s in %.600s", pointer, json_type_to_name(type), compact(json));
    return found;
}

uint64_t field_count(json_object *json, const char *pointer)
{
    return json_object_get_uint64(field_of_type(json, pointer, json_type_int));
}

const char *field_text(json_object *json, const char *pointer)
{
    return json_object_get_string(field_of_type(json, pointer, json_type_string));
}

bool field_flag(json_object *json, const char *pointer)
{
    return json_object_get_boolean(field_of_type(json, pointer, json_type_boolean));
}

size_t field_length(json_object *json, const char *pointer)
{
    return json_object_array_length(field_of_type(json, pointer, json_type_array));
}

const char *field_json(json_object *json, const char *pointer)
{
    char *text = format("%s", compact(field(json, pointer)));
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    return text;
}
