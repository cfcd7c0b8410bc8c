/* expire.c: showing what retention would remove, and removing it on the operator's word. */
#include "common/values.h"
#include "daemon/api/endpoint.h"
#include "daemon/store/catalog.h"
#include "daemon/writer/writer.h"

#include <sys/param.h>

/* Never more than retention would take, whatever time is given. */
static int64_t limit_of(const request *req)
{
    int64_t expired = expired_by(req->settings, req->received);
    return MAX(MIN(request_time(req, "until", expired), expired), 0) / PH_HOUR * PH_HOUR;
}

static json_object *describe(database *db, int64_t ended_by, bool removed)
{
    json_object *reply = new_object();
    put_time(reply, "until", ended_by);
    json_object *profiles = put_array(reply, "profiles");
    profile_list names = catalog_profiles(db, NULL);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        expiry old = retention_measure(db, name, ended_by);
        if (!old.windows)
            continue;
        json_object *profile = append_object(profiles);
        put_text(profile, "name", name);
        put_count(profile, "windows", old.windows);
        put_count(profile, "windows_left",
                  retention_measure(db, name, INT64_MAX).windows - old.windows);
        put_count(profile, "fragments", old.fragments);
        put_time(profile, "since", old.since);
        put_time(profile, "until", old.until);
    }
    profile_list_clear(&names);
    put_bool(reply, "removed", removed);
    return reply;
}

static void commit_expiry(api_call *call, transaction *batch)
{
    request *req = call->req;
    int64_t ended_by = limit_of(req);
    request_reply(req, describe(&batch->store->db, ended_by, true));
    while (retention_remove_some(batch->store, ended_by, BY_EXPIRE))
        batch->removes = true;
}

static void handle(api_call *call)
{
    request *req = call->req;
    if (!req->settings->history.retention) {
        fail(&req->why, FAIL_UNSUPPORTED,
             "nothing expires, as history.retention is off; 'profhub drop' removes samples");
    } else if (!request_switch(req, "yes")) {
        db_begin_reading(call->db);
        request_reply(req, describe(call->db, limit_of(req), false));
        db_finish(call->db, &req->why);
    } else if (request_parameter(req, "until")) {
        call->commit = commit_expiry;
    } else {
        fail(&req->why, FAIL_BAD_PARAMETER,
             "--yes needs --until, so that only what you have seen is removed: run it without "
             "--yes first");
    }
}

const endpoint expire_endpoint = {.handle = handle};
