#include "cli/output/json.h"

#include "common/memory.h"

json_object *ph_json_parse_object(const char *text)
{
    json_object *value = json_tokener_parse(text);
    if (json_object_is_type(value, json_type_object))
        return value;
    json_object_put(value);
    return NULL;
}

const char *ph_json_text(json_object *value)
{
    const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
    must(text);
    return text;
}

json_object *ph_member(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

static const char *text_of(json_object *value)
{
    return value ? json_object_get_string(value) : "";
}

const char *ph_member_text(json_object *object, const char *key)
{
    return text_of(ph_member(object, key));
}

uint64_t ph_member_count(json_object *object, const char *key)
{
    return json_object_get_uint64(ph_member(object, key));
}

size_t ph_member_length(json_object *object, const char *key)
{
    json_object *array = ph_member(object, key);
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *ph_member_item(json_object *object, const char *key, size_t index)
{
    if (index >= ph_member_length(object, key))
        return NULL;
    return json_object_array_get_idx(ph_member(object, key), index);
}

const char *ph_member_item_text(json_object *object, const char *key, size_t index)
{
    return text_of(ph_member_item(object, key, index));
}

char *ph_member_joined(json_object *object, const char *key)
{
    ph_buffer out = {0};
    for (size_t i = 0; i < ph_member_length(object, key); i++) {
        ph_put_string(&out, i ? ", " : "");
        ph_put_string(&out, ph_member_item_text(object, key, i));
    }
    return must_have(ph_buffer_take_string(&out));
}
