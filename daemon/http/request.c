#include "daemon/http/request.h"

#include "proto/whole_delta.h"

#include "common/values.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <strings.h>

const char *request_parameter(const request *req, const char *name)
{
    for (size_t i = 0; i < req->parameters.count; i++) {
        if (strcmp(req->parameters.items[i].name, name) == 0)
            return req->parameters.items[i].value;
    }
    return NULL;
}

const char *parameter_in(const char *list, const char *name)
{
    for (; *list; list = strchr(list, ' ') + 1) {
        size_t length = strcspn(list, "+ ");
        if (strncmp(list, name, length) == 0 && !name[length])
            return list + length;
    }
    return NULL;
}

const char *request_header(const request *req, const char *name)
{
    return MHD_lookup_connection_value(req->connection, MHD_HEADER_KIND, name);
}

bool request_accept(request *req, const char *name, const char *value, const char *expected)
{
    return !expected || fail(&req->why, FAIL_BAD_PARAMETER, "%s must be %s, not '%s'", name,
                             expected, PH_SHOW(value));
}

bool request_number(request *req, const char *name, uint64_t *out)
{
    const char *value = request_parameter(req, name);
    return !value || request_accept(req, name, value, ph_parse_number(value, out));
}

bool request_bounded(request *req, const char *name, uint64_t min, uint64_t max, uint64_t *out)
{
    const char *value = request_parameter(req, name);
    return !value || (!ph_parse_number(value, out) && *out >= min && *out <= max) ||
           fail(&req->why, FAIL_BAD_PARAMETER,
                "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, min,
                max, PH_SHOW(value));
}

bool request_size(request *req, const char *name, uint64_t *out)
{
    const char *value = request_parameter(req, name);
    return !value || request_accept(req, name, value, ph_parse_size(value, out));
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
    ph_buffer list = {0};
    for (size_t i = 0; words[i]; i++) {
        ph_put_string(&list, !i ? "" : words[i + 1] ? ", " : " or ");
        ph_put_string(&list, words[i]);
    }
    char *expected = must_have(ph_buffer_take_string(&list));
    request_accept(req, name, value, expected);
    free(expected);
    return false;
}

bool request_switch(request *req, const char *name, bool *out)
{
    const char *value = request_parameter(req, name);
    return !value || request_accept(req, name, value, ph_parse_switch(value, out));
}

bool request_time(request *req, const char *name, int64_t *out)
{
    const char *value = request_parameter(req, name);
    return !value || request_accept(req, name, value, ph_parse_time(value, req->received, out));
}

bool request_label(request *req, const char *what, const char *label)
{
    return request_accept(req, what, label, ph_check_label(label));
}

bool request_commit(request *req, void (*commit)(request *req, transaction *batch))
{
    req->commit = commit;
    queue_push(&req->service->writer.queue, &req->job);
    return false;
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

/* The answer travels in a header, whose room is limited. */
static void shorten_list(json_object *answer, const char *key)
{
    enum { MOST_NAMES = 20 };
    json_object *selection = json_object_object_get(answer, "selection");
    json_object *names = json_object_object_get(selection, key);
    size_t count =
        json_object_is_type(names, json_type_array) ? json_object_array_length(names) : 0;
    if (count <= MOST_NAMES)
        return;
    json_object_array_del_idx(names, MOST_NAMES, count - MOST_NAMES);
    put_count(selection, strcmp(key, "builds") == 0 ? "more_builds" : "more_workloads",
              count - MOST_NAMES);
}

void request_describe_stream(request *req, const char *content_type, json_object *answer)
{
    shorten_list(answer, "builds");
    shorten_list(answer, "workloads");
    req->reply_type = content_type;
    req->stream_answer = answer ? must_have(strdup(json_text(answer))) : NULL;
}
