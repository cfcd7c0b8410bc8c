/* snapshots.c: keeping an export for good, and listing, fetching and deleting those that are kept.
 */
#include "daemon/store/snapshots.h"
#include "daemon/api/exporter.h"
#include "daemon/runtime/log.h"
#include "daemon/store/disk_space.h"
#include "daemon/writer/writer.h"

#include <inttypes.h>
#include <stdlib.h>

/* NULL fails the transaction. */
static json_object *parse_description(database *db, const char *text)
{
    json_object *description = json_tokener_parse(text);
    if (json_object_is_type(description, json_type_object))
        return description;
    db_check_decoded(db, PH_EFORMAT, "a snapshot's description");
    json_object_put(description);
    return NULL;
}

/* Returns its description, to json_object_put(); or NULL. */
static json_object *find(request *req, database *db, const char *prefix, ph_sha256_text *id)
{
    char *text = snapshot_find(db, req->profile, prefix, id, &req->why);
    json_object *description = text ? parse_description(db, text) : NULL;
    free(text);
    return description;
}

static void commit_creation(api_call *call, transaction *batch)
{
    request *req = call->req;
    database *db = &batch->store->db;
    const exported_file *file = ((exporter *)call->state)->file;
    if (!store_reserve_space(batch->store, file->size, &req->why))
        return;
    bool created = snapshot_store(db, req->profile, file->sha256.text, req->reply,
                                  ph_cursor_over(file->content, file->size));
    json_object *reply = find(req, db, file->sha256.text, &(ph_sha256_text){""});
    if (reply) {
        put_bool(reply, "existed", !created);
        request_reply(req, reply);
    }
}

static bool record(query *q, uint64_t limit)
{
    if (((exporter *)served(q)->call->state)->is_for_bolt)
        return exporter_record_for_bolt(q);
    ph_export *prepared = exporter_prepare(q);
    bool recorded = prepared && exporter_record(q, prepared, limit);
    ph_export_free(prepared);
    return recorded;
}

static void answer_creation(query *q)
{
    uint64_t limit = served(q)->req->settings->limits.body;
    if (!record(q, limit))
        return;
    const exported_file *file = ((exporter *)served(q)->call->state)->file;
    if (file->size > limit)
        fail(q->why, FAIL_TOO_LARGE,
             "the file has %" PRIu64 " bytes, and a snapshot at most %" PRIu64 ": try --compress",
             file->size, limit);
    put_time(q->reply, "created", served(q)->req->received);
    put_count(q->reply, "bytes", file->size);
    put_value(q->reply, "options", exporter_given_options(served(q)->req));
}

const endpoint snapshot_create_endpoint = {LANE_EXPORT,
                                           .handle = exporter_read_options,
                                           .answer = answer_creation,
                                           .commit = commit_creation,
                                           .state_size = sizeof(exporter),
                                           .clear_state = exporter_clear};

typedef struct {
    database *db;
    json_object *snapshots;
} listing;

static void append_description(void *closure, const char *text)
{
    listing *self = closure;
    must(json_object_array_add(self->snapshots, parse_description(self->db, text)) == 0);
}

static void list(api_call *call)
{
    json_object *reply = new_object();
    db_begin_reading(call->db);
    snapshots_visit(call->db, call->req->profile, append_description,
                    &(listing){call->db, put_array(reply, "snapshots")});
    db_finish(call->db, &call->req->why);
    request_reply(call->req, reply);
}

const endpoint snapshot_list_endpoint = {.handle = list};
const endpoint snapshot_list_all_endpoint = {.handle = list};

static void clear_content(void *content)
{
    ph_buffer_clear(content);
}

static void get(api_call *call)
{
    request *req = call->req;
    ph_buffer *content = call->state;
    ph_sha256_text id;
    db_begin_reading(call->db);
    json_object *description = find(req, call->db, req->item, &id);
    if (description && request_tag_reply(req, id.text))
        snapshot_load(call->db, req->profile, id.text, content);
    if (db_finish(call->db, &req->why) && description) {
        describe_file(req, BINARY_FILE, description);
        req->content = content->data;
        req->content_size = content->size;
    }
    json_object_put(description);
}

const endpoint snapshot_get_endpoint = {LANE_EXPORT, .handle = get, .state_size = sizeof(ph_buffer),
                                        .clear_state = clear_content};

static void commit_deletion(api_call *call, transaction *batch)
{
    request *req = call->req;
    ph_sha256_text id;
    json_object *description = find(req, &batch->store->db, req->item, &id);
    if (description) {
        snapshot_delete(&batch->store->db, req->profile, id.text);
        log_at(LEVEL_INFO, "deleting the snapshot %s of %s", id.text, req->profile);
        request_reply(req, description);
    }
}

const endpoint snapshot_delete_endpoint = {.commit = commit_deletion};
