/* snapshots.c: pinning an export, and listing, fetching and deleting those that are pinned. */
#include "daemon/store/snapshots.h"
#include "daemon/query/export_file.h"
#include "daemon/query/handlers.h"
#include "daemon/store/room.h"

#include <inttypes.h>
#include <stdlib.h>

static void commit_snapshot(request *req, transaction *batch)
{
    database *db = &batch->store->db;
    const written_file *file = req->state;
    if (!store_take_room(batch->store, file->content.size, &req->why))
        return;
    bool created = snapshot_store(db, req->profile, file->sha256.text, req->reply, &file->content);
    json_object *reply =
        snapshot_find(db, req->profile, file->sha256.text, &(ph_sha256_text){""}, &req->why);
    if (reply) {
        put_bool(reply, "existed", !created);
        request_reply(req, reply);
    }
}

bool handle_snapshot_create(request *req, database *db)
{
    exporter self;
    if (!exporter_open(&self, req, db))
        return true;
    uint64_t limit = req->service->settings->limits.body;
    written_file *file = exporter_write(&self, limit);
    req->state = file;
    req->free_state = written_file_release;
    if (file && !file->content.size)
        fail(&req->why, FAIL_TOO_LARGE,
             "the file has %" PRIu64 " bytes, and a snapshot at most %" PRIu64 ": try --compress",
             file->size, limit);
    if (file) {
        put_time(self.query.reply, "created", req->received);
        put_count(self.query.reply, "bytes", file->size);
        put_value(self.query.reply, "options", export_options_of(req));
    }
    exporter_close(&self);
    return req->why.code || request_commit(req, commit_snapshot);
}

bool handle_snapshot_list(request *req, database *db)
{
    json_object *reply = new_object();
    json_object *snapshots = put_array(reply, "snapshots");
    db_begin_reading(db);
    for (sqlite3_stmt *row = snapshot_descriptions(db, req->profile); db_row(db, row);) {
        json_object *description = json_tokener_parse(column_text(row, 0));
        db_check_decoded(db, description ? PH_OK : PH_EFORMAT, "a snapshot's description");
        must(json_object_array_add(snapshots, description) == 0);
    }
    db_finish(db, &req->why);
    request_reply(req, reply);
    return true;
}

bool handle_snapshot_get(request *req, database *db)
{
    ph_sha256_text id;
    written_file *file = req->state = must_have(calloc(1, sizeof *file));
    req->free_state = written_file_release;
    db_begin_reading(db);
    json_object *description = snapshot_find(db, req->profile, req->item, &id, &req->why);
    if (description && start_tagged_file(req, id.text))
        snapshot_load(db, req->profile, id.text, &file->content);
    if (db_finish(db, &req->why) && description) {
        request_describe_stream(req, BINARY_FILE, description);
        req->content = &file->content;
    }
    json_object_put(description);
    return true;
}

static void commit_deletion(request *req, transaction *batch)
{
    ph_sha256_text id;
    json_object *description =
        snapshot_find(&batch->store->db, req->profile, req->item, &id, &req->why);
    if (description) {
        snapshot_delete(&batch->store->db, req->profile, id.text);
        log_at(LEVEL_INFO, "deleting the snapshot %s of %s", id.text, req->profile);
        request_reply(req, description);
    }
}

bool handle_snapshot_delete(request *req, database *db)
{
    (void)db;
    return request_commit(req, commit_deletion);
}
