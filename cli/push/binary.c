#include "cli/push/binary.h"

#include "cli/args/arguments.h"
#include "cli/client/reply.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "common/memory.h"
#include "proto/binary_content.h"
#include "route_table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    ph_invocation call; /* with the operands that fill the routes' paths */
    const ph_binary_upload *upload;
    ph_binary_content content;
    ph_buffer reply;
} transfer;

static void add_number(ph_request *request, const char *name, uint64_t number)
{
    char *text = ph_sprintf("%" PRIu64, number);
    ph_request_add(request, name, text);
    free(text);
}

/* The reply stays empty after a refusal with the code `accepted`. */
static ph_exit send_once(transfer *self, ph_request *request, const char *accepted)
{
    self->reply.size = 0;
    request->accepted_refusal = accepted;
    request->body_name = self->upload->path;
    return ph_request_stream(request, ph_collect, &self->reply, NULL);
}

static ph_exit send_until_taken(transfer *self, ph_request *request)
{
    enum { SECONDS_OF_PATIENCE = 60 };
    for (unsigned waited = 0;; waited++) {
        ph_exit status = send_once(self, request, waited < SECONDS_OF_PATIENCE ? "busy" : NULL);
        if (status != PH_EXIT_DONE || self->reply.size || !request->accepted_refusal)
            return status;
        sleep(1);
    }
}

static ph_exit fail_to_read(const ph_binary_upload *upload)
{
    ph_complain("cannot read %s%s: %s", upload->path,
                upload->debug_path || upload->dwp_path ? " or its debug info" : "",
                strerror(errno));
    return PH_EXIT_FAILED;
}

static ph_exit send_piece(transfer *self, uint64_t number, const ph_buffer *piece)
{
    ph_request request;
    ph_exit status = ph_request_init(&request, &self->call, &ph_route_push_binary_piece);
    if (status == PH_EXIT_DONE) {
        ph_request_add(&request, "sha256", self->content.sha256.text);
        add_number(&request, "number", number);
        ph_request_add(&request, "zstd", "1");
        ph_request_set_body(&request, piece, self->upload->path);
        status = send_until_taken(self, &request);
    }
    ph_request_clear(&request);
    return status;
}

static ph_exit send_pieces(transfer *self)
{
    uint64_t count = ph_piece_count(ph_content_size(&self->content));
    ph_exit status = PH_EXIT_DONE;
    ph_buffer piece = {0};
    for (uint64_t i = 0; i < count && status == PH_EXIT_DONE; i++)
        status = ph_content_piece(&self->content, i, &piece) ? send_piece(self, i, &piece)
                                                             : fail_to_read(self->upload);
    ph_buffer_clear(&piece);
    return status;
}

/* Asking first spares the pieces if the daemon has the binary, or will not take it. */
static ph_exit send_binary(transfer *self)
{
    ph_request request;
    ph_exit status = ph_request_init(&request, &self->call, &ph_route_push_binary);
    if (status == PH_EXIT_DONE) {
        ph_request_add(&request, "sha256", self->content.sha256.text);
        ph_request_add(&request, "name", self->upload->name);
        ph_request_add(&request, "build", self->upload->build);
        add_number(&request, "code_size", self->content.code_size);
        add_number(&request, "debug_size", self->content.debug_size);
        add_number(&request, "dwp_size", self->content.dwp_size);
        status = send_once(self, &request, "missing_piece");
    }
    if (status == PH_EXIT_DONE && !self->reply.size) {
        status = send_pieces(self);
        status = status == PH_EXIT_DONE ? send_until_taken(self, &request) : status;
    }
    ph_request_clear(&request);
    return status;
}

static void describe(const ph_binary_upload *upload, json_object *reply)
{
    const char *outcome = json_object_get_boolean(ph_member(reply, "duplicate"))  ? "already has"
                          : json_object_get_boolean(ph_member(reply, "replaced")) ? "has replaced"
                                                                                  : "has stored";
    uint64_t waiting = ph_member_count(reply, "waiting_fragments");
    char *served = ph_sprintf(", which %s waited for", ph_count_label(waiting, "fragment").text);
    ph_say("the daemon %s %s with build id %s%s", outcome, upload->path, upload->build_id,
           waiting ? served : "");
    free(served);
}

static ph_exit report(transfer *self)
{
    json_object *reply = ph_json_parse_object(ph_buffer_text(&self->reply));
    if (!reply) {
        ph_complain("the reply is not JSON; is that profhubd?");
        return PH_EXIT_FAILED;
    }
    if (ph_option_value(&self->call, "json"))
        ph_reply_print(ph_buffer_text(&self->reply));
    else
        describe(self->upload, reply);
    json_object_put(reply);
    return PH_EXIT_DONE;
}

ph_exit ph_binary_push(const ph_invocation *call, const ph_binary_upload *upload)
{
    const char *operands[] = {call->operands.items[0], upload->build_id};
    transfer self = {*call, upload,
                     .content = {open(upload->path, O_RDONLY | O_CLOEXEC), .debug = -1, .dwp = -1}};
    self.call.operands.items = operands;
    self.call.operands.count = PH_LENGTH(operands);
    ph_binary_content *content = &self.content;
    if (upload->debug_path)
        content->debug = open(upload->debug_path, O_RDONLY | O_CLOEXEC);
    if (upload->dwp_path)
        content->dwp = open(upload->dwp_path, O_RDONLY | O_CLOEXEC);
    bool is_open = content->code >= 0 && (!upload->debug_path || content->debug >= 0) &&
                   (!upload->dwp_path || content->dwp >= 0);
    ph_exit status =
        is_open && ph_content_measure(content) ? send_binary(&self) : fail_to_read(upload);
    status = status == PH_EXIT_DONE ? report(&self) : status;
    if (content->code >= 0)
        close(content->code);
    if (content->debug >= 0)
        close(content->debug);
    if (content->dwp >= 0)
        close(content->dwp);
    ph_buffer_clear(&self.reply);
    return status;
}
