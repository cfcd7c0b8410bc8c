/* drop.c: removing a selection, or saying what that would remove. */
#include "common/memory.h"
#include "daemon/api/endpoint.h"
#include "daemon/api/fleet_reach.h"
#include "daemon/api/selection.h"
#include "daemon/store/uncounted.h"
#include "daemon/store/upkeep/admit.h"
#include "daemon/store/upkeep/fleet_commands.h"
#include "daemon/store/upkeep/remove.h"
#include "daemon/store/upkeep/unused_binaries.h"
#include "daemon/writer/writer.h"

static bool plan_drop(request *req, database *db, plan *out)
{
    ph_selection selection = ph_selection_of(req->profile);
    bool planned = plan_unmerged(req, db, &selection, out);
    ph_selection_clear(&selection);
    return planned;
}

/* As the store takes it. */
static const char *build_or_all(const char *given)
{
    return strcmp(given, "all") == 0 ? NULL : given;
}

static bool names_whole_builds(const request *req)
{
    return request_parameter(req, "build") && !request_parameter(req, "workload") &&
           !request_parameter(req, "method") && !request_parameter(req, "since") &&
           !request_parameter(req, "until");
}

/* No plan knows such builds, as they have no windows. */
static bool names_only_binaries(const request *req, database *db)
{
    bool only = names_whole_builds(req);
    size_t position = 0;
    for (const char *given; only && (given = request_next_value(req, "build", &position));)
        only = binaries_are_all_it_has(db, req->profile, build_or_all(given));
    return only;
}

static void drop_binaries(const request *req, store *target)
{
    size_t position = 0;
    for (const char *given; (given = request_next_value(req, "build", &position));)
        binaries_remove_by_name(target, req->profile, build_or_all(given));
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
    if (chosen->windows.count)
        put_reach(reply, req);
    request_reply(req, reply);
}

/* The selection as it was given, as it must also cover what has yet to come. Fragments of the
 * current second are left to their ids, so that a push after the reply always counts. */
static bool read_rule(request *req, ph_drop_rule *rule)
{
    ph_selection selection = ph_selection_of(req->profile);
    bool is_read = read_selection(req, "", &selection);
    size_t builds = selection.all_builds ? 0 : selection.builds.count;
    size_t workloads = selection.workloads.count;
    if (is_read && builds * workloads > PH_MOST_DROP_TARGETS)
        is_read = fail(&req->why, FAIL_TOO_LARGE, "drop fewer builds or workloads at a time");
    *rule = (ph_drop_rule){.methods = selection.methods ? selection.methods : PH_ALL_METHODS,
                           .since = selection.since,
                           .until = selection.until,
                           .received_before = req->received};
    for (size_t b = 0; is_read && (!b || b < builds); b++) {
        for (size_t w = 0; !w || w < workloads; w++)
            PH_APPEND(&rule->targets,
                      (ph_drop_target){builds ? selection.builds.items[b] : NULL,
                                       workloads ? selection.workloads.items[w].as_given : NULL});
    }
    ph_selection_clear(&selection);
    return is_read;
}

/* Comes before the windows are removed. A forwarder sends only the ids of its own fragments. */
static bool send_drop(request *req, store *target, const plan *chosen)
{
    fleet_reach reach = reach_of(req);
    if (reach == REACH_LOCAL)
        return true;
    ph_fleet_command command = {.profile = req->profile};
    bool sent = reach != REACH_REPLICAS || read_rule(req, &command.drop);
    if (sent) {
        for (size_t i = 0; i < chosen->windows.count; i++)
            command_cover_window(&target->db, &command, chosen->windows.items[i].window->id);
        if (reach == REACH_REPLICAS && ends_pin(chosen))
            command_change_pin(&target->db, &command, NULL, req->received_ms);
        store_send_command(target, &command, req->received);
    }
    ph_fleet_command_clear(&command);
    return sent;
}

static void commit_drop(api_call *call, transaction *batch)
{
    request *req = call->req;
    store *target = batch->store;
    plan chosen = {0};
    if (names_only_binaries(req, &target->db)) {
        drop_binaries(req, target);
        batch->removes = true;
        reply_with(req, &chosen, target->state.seq, true);
    } else if (plan_drop(req, &target->db, &chosen) && names_exact_builds(req, &chosen.catalog) &&
               send_drop(req, target, &chosen)) {
        for (size_t i = 0; i < chosen.windows.count; i++) {
            int64_t window = chosen.windows.items[i].window->id;
            uncounted_remove_copies_of_window(&target->db, req->profile, window, NULL);
            store_remove_window(target, window, BY_DROP);
        }
        if (names_whole_builds(req))
            drop_binaries(req, target);
        if (ends_pin(&chosen))
            catalog_pin(&target->db, req->profile, NULL);
        store_review_uncounted(target, req->profile, req->received);
        batch->removes = true;
        reply_with(req, &chosen, target->state.seq, true);
    }
    plan_clear(&chosen);
}

static void preview(request *req, database *db)
{
    plan chosen = {0};
    db_begin_reading(db);
    if (names_only_binaries(req, db) || plan_drop(req, db, &chosen))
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
