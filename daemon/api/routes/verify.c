#include "daemon/api/routes/verify.h"

#include "daemon/api/endpoint.h"
#include "daemon/writer/writer.h"

json_object *new_verify_reply(const verify_result *result)
{
    json_object *reply = new_object();
    put_count(reply, "seq", result->seq);
    put_count(reply, "windows", result->windows);
    put_count(reply, "snapshots", result->snapshots);
    put_count(reply, "problem_count", result->problem_count);
    json_object *problems = put_array(reply, "problems");
    for (size_t i = 0; i < MOST_LISTED_PROBLEMS && result->problems[i]; i++)
        append_text(problems, result->problems[i]);
    return reply;
}

/* Health goes by the last check. No window is set aside, as its answers may still be right. */
static void tell_health(writer *owner, const verify_result *result)
{
    failure found = {0};
    if (result->problem_count)
        fail(&found, FAIL_DAMAGED, "the last check found the store damaged");
    writer_report_damage(owner, &found);
}

static void handle(api_call *call)
{
    failure *why = &call->req->why;
    verify_result result = {0};
    if (files_are_in_place(&call->daemon->writer->store.files, why) &&
        verify_store(call->db->path, &result, why)) {
        tell_health(call->daemon->writer, &result);
        request_reply(call->req, new_verify_reply(&result));
    }
    verify_result_clear(&result);
}

const endpoint verify_endpoint = {LANE_EXPORT, .handle = handle};
