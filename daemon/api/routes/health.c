/* health.c: whether the daemon can take pushes. */
#include "daemon/api/problems.h"
#include "daemon/writer/writer.h"

static void handle(api_call *call)
{
    request *req = call->req;
    if (!writer_is_healthy(call->daemon->writer, &req->why))
        return;
    json_object *reply = new_object();
    put_text(reply, "status", put_problems(reply, call) ? "warning" : "ok");
    request_reply(req, reply);
}

const endpoint health_endpoint = {LANE_LOOP, .handle = handle};
