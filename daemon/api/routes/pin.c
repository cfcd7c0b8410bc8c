/* pin.c: setting and clearing the build that a profile's answers cover by default. */
#include "daemon/api/endpoint.h"
#include "daemon/api/fleet_reach.h"
#include "daemon/api/selection.h"
#include "daemon/cache/find_build.h"
#include "daemon/store/upkeep/fleet_commands.h"
#include "daemon/writer/writer.h"

/* Without the parameter `build`, which only `pin` has, it clears the pin. */
static void commit_pin(api_call *call, transaction *batch)
{
    request *req = call->req;
    database *db = &batch->store->db;
    const char *wanted = request_parameter(req, "build");
    catalog known = {0};
    catalog_read(db, req->profile, &known);
    const build_info *build = NULL;
    if (!known.windows.count && (wanted || !known.pinned))
        fail_unknown_profile(req, db, req->profile);
    else if (wanted)
        build = find_build(&known, wanted, &req->why);

    if (!req->why.code) {
        known.pinned = build ? build->name : NULL;
        catalog_pin(db, req->profile, known.pinned);
        if (reach_of(req) != REACH_LOCAL) {
            ph_fleet_command command = {.profile = req->profile};
            command_change_pin(db, &command, known.pinned, req->received_ms);
            store_send_command(batch->store, &command, req->received);
        }
        json_object *reply = new_object();
        put_count(reply, "seq", ++batch->store->state.seq);
        put_text(reply, "profile", req->profile);
        put_default_build(reply, &known);
        put_reach(reply, req);
        request_reply(req, reply);
    }
    catalog_clear(&known);
}

const endpoint pin_endpoint = {.commit = commit_pin};
const endpoint unpin_endpoint = {.commit = commit_pin};
