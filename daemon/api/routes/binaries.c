/* binaries.c: taking in the pieces of a binary, and completing the upload. */
#include "daemon/api/endpoint.h"
#include "daemon/api/fleet_reach.h"
#include "daemon/binaries/completion.h"
#include "daemon/cache/views.h"
#include "daemon/store/binary_uploads.h"
#include "daemon/store/compress.h"

static bool read_identity(request *req, ph_binary_description *out)
{
    out->build_id = req->item;
    out->sha256 = request_parameter(req, "sha256");
    return request_accept(req, "build_id", out->build_id,
                          ph_is_build_id(out->build_id, strlen(out->build_id))
                              ? NULL
                              : "an even number of lower-case hex digits, up to 128") &&
           request_accept(req, "sha256", out->sha256,
                          ph_is_content_hash(out->sha256) ? NULL : "64 lower-case hex digits");
}

typedef struct {
    ph_binary_change change;
    ph_buffer frame;
} piece_upload;

/* Sets the frame, and returns the size of its content; or 0. */
static size_t read_body(request *req, ph_buffer *frame)
{
    ph_cursor body = ph_cursor_over(req->body, req->body_size);
    size_t size = req->body_size <= PH_PIECE_BYTES ? req->body_size : 0;
    ph_status status = size ? PH_OK : PH_EFORMAT;
    ph_buffer_clear(frame);
    if (request_switch(req, "zstd")) {
        ph_buffer plain = {0};
        status = ph_piece_decompress(body, &plain);
        size = plain.size;
        ph_buffer_clear(&plain);
        if (status == PH_OK)
            ph_put_bytes(frame, req->body, req->body_size);
    } else if (size) {
        ph_piece_compress(frame, body);
    }
    if (status == PH_EFORMAT)
        fail(&req->why, FAIL_BAD_FRAGMENT,
             "a piece must hold 1 to %d bytes, which with zstd=1 are in a Zstandard frame",
             PH_PIECE_BYTES);
    else if (status != PH_OK || frame->failed)
        succeeded(&req->why, ph_fail_memory(&req->why.error), FAIL_INTERNAL);
    return req->why.code ? 0 : size;
}

static void read_piece(api_call *call)
{
    request *req = call->req;
    piece_upload *self = call->state;
    self->change.number = request_number(req, "number", 0);
    size_t size = read_identity(req, &self->change.binary) ? read_body(req, &self->frame) : 0;
    self->change.piece = bytes_of(&self->frame);
    if (size)
        binary_size_is_allowed(req->settings, self->change.number * PH_PIECE_BYTES + size,
                               &req->why);
}

static void commit_piece(api_call *call, transaction *batch)
{
    request *req = call->req;
    const piece_upload *self = call->state;
    if (!uploads_add_piece(batch->store, req->profile, &self->change, req->received, &req->why))
        return;
    json_object *reply = new_object();
    put_count(reply, "number", self->change.number);
    put_count(reply, "stored_bytes", self->frame.size);
    request_reply(req, reply);
}

static void clear_piece(void *state)
{
    ph_buffer_clear(&((piece_upload *)state)->frame);
}

const endpoint push_binary_piece_endpoint = {LANE_PUSH,
                                             .handle = read_piece,
                                             .commit = commit_piece,
                                             .parses_body = true,
                                             .state_size = sizeof(piece_upload),
                                             .clear_state = clear_piece};

static bool read_completion(request *req, completion *out)
{
    const char *build = request_parameter(req, "build");
    const char *name = request_parameter(req, "name");
    *out = (completion){req->profile,
                        build,
                        {.name = name,
                         .code_size = request_number(req, "code_size", 0),
                         .debug_size = request_number(req, "debug_size", 0),
                         .dwp_size = request_number(req, "dwp_size", 0)},
                        req->received_ms,
                        .goes_to_fleet = reach_of(req) != REACH_LOCAL};
    if (build && strcmp(build, "all") == 0)
        return fail(&req->why, FAIL_BAD_PARAMETER, "a build cannot be named 'all', which selects");
    return read_identity(req, &out->binary) && (!build || request_label(req, "build", build)) &&
           request_accept(req, "name", name,
                          ph_is_binary_name(name) ? NULL : "1 to 255 bytes of printable text");
}

static void complete(api_call *call)
{
    request *req = call->req;
    completion upload;
    if (!read_completion(req, &upload))
        return;
    pool_give_back_slot();
    if (!binary_complete(call->daemon->writer, call->db, &upload, &req->why))
        return;
    conversions_forget_failures(&call->daemon->views->converter, req->profile,
                                upload.binary.build_id);
    json_object *reply = new_object();
    put_count(reply, "seq", upload.seq);
    put_text(reply, "profile", req->profile);
    put_text(reply, "build_id", upload.binary.build_id);
    put_text(reply, "name", upload.binary.name);
    put_bool(reply, "duplicate", upload.is_duplicate);
    put_bool(reply, "replaced", upload.replaces);
    put_count(reply, "waiting_fragments", upload.waiting_fragments);
    request_reply(req, reply);
}

const endpoint push_binary_endpoint = {LANE_EXPORT, .handle = complete};
