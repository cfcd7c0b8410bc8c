/* drop.c: removing a selection, or saying what that would remove. */
#include "daemon/api/endpoint.h"
#include "daemon/api/selection.h"
#include "daemon/store/upkeep/remove.h"
#include "daemon/writer/writer.h"

static bool plan_drop(request *req, database *db, plan *out)
{
    ph_selection selection = ph_selection_of(req->profile);
    bool planned = plan_unmerged(req, db, &selection, out);
    ph_selection_clear(&selection);
    return planned;
}

/* A pin ends with a build that is dropped whole. */
static bool ends_pin(const plan *chosen)
{
    const catalog *known = &chosen->catalog;
    bool takes_some = false;
    for (size_t i = 0; known->pinned && i < known->windows.count; i++) {
        if (strcmp(known->windows.items[i].build->name, known->pinned) != 0)
            continue;
        if (!plan_find(chosen, known->windows.items[i].id))
            return false;
        takes_some = true;
    }
    return takes_some || (known->pinned && chosen->windows.count == known->windows.count);
}

static void reply_with(request *req, const plan *chosen, uint64_t seq, bool dropped)
{
    json_object *reply = new_object();
    put_count(reply, "seq", seq);
    put_plan(put_object(reply, "selection"), req->profile, chosen);
    put_count(reply, "windows", chosen->windows.count);
    put_count(reply, "windows_left", chosen->catalog.windows.count - chosen->windows.count);
    put_bool(reply, "ends_pin", ends_pin(chosen));
    put_bool(reply, "dropped", dropped);
    request_reply(req, reply);
}

static void commit_drop(api_call *call, transaction *batch)
{
    request *req = call->req;
    store *target = batch->store;
    plan chosen = {0};
    if (plan_drop(req, &target->db, &chosen) && names_exact_builds(req, &chosen.catalog)) {
        for (size_t i = 0; i < chosen.windows.count; i++)
            store_remove_window(target, chosen.windows.items[i].window->id, BY_DROP);
        if (ends_pin(&chosen))
            catalog_pin(&target->db, req->profile, NULL);
        batch->removes = true;
        reply_with(req, &chosen, target->state.seq, true);
    }
    plan_clear(&chosen);
}

static void preview(request *req, database *db)
{
    plan chosen = {0};
    db_begin_reading(db);
    if (plan_drop(req, db, &chosen))
        reply_with(req, &chosen, catalog_seq(db), false);
    db_finish(db, &req->why);
    plan_clear(&chosen);
}

static void handle(api_call *call)
{
    request *req = call->req;
    if (!request_switch(req, "yes"))
        preview(req, call->db);
    else if (request_parameter(req, "build"))
        call->commit = commit_drop;
    else
        fail(&req->why, FAIL_BAD_PARAMETER,
             "--yes needs --build NAME or --build all, as the default build can change at any "
             "push; without --yes, drop shows which it is now");
}

const endpoint drop_endpoint = {.handle = handle};
