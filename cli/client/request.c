#include "cli/client/request.h"

#include "cli/args/arguments.h"
#include "cli/client/reply.h"
#include "cli/client/transport.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "common/memory.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* What fits the memory that the daemon has for the head of a request. */
    MAX_PARAMETERS = 256,
    MAX_URL = 28 * 1024,
    ASK_FIRST_ABOVE = 1 << 20,
    CONTINUE_TIMEOUT_MS = 1000
};

static void put_escaped(ph_buffer *target, const char *text)
{
    for (; *text; text++) {
        if (isalnum((unsigned char)*text) || strchr("-._~", *text))
            ph_put_bytes(target, text, 1);
        else
            ph_put_format(target, "%%%02X", (unsigned char)*text);
    }
}

static void put_parameter(ph_buffer *target, bool is_first, const char *name, const char *value)
{
    ph_put_string(target, is_first ? "?" : "&");
    ph_put_string(target, name);
    ph_put_string(target, "=");
    put_escaped(target, value);
}

ph_exit ph_request_init(ph_request *request, const ph_invocation *call, const ph_route *route)
{
    *request = (ph_request){.call = call, .route = route};
    if (call->respond) {
        request->operands_in_path = 1;
        return PH_EXIT_DONE;
    }
    ph_exit status = ph_endpoint_find(call, &request->endpoint);
    if (status != PH_EXIT_DONE)
        return status;

    const char *rest = route->path;
    for (const char *open; (open = strchr(rest, '{')); rest = strchr(open, '}') + 1) {
        assert(request->operands_in_path < call->operands.count);
        const char *operand = call->operands.items[request->operands_in_path++];
        if (open == strstr(rest, "{profile}") && strchr(operand, '/'))
            return ph_wrong_usage(
                call, "the first argument is a profile's name, which cannot hold a slash: '%s'",
                operand);
        ph_put_bytes(&request->target, rest, (size_t)(open - rest));
        put_escaped(&request->target, operand);
    }
    ph_put_string(&request->target, rest);
    return PH_EXIT_DONE;
}

void ph_request_clear(ph_request *request)
{
    ph_buffer_clear(&request->local_parameters);
    free(request->endpoint.name);
    ph_buffer_clear(&request->target);
}

void ph_request_add(ph_request *request, const char *name, const char *value)
{
    assert(ph_route_parameter(request->route, name));
    if (request->call->respond) {
        ph_put_bytes(&request->local_parameters, name, strlen(name) + 1);
        ph_put_bytes(&request->local_parameters, value, strlen(value) + 1);
        return;
    }
    put_parameter(&request->target, !request->parameters++, name, value);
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

void ph_request_prepare(const ph_request *request, ph_transfer *transfer)
{
    must(!request->target.failed);
    transfer->method = request->route->method;
    transfer->target.size = transfer->headers.size = 0;
    ph_put_bytes(&transfer->target, request->target.data, request->target.size);
    transfer->body = NULL;
    transfer->continue_timeout_ms = 0;
}

void ph_request_add_to(const ph_request *request, ph_transfer *transfer, const char *name,
                       const char *value)
{
    assert(ph_route_parameter(request->route, name));
    put_parameter(&transfer->target,
                  transfer->target.size == request->target.size && !request->parameters, name,
                  value);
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

/* `body` must outlast the transfer. */
static void attach_body_and_headers(const ph_request *request, ph_transfer *transfer, ph_body *body)
{
    if (request->body) {
        *body = (ph_body){.size = request->body->size, .memory = *request->body};
        transfer->body = body;
        transfer->continue_timeout_ms = body->size > ASK_FIRST_ABOVE ? CONTINUE_TIMEOUT_MS : 0;
        ph_transfer_add_header(transfer, "Content-Type", "application/octet-stream");
    }
    if (request->known_sha256) {
        char *quoted = ph_sprintf("\"%s\"", request->known_sha256);
        ph_transfer_add_header(transfer, "If-None-Match", quoted);
        free(quoted);
    }
}

static ph_exit respond_here(ph_request *request, ph_receiver receive, void *closure,
                            ph_buffer *answer)
{
    must(!request->local_parameters.failed);
    ph_local_request local = {.route = request->route, .parameters = request->local_parameters};
    long http_status = request->call->respond(request->call, &local);
    ph_exit status = PH_EXIT_FAILED;
    if (http_status > PH_HTTP_OK)
        status = report_refusal(request, http_status, ph_buffer_text(&local.body));
    else if (http_status && receive(closure, (const char *)local.body.data, local.body.size))
        status = PH_EXIT_DONE;
    if (answer)
        ph_put_bytes(answer, local.answer.data, local.answer.size);
    ph_buffer_clear(&local.body);
    ph_buffer_clear(&local.answer);
    return status;
}

ph_exit ph_request_stream(ph_request *request, ph_receiver receive, void *closure,
                          ph_buffer *answer)
{
    if (request->call->respond)
        return respond_here(request, receive, closure, answer);
    if (request->parameters > MAX_PARAMETERS || request->target.size > MAX_URL)
        return ph_wrong_usage(request->call,
                              "a request holds at most %d functions and options, in %d bytes; "
                              "split the functions over several commands",
                              MAX_PARAMETERS, MAX_URL);
    ph_transfer transfer = {.receive = receive, .closure = closure};
    ph_body body;
    ph_request_prepare(request, &transfer);
    attach_body_and_headers(request, &transfer, &body);
    ph_transfer_run(&transfer, &request->endpoint, request->call->cancelled);

    ph_exit status = transfer.result == PH_TRANSFER_COMPLETE ? PH_EXIT_DONE : PH_EXIT_FAILED;
    request->is_unreachable = transfer.result == PH_TRANSFER_UNREACHABLE;
    request->not_modified = request->known_sha256 && transfer.status == PH_HTTP_NOT_MODIFIED;
    if (transfer.status > PH_HTTP_OK && !request->not_modified) {
        status = report_refusal(request, transfer.status, ph_buffer_text(&transfer.reply));
    } else if (status != PH_EXIT_DONE && transfer.result != PH_TRANSFER_RECEIVER_FAILED) {
        char *cause = ph_endpoint_failure(&request->endpoint, &transfer);
        ph_complain("%s", cause);
        free(cause);
    }
    if (answer)
        ph_put_bytes(answer, transfer.answer.data, transfer.answer.size);
    ph_transfer_clear(&transfer);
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
