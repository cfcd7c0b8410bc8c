#include "proto/parameters.h"

#include "base/error.h"
#include "common/memory.h"
#include "common/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

void parameters_add(parameter_list *list, const char *name, const char *value)
{
    size_t name_size = strlen(name) + 1, value_size = strlen(value) + 1;
    char *text = must_have(malloc(name_size + value_size));
    memcpy(mempcpy(text, name, name_size), value, value_size);
    PH_APPEND(list, (parameter){.name = text, .value = text + name_size});
}

void parameters_clear(parameter_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
    *list = (parameter_list){0};
}

static const parameter *find_from(const parameter_list *list, const char *name, size_t *position)
{
    while (*position < list->count) {
        const parameter *given = &list->items[(*position)++];
        if (strcmp(given->name, name) == 0)
            return given;
    }
    return NULL;
}

const char *parameter_next_value(const parameter_list *list, const char *name, size_t *position)
{
    const parameter *given = find_from(list, name, position);
    return given ? given->value : NULL;
}

const char *parameter_value(const parameter_list *list, const char *name)
{
    return parameter_next_value(list, name, &(size_t){0});
}

uint64_t parameter_number(const parameter_list *list, const char *name, uint64_t if_absent)
{
    const parameter *given = find_from(list, name, &(size_t){0});
    return given ? given->number : if_absent;
}

bool parameter_switch(const parameter_list *list, const char *name)
{
    return parameter_number(list, name, false);
}

bool parameter_accept(failure *why, const char *name, const char *value, const char *expected)
{
    return !expected ||
           fail(why, FAIL_BAD_PARAMETER, "%s must be %s, not '%s'", name, expected, PH_SHOW(value));
}

bool parameter_choice(const parameter_list *list, const char *name, const char *const *words,
                      size_t *out, failure *why)
{
    const char *value = parameter_value(list, name);
    for (size_t i = 0; value && words[i]; i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *out = i;
            return true;
        }
    }
    if (!value)
        return true;
    ph_buffer expected = {0};
    for (size_t i = 0; words[i]; i++) {
        ph_put_string(&expected, !i ? "" : words[i + 1] ? ", " : " or ");
        ph_put_string(&expected, words[i]);
    }
    parameter_accept(why, name, value, ph_buffer_text(&expected));
    ph_buffer_clear(&expected);
    return false;
}

bool parameter_choice_by(const parameter_list *list, const char *name,
                         const char *(*word_at)(size_t), size_t *out, failure *why)
{
    PH_ARRAY(const char *) words = {0};
    for (size_t i = 0; !i || words.items[i - 1]; i++)
        PH_APPEND(&words, word_at(i));
    bool read = parameter_choice(list, name, words.items, out, why);
    free((void *)words.items);
    return read;
}

static void read_number(const ph_parameter *rule, parameter *given, failure *why)
{
    const char *expected = ph_parse_number(given->value, &given->number);
    if (!expected && given->number >= rule->min && given->number <= rule->max)
        return;
    if (rule->max != UINT64_MAX)
        fail(why, FAIL_BAD_PARAMETER,
             "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", rule->name,
             rule->min, rule->max, PH_SHOW(given->value));
    else if (parameter_accept(why, rule->name, given->value, expected))
        fail(why, FAIL_BAD_PARAMETER, "%s must be at least %" PRIu64, rule->name, rule->min);
}

static void read_value(const ph_parameter *rule, int64_t now, parameter *given, failure *why)
{
    const char *expected = NULL;
    bool is_on = false;
    int64_t time = 0;
    switch (rule->type) {
    case PH_PARAMETER_TEXT:
        break;
    case PH_PARAMETER_SWITCH:
        expected = ph_parse_switch(given->value, &is_on);
        given->number = is_on;
        break;
    case PH_PARAMETER_NUMBER:
        read_number(rule, given, why);
        break;
    case PH_PARAMETER_SIZE:
        expected = ph_parse_size(given->value, &given->number);
        break;
    case PH_PARAMETER_TIME:
        expected = ph_parse_time(given->value, now, &time);
        given->number = (uint64_t)time;
        break;
    }
    parameter_accept(why, rule->name, given->value, expected);
}

static void refuse_unknown(const ph_route *route, const char *name, json_object **known,
                           failure *why)
{
    fail(why, FAIL_BAD_PARAMETER, "unknown parameter '%s'", PH_SHOW(name));
    if (!known)
        return;
    *known = must_have(json_object_new_array());
    for (const ph_parameter *rule = route->parameters; rule->name; rule++)
        append_text(*known, rule->name);
}

bool parameters_check(parameter_list *list, const ph_route *route, int64_t now, json_object **known,
                      failure *why)
{
    for (size_t i = 0; i < list->count && !why->code; i++) {
        parameter *given = &list->items[i];
        const ph_parameter *rule = ph_route_parameter(route, given->name);
        if (!rule)
            refuse_unknown(route, given->name, known, why);
        else if (!rule->repeatable && parameter_value(list, given->name) != given->value)
            fail(why, FAIL_BAD_PARAMETER, "%s is given twice", given->name);
        else
            read_value(rule, now, given, why);
    }
    for (const ph_parameter *rule = route->parameters; rule->name && !why->code; rule++) {
        if (rule->required && !parameter_value(list, rule->name))
            fail(why, FAIL_BAD_PARAMETER, "the parameter '%s' is missing", rule->name);
    }
    return !why->code;
}
