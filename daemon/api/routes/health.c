/* health.c: whether the daemon can take pushes. */
#include "daemon/api/endpoint.h"
#include "daemon/writer/writer.h"

static void handle(api_call *call)
{
    request *req = call->req;
    if (!writer_is_healthy(call->daemon->writer, &req->why))
        return;
    json_object *reply = new_object();
    expiry held = writer_held_removal(call->daemon->writer);
    put_text(reply, "status", held.windows ? "warning" : "ok");
    if (held.windows)
        append_text(put_array(reply, "warnings"), describe_hold(held).message);
    request_reply(req, reply);
}

const endpoint health_endpoint = {LANE_LOOP, .handle = handle};
