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
    selection.methods = selection.methods ? selection.methods : PH_ALL_METHODS;
    planned = planned && plan_windows(db, &selection, out, &req->why);
    ph_selection_clear(&selection);
    return planned;
}

/* A prefix that meant one build in the preview may mean another by now. */
static bool names_exact_builds(request *req, const catalog *known)
{
    for (size_t i = 0; i < req->parameters.count; i++) {
        const parameter *given = &req->parameters.items[i];
        if (strcmp(given->name, "build") != 0 || strcmp(given->value, "all") == 0)
            continue;
        const build_info *build = plan_find_build(known, given->value, &req->why);
        if (!build)
            return false;
        if (strcmp(build->name, given->value) != 0)
            return fail(&req->why, FAIL_BAD_PARAMETER, "--yes needs the build's whole name: %s",
                        build->name);
    }
    return true;
}

/* A pin ends with a build that is dropped whole. */
static bool ends_pin(const plan *doomed)
{
    const catalog *known = &doomed->catalog;
    bool takes_some = false;
    for (size_t i = 0; known->pinned && i < known->windows.count; i++) {
        if (strcmp(known->windows.items[i].build->name, known->pinned) != 0)
            continue;
        if (!plan_find(doomed, known->windows.items[i].id))
            return false;
        takes_some = true;
    }
    return takes_some || (known->pinned && doomed->windows.count == known->windows.count);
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
    put_bool(reply, "ends_pin", ends_pin(doomed));
    put_bool(reply, "dropped", dropped);
    request_reply(req, reply);
}

static void commit_drop(request *req, transaction *batch)
{
    store *target = batch->store;
    appender_finish(target, &batch->run);
    plan doomed = {0};
    if (plan_drop(req, &target->db, &doomed) && names_exact_builds(req, &doomed.catalog)) {
        for (size_t i = 0; i < doomed.windows.count; i++)
            store_remove_window(target, doomed.windows.items[i].window->id, BY_DROP);
        if (ends_pin(&doomed))
            catalog_pin(&target->db, req->profile, NULL);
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
    if (confirmed && !request_parameter(req, "build")) {
        fail(&req->why, FAIL_BAD_PARAMETER,
             "--yes needs --build NAME or --build all, as the default build can change at any "
             "push; without --yes, drop shows which it is now");
        return true;
    }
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
