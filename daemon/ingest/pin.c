#include "daemon/ingest/pin.h"

#include "daemon/query/plan.h"

static void commit_pin(request *req, transaction *batch)
{
    database *db = &batch->store->db;
    appender_finish(batch->store, &batch->run);
    const char *wanted = request_parameter(req, "build");
    catalog known = {0};
    catalog_read(db, req->profile, &known);
    const build_info *build = NULL;
    if (!known.windows.count && (wanted || !known.pinned))
        fail_unknown_profile(db, req->profile, &req->why);
    else if (wanted)
        build = plan_find_build(&known, wanted, &req->why);

    if (!req->why.code) {
        known.pinned = build ? build->name : NULL;
        catalog_pin(db, req->profile, known.pinned);
        json_object *reply = new_object();
        put_count(reply, "seq", ++batch->store->state.seq);
        put_text(reply, "profile", req->profile);
        default_build_put(&known, reply);
        request_reply(req, reply);
    }
    catalog_clear(&known);
}

bool handle_pin(request *req, database *db)
{
    (void)db;
    if (strcmp(req->route->method, "DELETE") == 0 || request_parameter(req, "build"))
        return request_commit(req, commit_pin);
    fail(&req->why, FAIL_BAD_PARAMETER, "the parameter 'build' is missing");
    return true;
}
