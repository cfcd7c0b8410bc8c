#include "daemon/http/router.h"

#include "common/memory.h"
#include "common/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A placeholder stands for one segment. `values` gets where the profile and any other start. */
static bool matches(const char *pattern, const char *path, const char *values[2])
{
    while (*pattern && (*pattern == '{' || *pattern == *path)) {
        if (*pattern == '{')
            values[strncmp(pattern, "{profile}", strlen("{profile}")) != 0] = path;
        path = *pattern == '{' ? strchrnul(path, '/') : path + 1;
        pattern = *pattern == '{' ? strchr(pattern, '}') + 1 : pattern + 1;
    }
    return !*pattern && !*path;
}

static char *segment_at(const char *start)
{
    return start ? must_have(strndup(start, strcspn(start, "/"))) : NULL;
}

static void refuse_parameter(request *req, const char *name)
{
    fail(&req->why, FAIL_BAD_PARAMETER, "unknown parameter '%s'", PH_SHOW(name));
    req->known = must_have(json_object_new_array());
    for (const ph_parameter *known = req->route->parameters; known->name; known++)
        append_text(req->known, known->name);
}

static void refuse_route(request *req, const http_app *app, const char *path)
{
    fail(&req->why, FAIL_UNKNOWN_ROUTE, "no route %s%s", PH_SHOW(path),
         strstr(path, "/v1/profiles/") ? " (a profile's name cannot hold a slash)" : "");
    req->known = must_have(json_object_new_array());
    for (size_t i = 0; i < app->route_count; i++) {
        char *known = ph_sprintf("%s %s", app->routes[i]->method, app->routes[i]->path);
        append_text(req->known, known);
        free(known);
    }
}

static void read_number(request *req, const ph_parameter *rule, parameter *given)
{
    const char *expected = ph_parse_number(given->value, &given->number);
    if (!expected && given->number >= rule->min && given->number <= rule->max)
        return;
    if (rule->max != UINT64_MAX)
        fail(&req->why, FAIL_BAD_PARAMETER,
             "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", rule->name,
             rule->min, rule->max, PH_SHOW(given->value));
    else if (request_accept(req, rule->name, given->value, expected))
        fail(&req->why, FAIL_BAD_PARAMETER, "%s must be at least %" PRIu64, rule->name, rule->min);
}

static void read_value(request *req, const ph_parameter *rule, parameter *given)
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
        read_number(req, rule, given);
        break;
    case PH_PARAMETER_SIZE:
        expected = ph_parse_size(given->value, &given->number);
        break;
    case PH_PARAMETER_TIME:
        expected = ph_parse_time(given->value, req->received, &time);
        given->number = (uint64_t)time;
        break;
    }
    request_accept(req, rule->name, given->value, expected);
}

static void read_parameters(request *req)
{
    for (size_t i = 0; i < req->parameter_count && !req->why.code; i++) {
        parameter *given = &req->parameters[i];
        const ph_parameter *rule = ph_route_parameter(req->route, given->name);
        if (!rule)
            refuse_parameter(req, given->name);
        else if (!rule->repeatable && request_parameter(req, given->name) != given->value)
            fail(&req->why, FAIL_BAD_PARAMETER, "%s is given twice", given->name);
        else
            read_value(req, rule, given);
    }
    for (const ph_parameter *rule = req->route->parameters; rule->name && !req->why.code; rule++) {
        if (rule->required && !request_parameter(req, rule->name))
            fail(&req->why, FAIL_BAD_PARAMETER, "the parameter '%s' is missing", rule->name);
    }
}

void route_request(exchange *ex, const char *method, const char *path)
{
    const http_app *app = &ex->server->app;
    request *req = &ex->req;
    for (size_t i = 0; i < app->route_count; i++) {
        const char *values[2] = {NULL, NULL};
        if (!matches(app->routes[i]->path, path, values))
            continue;
        req->route = app->routes[i];
        req->route_index = i;
        if (strcmp(req->route->method, method) == 0) {
            req->profile = segment_at(values[0]);
            req->item = segment_at(values[1]);
            if (!req->profile || request_label(req, "the profile's name", req->profile))
                read_parameters(req);
            return;
        }
        size_t used = strlen(ex->allowed_methods);
        snprintf(ex->allowed_methods + used, sizeof ex->allowed_methods - used, "%s%s",
                 used ? ", " : "", req->route->method);
    }
    if (req->route)
        fail(&req->why, FAIL_METHOD, "%s takes %s", req->route->path, ex->allowed_methods);
    else
        refuse_route(req, app, path);
}
