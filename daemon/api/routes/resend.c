/* resend.c: making a daemon send the fleet again what it has kept. */
#include "daemon/api/endpoint.h"
#include "daemon/store/outbox.h"
#include "daemon/writer/writer.h"

static void check_role(api_call *call)
{
    if (call->req->settings->fleet.role == ROLE_NONE)
        fail(&call->req->why, FAIL_UNSUPPORTED,
             "this daemon sends nothing, as its fleet.role is none");
}

static void commit_resend(api_call *call, transaction *batch)
{
    json_object *reply = new_object();
    put_count(reply, "deltas",
              outbox_send_again(batch->store, request_time(call->req, "since", 0)));
    request_reply(call->req, reply);
}

const endpoint resend_endpoint = {.handle = check_role, .commit = commit_resend};
