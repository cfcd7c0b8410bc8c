#include "common/json.h"

#include "common/values.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local bool *failure_flag;

void json_note_failures_in(bool *flag)
{
    failure_flag = flag;
}

bool json_allocated(bool allocated)
{
    must(allocated || failure_flag);
    if (!allocated)
        *failure_flag = true;
    return allocated;
}

static json_object *checked(json_object *made)
{
    json_allocated(made);
    return made;
}

/* Returns the member; or frees it, if it could not be added. */
static json_object *if_added(bool added, json_object *member)
{
    if (json_allocated(added))
        return member;
    json_object_put(member);
    return NULL;
}

static json_object *add_member(json_object *object, const char *key, json_object *value)
{
    unsigned options = JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT;
    return if_added(object && json_object_object_add_ex(object, key, value, options) == 0, value);
}

static json_object *put_new(json_object *object, const char *key, json_object *made)
{
    return add_member(object, key, checked(made));
}

static json_object *append_new(json_object *array, json_object *made)
{
    return if_added(array && made && json_object_array_add(array, made) == 0, made);
}

json_object *new_object(void)
{
    return checked(json_object_new_object());
}

void put_value(json_object *object, const char *key, json_object *value)
{
    add_member(object, key, value);
}

void put_count(json_object *object, const char *key, uint64_t value)
{
    put_new(object, key, json_object_new_uint64(value));
}

void put_count_if(json_object *object, const char *key, bool known, uint64_t value)
{
    put_value(object, key, known ? checked(json_object_new_uint64(value)) : NULL);
}

void put_real(json_object *object, const char *key, double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.12g", value);
    put_new(object, key, json_object_new_double_s(value, digits));
}

void put_bool(json_object *object, const char *key, bool value)
{
    put_new(object, key, json_object_new_boolean(value));
}

void put_text(json_object *object, const char *key, const char *text)
{
    put_value(object, key, text ? checked(json_object_new_string(text)) : NULL);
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
    put_new(object, key, json_object_new_double_s(share, digits));
}

json_object *put_object(json_object *object, const char *key)
{
    return put_new(object, key, json_object_new_object());
}

json_object *put_array(json_object *object, const char *key)
{
    return put_new(object, key, json_object_new_array());
}

json_object *append_object(json_object *array)
{
    return append_new(array, json_object_new_object());
}

void append_count(json_object *array, uint64_t value)
{
    append_new(array, json_object_new_uint64(value));
}

void append_text(json_object *array, const char *text)
{
    append_new(array, json_object_new_string(text));
}

const char *json_text(json_object *object)
{
    errno = 0;
    const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
    /* json-c leaves out some pieces in silence when its buffer cannot grow. */
    return json_allocated(text && !(failure_flag && errno == ENOMEM)) ? text : NULL;
}
