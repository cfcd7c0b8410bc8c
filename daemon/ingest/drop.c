#include "daemon/ingest/drop.h"

#include "daemon/query/query.h"
#include "daemon/store/remove.h"

static bool plan_drop(request *req, database *db, plan *out)
{
    ph_selection selection = ph_selection_of(req->profile);
    bool planned = query_read_selection(req, &selection);
    for (size_t i = 0; planned && i < selection.workloads.count; i++) {
        const ph_workload *workload = &selection.workloads.items[i];
        planned =
            request_accept(req, "workload", workload->as_given,
                           workload->as_given[workload->length] ? "a name without a weight" : NULL);
    }
    planned = planned && plan_windows(db, &selection, out, &req->why);
    ph_selection_clear(&selection);
    return planned;
}

static void reply_with(request *req, const plan *doomed, uint64_t seq, bool dropped)
{
    json_object *reply = new_object();
    put_count(reply, "seq", seq);
    json_object *selection = put_object(reply, "selection");
    put_text(selection, "profile", req->profile);
    plan_put(doomed, selection);
    put_count(reply, "windows", doomed->windows.count);
    put_count(reply, "windows_left", doomed->catalog.windows.count - doomed->windows.count);
    put_bool(reply, "dropped", dropped);
    request_reply(req, reply);
}

static void forget_keys(store *target, const char *profile, const plan *doomed)
{
    int64_t last_series = 0;
    for (size_t i = 0; i < doomed->catalog.windows.count; i++) {
        const window_info *window = &doomed->catalog.windows.items[i];
        if (window->series != last_series && plan_find(doomed, window->id)) {
            last_series = window->series;
            store_forget_keys(target, profile, last_series, doomed->extent.since,
                              doomed->extent.until);
        }
    }
}

static void commit_drop(request *req, transaction *batch)
{
    store *target = batch->store;
    appender_finish(target, &batch->run);
    plan doomed = {0};
    if (plan_drop(req, &target->db, &doomed)) {
        for (size_t i = 0; i < doomed.windows.count; i++)
            store_remove_window(target, doomed.windows.items[i].window->id);
        forget_keys(target, req->profile, &doomed);
        batch->removes = true;
        reply_with(req, &doomed, target->state.seq, true);
    }
    plan_clear(&doomed);
}

bool handle_drop(request *req, database *db)
{
    bool confirmed = false;
    if (!request_switch(req, "yes", &confirmed))
        return true;
    if (confirmed)
        return request_commit(req, commit_drop);
    plan doomed = {0};
    db_begin_reading(db);
    if (plan_drop(req, db, &doomed))
        reply_with(req, &doomed, catalog_seq(db), false);
    db_finish(db, &req->why);
    plan_clear(&doomed);
    return true;
}
