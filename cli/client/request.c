#include "cli/client/request.h"

#include "cli/args/arguments.h"
#include "cli/client/reply.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "common/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    /* What fits the memory that the daemon has for the head of a request. */
    MAX_PARAMETERS = 256,
    MAX_URL = 28 * 1024,
    DOWNLOAD_BUFFER = 256 * 1024,
    HTTP_NOT_MODIFIED = 304
};

static void put_escaped(ph_buffer *url, const char *text)
{
    char *escaped = must_have(curl_easy_escape(NULL, text, 0));
    ph_put_string(url, escaped);
    curl_free(escaped);
}

ph_exit ph_request_init(ph_request *request, const ph_invocation *call, const ph_route *route)
{
    *request = (ph_request){.call = call, .route = route};
    ph_exit status = ph_endpoint_find(call, &request->endpoint);
    if (status != PH_EXIT_DONE)
        return status;

    ph_put_string(&request->url, ph_endpoint_root(&request->endpoint));
    const char *rest = route->path;
    for (const char *open; (open = strchr(rest, '{')); rest = strchr(open, '}') + 1) {
        assert(request->operands_in_path < call->operands.count);
        const char *operand = call->operands.items[request->operands_in_path++];
        if (open == strstr(rest, "{profile}") && strchr(operand, '/'))
            return ph_wrong_usage(
                call, "the first argument is a profile's name, which cannot hold a slash: '%s'",
                operand);
        ph_put_bytes(&request->url, rest, (size_t)(open - rest));
        put_escaped(&request->url, operand);
    }
    ph_put_string(&request->url, rest);
    return PH_EXIT_DONE;
}

void ph_request_clear(ph_request *request)
{
    free(request->endpoint.name);
    ph_buffer_clear(&request->url);
}

void ph_request_add(ph_request *request, const char *name, const char *value)
{
    assert(ph_route_parameter(request->route, name));
    ph_put_string(&request->url, request->parameters++ ? "&" : "?");
    ph_put_string(&request->url, name);
    ph_put_string(&request->url, "=");
    put_escaped(&request->url, value);
}

static void add_operands(ph_request *request)
{
    const ph_invocation *call = request->call;
    const ph_parameter *parameter = request->route->parameters;
    while (parameter->name && !parameter->is_operand)
        parameter++;
    for (size_t i = request->operands_in_path; parameter->name && i < call->operands.count; i++)
        ph_request_add(request, parameter->name, call->operands.items[i]);
}

void ph_request_add_arguments(ph_request *request, const char *except)
{
    const ph_invocation *call = request->call;
    add_operands(request);
    /* Only a person may shorten a function's name. A script that reads the table would not see the
     * warning that its symbol was taken for another. */
    if (ph_route_parameter(request->route, "lookup") && !ph_option_value(call, "json"))
        ph_request_add(request, "lookup", isatty(STDOUT_FILENO) ? "complete" : "suggest");
    for (size_t i = 0; i < call->settings.count; i++) {
        const ph_parameter *parameter = call->settings.items[i].option->parameter;
        if (parameter && (!except || strcmp(parameter->name, except) != 0))
            ph_request_add(request, parameter->name, call->settings.items[i].value);
    }
}

void ph_request_set_body(ph_request *request, const ph_buffer *body, const char *file)
{
    assert(strcmp(request->route->method, "POST") == 0);
    request->body = body;
    request->body_name = file;
}

static size_t append_to_buffer(char *data, size_t size, size_t count, void *buffer)
{
    ph_put_bytes(buffer, data, size * count);
    return size * count;
}

CURL *ph_request_handle(ph_request *request, ph_buffer *body)
{
    CURL *handle = must_have(curl_easy_init());
    ph_endpoint_apply(&request->endpoint, handle);
    must(curl_easy_setopt(handle, CURLOPT_URL, ph_buffer_text(&request->url)) == CURLE_OK);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L); /* ".." is a profile's name, not a step up */
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->route ? request->route->method : NULL);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, append_to_buffer);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, body);
    return handle;
}

long ph_http_status(CURL *handle)
{
    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

typedef struct {
    CURL *handle;
    ph_receiver receive;
    void *closure;
    ph_buffer refusal;
} download;

static size_t route_body(char *data, size_t size, size_t count, void *closure)
{
    download *transfer = closure;
    if (ph_http_status(transfer->handle) != PH_HTTP_OK)
        return append_to_buffer(data, size, count, &transfer->refusal);
    return transfer->receive(transfer->closure, data, size * count) ? size * count : 0;
}

static size_t keep_answer_header(char *line, size_t size, size_t count, void *answer)
{
    static const char name[] = "Profhub-Answer:";
    size_t length = size * count;
    if (length >= sizeof name && strncasecmp(line, name, sizeof name - 1) == 0)
        ph_put_bytes(answer, line + sizeof name - 1, length - (sizeof name - 1));
    return length;
}

void ph_http_keep_answer(CURL *handle, ph_buffer *answer)
{
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, keep_answer_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, answer);
}

static ph_exit report_refusal(const ph_request *request, long http_status, const char *body)
{
    json_object *refusal = ph_refusal_parse(http_status, body);
    const char *code = ph_member_text(ph_member(refusal, "error"), "code");
    if (request->accepted_refusal && strcmp(code, request->accepted_refusal) == 0) {
        json_object_put(refusal);
        return PH_EXIT_DONE;
    }
    if (ph_option_value(request->call, "json"))
        puts(ph_json_text(refusal));
    bool about_body = strcmp(code, "bad_fragment") == 0 || strcmp(code, "too_large") == 0;
    ph_exit status = ph_refusal_report(refusal, about_body ? request->body_name : NULL);
    json_object_put(refusal);
    return status;
}

/* Returns headers to curl_slist_free_all() after the transfer. */
static struct curl_slist *attach_body_and_headers(CURL *handle, const ph_request *request)
{
    const ph_buffer *body = request->body;
    struct curl_slist *headers = NULL;
    if (body) {
        headers = must_have(curl_slist_append(headers, "Content-Type: application/octet-stream"));
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body->size ? (const char *)body->data : "");
    }
    if (request->known_sha256) {
        char *condition = ph_sprintf("If-None-Match: \"%s\"", request->known_sha256);
        headers = must_have(curl_slist_append(headers, condition));
        free(condition);
    }
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    return headers;
}

static int check_cancelled(void *call, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    return *((const ph_invocation *)call)->cancelled;
}

ph_exit ph_request_stream(ph_request *request, ph_receiver receive, void *closure,
                          ph_buffer *answer)
{
    if (request->parameters > MAX_PARAMETERS || request->url.size > MAX_URL)
        return ph_wrong_usage(request->call,
                              "a request holds at most %d functions and options, in %d bytes; "
                              "split the functions over several commands",
                              MAX_PARAMETERS, MAX_URL);
    download transfer = {ph_request_handle(request, NULL), receive, closure, {0}};
    curl_easy_setopt(transfer.handle, CURLOPT_WRITEFUNCTION, route_body);
    curl_easy_setopt(transfer.handle, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(transfer.handle, CURLOPT_BUFFERSIZE, (long)DOWNLOAD_BUFFER);
    curl_easy_setopt(transfer.handle, CURLOPT_XFERINFOFUNCTION, check_cancelled);
    curl_easy_setopt(transfer.handle, CURLOPT_XFERINFODATA, request->call);
    curl_easy_setopt(transfer.handle, CURLOPT_NOPROGRESS, request->call->cancelled ? 0L : 1L);
    if (answer)
        ph_http_keep_answer(transfer.handle, answer);
    struct curl_slist *headers = attach_body_and_headers(transfer.handle, request);

    CURLcode result = curl_easy_perform(transfer.handle);
    long http_status = ph_http_status(transfer.handle);
    ph_exit status = result == CURLE_OK ? PH_EXIT_DONE : PH_EXIT_FAILED;
    request->not_modified = request->known_sha256 && http_status == HTTP_NOT_MODIFIED;
    if (http_status > PH_HTTP_OK && !request->not_modified) {
        status = report_refusal(request, http_status, ph_buffer_text(&transfer.refusal));
    } else if (result != CURLE_OK && result != CURLE_WRITE_ERROR) {
        char *cause = ph_endpoint_failure(&request->endpoint, result);
        ph_complain("%s", cause);
        free(cause);
    }
    ph_buffer_clear(&transfer.refusal);
    curl_easy_cleanup(transfer.handle);
    curl_slist_free_all(headers);
    return status;
}

bool ph_collect(void *buffer, const char *data, size_t size)
{
    ph_put_bytes(buffer, data, size);
    must(!((ph_buffer *)buffer)->failed);
    return true;
}

static ph_exit accept_reply(const ph_request *request, const char *body, bool verbatim,
                            json_object **reply)
{
    /* Parsing a long ranking only to find no warnings would take longer than fetching it. */
    bool needs_parsing = !verbatim || *body != '{' || ph_reply_has_warnings(body);
    json_object *parsed = needs_parsing ? ph_json_parse_object(body) : NULL;
    if (needs_parsing && !parsed) {
        ph_complain("the reply from %s is not JSON; is that profhubd?", request->endpoint.name);
        return PH_EXIT_FAILED;
    }
    ph_reply_show_warnings(parsed);
    if (verbatim) {
        ph_reply_print(body);
        json_object_put(parsed);
    } else {
        *reply = parsed;
    }
    return PH_EXIT_DONE;
}

static ph_exit fetch(ph_request *request, bool verbatim, json_object **reply)
{
    ph_buffer body = {0};
    *reply = NULL;
    ph_exit status = ph_request_stream(request, ph_collect, &body, NULL);
    if (status == PH_EXIT_DONE)
        status = accept_reply(request, ph_buffer_text(&body), verbatim, reply);
    ph_buffer_clear(&body);
    return status;
}

ph_exit ph_request_fetch(ph_request *request, json_object **reply)
{
    return fetch(request, ph_option_value(request->call, "json"), reply);
}

ph_exit ph_request_ask(ph_request *request, json_object **reply)
{
    return fetch(request, false, reply);
}

static ph_exit send_arguments(const ph_invocation *call, const ph_route *route, bool verbatim,
                              json_object **reply)
{
    ph_request request;
    *reply = NULL;
    ph_exit status = ph_request_init(&request, call, route);
    if (status == PH_EXIT_DONE) {
        ph_request_add_arguments(&request, NULL);
        status = fetch(&request, verbatim, reply);
    }
    ph_request_clear(&request);
    return status;
}

ph_exit ph_request_and_print(const ph_invocation *call, const ph_route *route,
                             void (*print)(json_object *reply))
{
    json_object *reply;
    ph_exit status = send_arguments(call, route, ph_option_value(call, "json"), &reply);
    if (reply)
        print(reply);
    json_object_put(reply);
    return status;
}

ph_exit ph_request_and_report(const ph_invocation *call,
                              ph_exit (*report)(const ph_invocation *call, json_object *reply))
{
    json_object *reply;
    ph_exit status = send_arguments(call, call->command->route, false, &reply);
    if (status == PH_EXIT_DONE)
        status = report(call, reply);
    json_object_put(reply);
    return status;
}
