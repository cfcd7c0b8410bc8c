#include "common/json.h"

#include "common/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

json_object *new_object(void)
{
    return must_have(json_object_new_object());
}

void put_value(json_object *object, const char *key, json_object *value)
{
    unsigned options = JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT;
    must(json_object_object_add_ex(object, key, value, options) == 0);
}

void put_count(json_object *object, const char *key, uint64_t value)
{
    put_value(object, key, must_have(json_object_new_uint64(value)));
}

void put_count_if(json_object *object, const char *key, bool known, uint64_t value)
{
    put_value(object, key, known ? must_have(json_object_new_uint64(value)) : NULL);
}

void put_real(json_object *object, const char *key, double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.12g", value);
    put_value(object, key, must_have(json_object_new_double_s(value, digits)));
}

void put_bool(json_object *object, const char *key, bool value)
{
    put_value(object, key, must_have(json_object_new_boolean(value)));
}

void put_text(json_object *object, const char *key, const char *text)
{
    put_value(object, key, text ? must_have(json_object_new_string(text)) : NULL);
}

void put_time(json_object *object, const char *key, int64_t time)
{
    put_text(object, key, ph_format_time(time).text);
}

void put_guid(json_object *object, const char *key, uint64_t guid)
{
    char digits[sizeof "18446744073709551615"];
    snprintf(digits, sizeof digits, "%" PRIu64, guid);
    put_text(object, key, digits);
}

void put_location(json_object *object, const char *key, ph_location location)
{
    put_text(object, key, ph_location_format(location).text);
}

void put_share(json_object *object, const char *key, uint64_t part, uint64_t whole)
{
    double share = whole ? (double)part / (double)whole : 0;
    char digits[32];
    snprintf(digits, sizeof digits, "%.6f", share);
    put_value(object, key, must_have(json_object_new_double_s(share, digits)));
}

json_object *put_object(json_object *object, const char *key)
{
    json_object *member = new_object();
    put_value(object, key, member);
    return member;
}

json_object *put_array(json_object *object, const char *key)
{
    json_object *member = must_have(json_object_new_array());
    put_value(object, key, member);
    return member;
}

json_object *append_object(json_object *array)
{
    json_object *member = new_object();
    must(json_object_array_add(array, member) == 0);
    return member;
}

void append_count(json_object *array, uint64_t value)
{
    must(json_object_array_add(array, must_have(json_object_new_uint64(value))) == 0);
}

void append_text(json_object *array, const char *text)
{
    must(json_object_array_add(array, must_have(json_object_new_string(text))) == 0);
}

const char *json_text(json_object *object)
{
    const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
    must(text != NULL);
    return text;
}
