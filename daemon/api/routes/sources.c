/* sources.c: taking in the source maps of binaries, and handing out those of a selection. */
#include "daemon/store/sources.h"

#include "common/memory.h"
#include "daemon/api/fleet_reach.h"
#include "daemon/api/parse_limit.h"
#include "daemon/api/query.h"
#include "daemon/cache/plan.h"
#include "daemon/store/disk_space.h"
#include "daemon/store/outbox.h"
#include "daemon/writer/writer.h"

#include <stdlib.h>

static source_owner owner_of(const request *req)
{
    const char *build = request_parameter(req, "build");
    return (source_owner){req->profile, build ? build : request_parameter(req, "binary")};
}

static void read_map(api_call *call)
{
    request *req = call->req;
    if (!request_label(req, "build", owner_of(req).build) ||
        !request_label(req, "binary", request_parameter(req, "binary")))
        return;
    if (strcmp(owner_of(req).build, "all") == 0) {
        fail(&req->why, FAIL_BAD_PARAMETER, "a build cannot be named 'all', which selects");
        return;
    }
    ph_cursor body = ph_cursor_over(req->body, req->body_size);
    parse_limit_begin(req);
    succeeded(&req->why, METERED(ph_source_map_read(body, call->state, &req->why.error)),
              FAIL_BAD_FRAGMENT);
    parse_limit_end(req, &req->why);
}

static bool takes_binary(database *db, request *req, const char *binary)
{
    source_binaries known = sources_binaries(db, owner_of(req));
    bool takes = known.count < MOST_BINARIES_OF_A_BUILD;
    for (size_t i = 0; i < known.count; i++)
        takes |= strcmp(known.items[i], binary) == 0;
    source_binaries_clear(&known);
    return takes || fail(&req->why, FAIL_TOO_LARGE,
                         "build '%s' has the source maps of %d binaries, which is the limit; give "
                         "each release a build name of its own",
                         owner_of(req).build, MOST_BINARIES_OF_A_BUILD);
}

static void warn_of_conflict(database *db, source_owner owner, json_object *warnings)
{
    char *path = sources_find_conflict(db, owner);
    if (!path)
        return;
    char *warning = ph_sprintf("the binaries of build '%s' were compiled from different versions "
                               "of %s, so the functions that differ cannot be carried; give each "
                               "release a build name of its own",
                               owner.build, PH_SHOW(path));
    append_text(warnings, warning);
    free(warning);
    free(path);
}

static void commit_map(api_call *call, transaction *batch)
{
    request *req = call->req;
    database *db = &batch->store->db;
    const ph_source_map *map = call->state;
    source_owner owner = owner_of(req);
    const char *binary = request_parameter(req, "binary");
    ph_buffer bytes = {0};
    ph_source_map_put(&bytes, map);
    must(!bytes.failed);
    if (store_reserve_space(batch->store, bytes.size, &req->why) && takes_binary(db, req, binary)) {
        sources_store(db, owner, binary, map, req->received_ms);
        ph_fleet_command command = {req->profile,
                                    .source = {req->received_ms, owner.build, binary,
                                               ph_cursor_over(bytes.data, bytes.size)}};
        if (reach_of(req) != REACH_LOCAL)
            outbox_add_command(batch->store, &command, req->received);
        json_object *reply = new_object();
        put_count(reply, "seq", ++batch->store->state.seq);
        put_text(reply, "profile", req->profile);
        put_text(reply, "build", owner.build);
        put_text(reply, "binary", binary);
        put_count(reply, "files", map->files.count);
        put_count(reply, "functions", map->functions.count);
        warn_of_conflict(db, owner, put_array(reply, "warnings"));
        request_reply(req, reply);
    }
    ph_buffer_clear(&bytes);
}

static void clear_map(void *state)
{
    ph_source_map_clear(state);
}

const endpoint push_sources_endpoint = {LANE_PUSH,
                                        .handle = read_map,
                                        .commit = commit_map,
                                        .parses_body = true,
                                        .state_size = sizeof(ph_source_map),
                                        .clear_state = clear_map};

static void list_binaries(api_call *call)
{
    request *req = call->req;
    if (!request_label(req, "build", owner_of(req).build))
        return;
    db_begin_reading(call->db);
    source_binaries known = sources_binaries(call->db, owner_of(req));
    if (db_finish(call->db, &req->why)) {
        json_object *reply = new_object();
        json_object *binaries = put_array(reply, "binaries");
        for (size_t i = 0; i < known.count; i++)
            append_text(binaries, known.items[i]);
        request_reply(req, reply);
    }
    source_binaries_clear(&known);
}

const endpoint source_binaries_endpoint = {.handle = list_binaries};

static ph_status put_builds(query *q, ph_buffer *out)
{
    database *db = served(q)->call->db;
    ph_buffer bytes = {0};
    for (size_t i = 0; i < served(q)->plan->builds.count; i++) {
        source_owner owner = {served(q)->req->profile, served(q)->plan->builds.items[i]->name};
        bytes.size = 0;
        if (sources_exist(db, owner)) {
            ph_source_map map;
            sources_load(db, owner, &q->profile->names, &map);
            ph_source_map_put(&bytes, &map);
            ph_source_map_clear(&map);
        }
        ph_put_text(out, owner.build);
        ph_put_varint(out, bytes.size);
        ph_put_bytes(out, bytes.data, bytes.size);
    }
    bool failed = bytes.failed || out->failed;
    ph_buffer_clear(&bytes);
    return failed ? PH_ENOMEM : PH_OK;
}

static void send_maps(query *q)
{
    ph_buffer maps = {0};
    db_begin_reading(served(q)->call->db);
    ph_status status = put_builds(q, &maps);
    if (db_finish(served(q)->call->db, q->why) && query_conclude_allocation(q, status)) {
        describe_file(served(q)->req, BINARY_FILE, q->reply);
        if (maps.size)
            query_write(q, maps.data, maps.size);
        else
            served(q)->req->reply = must_have(strdup(""));
    }
    ph_buffer_clear(&maps);
}

static void read_allow_empty(api_call *call)
{
    call->needs |= request_switch(call->req, "allow_empty") ? EVEN_IF_EMPTY : 0U;
}

const endpoint sources_endpoint = {LANE_EXPORT, .handle = read_allow_empty, .answer = send_maps};
