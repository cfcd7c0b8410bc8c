#include "daemon/http/request.h"

#include "base/error.h"
#include "common/memory.h"
#include "proto/refusal.h"
#include "proto/whole_delta.h"

#include <stdio.h>
#include <stdlib.h>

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
