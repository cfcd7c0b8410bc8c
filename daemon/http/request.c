#include "daemon/http/request.h"

#include "base/error.h"
#include "common/memory.h"
#include "daemon/http/refusal.h"
#include "proto/whole_delta.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const parameter *find_from(const request *req, const char *name, size_t *position)
{
    while (*position < req->parameter_count) {
        const parameter *given = &req->parameters[(*position)++];
        if (strcmp(given->name, name) == 0)
            return given;
    }
    return NULL;
}

const char *request_next_value(const request *req, const char *name, size_t *position)
{
    const parameter *given = find_from(req, name, position);
    return given ? given->value : NULL;
}

const char *request_parameter(const request *req, const char *name)
{
    return request_next_value(req, name, &(size_t){0});
}

uint64_t request_number(const request *req, const char *name, uint64_t if_absent)
{
    const parameter *given = find_from(req, name, &(size_t){0});
    return given ? given->number : if_absent;
}

bool request_switch(const request *req, const char *name)
{
    return request_number(req, name, false);
}

int64_t request_time(const request *req, const char *name, int64_t if_absent)
{
    return (int64_t)request_number(req, name, (uint64_t)if_absent);
}

bool request_accept(request *req, const char *name, const char *value, const char *expected)
{
    return !expected || fail(&req->why, FAIL_BAD_PARAMETER, "%s must be %s, not '%s'", name,
                             expected, PH_SHOW(value));
}

bool request_choice(request *req, const char *name, const char *const *words, size_t *out)
{
    const char *value = request_parameter(req, name);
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
    request_accept(req, name, value, ph_buffer_text(&expected));
    ph_buffer_clear(&expected);
    return false;
}

bool request_choice_by(request *req, const char *name, const char *(*word_at)(size_t), size_t *out)
{
    PH_ARRAY(const char *) words = {0};
    for (size_t i = 0; !i || words.items[i - 1]; i++)
        PH_APPEND(&words, word_at(i));
    bool read = request_choice(req, name, words.items, out);
    free((void *)words.items);
    return read;
}

bool request_label(request *req, const char *what, const char *label)
{
    return request_accept(req, what, label, ph_check_label(label));
}

static const char *valid_label(const request *req, const char *name)
{
    const char *value = request_parameter(req, name);
    return value && !ph_check_label(value) ? value : NULL;
}

failure request_refusal(const request *req)
{
    if (!req->route || !ph_route_parameter(req->route, "name") ||
        !ph_route_parameter(req->route, "sender"))
        return req->why;
    return refusal_with_source(&req->why, valid_label(req, "name"), valid_label(req, "sender"));
}

void request_reply(request *req, json_object *reply)
{
    free(req->reply);
    const char *text = json_text(reply);
    size_t length = strlen(text);
    req->reply = must_have(malloc(length + 2));
    memcpy(mempcpy(req->reply, text, length), "\n", 2);
    json_object_put(reply);
}

bool request_tag_reply(request *req, const char *sha256)
{
    snprintf(req->etag, sizeof req->etag, "\"%s\"", sha256);
    /* The header is a list of tags, each of which may be marked as weak. */
    req->not_modified = req->known_etags &&
                        (strstr(req->known_etags, req->etag) || strcmp(req->known_etags, "*") == 0);
    return !req->not_modified;
}
