#include "daemon/ingest/expire.h"

#include "common/values.h"
#include "daemon/store/catalog.h"

#include <sys/param.h>

/* Never more than retention would take, whatever time is given. */
static bool read_limit(request *req, int64_t *ended_by)
{
    int64_t expired = expired_by(req->service->settings, req->received);
    int64_t until = expired;
    if (!req->service->settings->history.retention)
        return fail(&req->why, FAIL_UNSUPPORTED,
                    "nothing expires, as history.retention is off; 'profhub drop' removes samples");
    if (!request_time(req, "until", &until))
        return false;
    *ended_by = MAX(MIN(until, expired), 0) / PH_HOUR * PH_HOUR;
    return true;
}

static json_object *describe(database *db, int64_t ended_by, bool removed)
{
    json_object *reply = new_object();
    put_time(reply, "until", ended_by);
    json_object *profiles = put_array(reply, "profiles");
    sqlite3_stmt *rows = NULL;
    for (const char *name; (name = catalog_next_profile(db, &rows));) {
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
    put_bool(reply, "removed", removed);
    return reply;
}

static void commit_expiry(request *req, transaction *batch)
{
    int64_t ended_by;
    if (!read_limit(req, &ended_by))
        return;
    appender_finish(batch->store, &batch->run);
    request_reply(req, describe(&batch->store->db, ended_by, true));
    while (retention_remove_some(batch->store, ended_by, BY_EXPIRE))
        batch->removes = true;
}

bool handle_expire(request *req, database *db)
{
    bool confirmed = false;
    int64_t ended_by;
    if (!request_switch(req, "yes", &confirmed) || !read_limit(req, &ended_by))
        return true;
    if (confirmed && !request_parameter(req, "until")) {
        fail(&req->why, FAIL_BAD_PARAMETER,
             "--yes needs --until, so that only what you have seen is removed: run it without "
             "--yes first");
        return true;
    }
    if (confirmed)
        return request_commit(req, commit_expiry);
    db_begin_reading(db);
    request_reply(req, describe(db, ended_by, false));
    db_finish(db, &req->why);
    return true;
}
