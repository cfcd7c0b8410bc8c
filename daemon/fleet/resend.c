#include "daemon/fleet/resend.h"

#include "daemon/store/outbox.h"

static void commit_resend(request *req, transaction *batch)
{
    int64_t since = 0;
    if (!request_time(req, "since", &since))
        return;
    json_object *reply = new_object();
    put_count(reply, "deltas", outbox_send_again(batch->store, since));
    request_reply(req, reply);
}

bool handle_resend(request *req, database *db)
{
    (void)db;
    if (req->service->settings->fleet.role == ROLE_FORWARD)
        return request_commit(req, commit_resend);
    fail(&req->why, FAIL_UNSUPPORTED,
         "this daemon sends nothing, as its fleet.role is not forward");
    return true;
}
