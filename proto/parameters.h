/* parameters.h: the parameters that were given for a route, in a URL or as options. */
#ifndef PH_PROTO_PARAMETERS_H
#define PH_PROTO_PARAMETERS_H

#include "common/json.h"
#include "proto/failure.h"
#include "proto/routes.h"

typedef struct {
    char *name; /* its allocation also holds the value */
    const char *value;
    uint64_t number; /* what the value means, unless it is text */
} parameter;

/* In the order given. A zeroed list is empty. */
typedef struct parameter_list {
    parameter *items;
    size_t count;
    size_t capacity;
} parameter_list;

/* Copies both strings. */
void parameters_add(parameter_list *list, const char *name, const char *value);
void parameters_clear(parameter_list *list);

/* Checks each against the route's table, and reads its number. `now` is in Unix seconds. After an
 * unknown parameter, a non-NULL `known` gets a new array of the names that the route has. */
bool parameters_check(parameter_list *list, const ph_route *route, int64_t now, json_object **known,
                      failure *why);

/* After that check, these cannot fail. */
const char *parameter_value(const parameter_list *list, const char *name); /* NULL if absent */
bool parameter_switch(const parameter_list *list, const char *name);
uint64_t parameter_number(const parameter_list *list, const char *name, uint64_t if_absent);

/* The next value of a repeatable parameter, or NULL. Start *position at 0. */
const char *parameter_next_value(const parameter_list *list, const char *name, size_t *position);

/* Sets *out to the value's place among `words`, which end with NULL, or fails. Leaves *out as it is
 * if the parameter is absent. */
bool parameter_choice(const parameter_list *list, const char *name, const char *const *words,
                      size_t *out, failure *why);

/* The same, where a function gives each word, and NULL after the last. */
bool parameter_choice_by(const parameter_list *list, const char *name,
                         const char *(*word_at)(size_t), size_t *out, failure *why);

/* Takes what a parser of common/values.h returned for a value, and fails unless that is NULL. */
bool parameter_accept(failure *why, const char *name, const char *value, const char *expected);

#endif
