/* safekeeping.c: backing up the whole store, and checking it. */
#include "daemon/query/handlers.h"
#include "daemon/store/copy.h"
#include "daemon/store/verify.h"

#include <errno.h>
#include <unistd.h>

static void send_copy(request *req, const store_copy *copy)
{
    char block[64 * 1024];
    for (uint64_t sent = 0; sent < copy->bytes;) {
        ssize_t size = pread(copy->fd, block, sizeof block, (off_t)sent);
        if (size <= 0) {
            fail(&req->why, FAIL_INTERNAL, "cannot read the backup's scratch copy: %s",
                 size ? strerror(errno) : "it is cut short");
            return;
        }
        if (!stream_write(req->stream, block, (size_t)size))
            return;
        sent += (uint64_t)size;
    }
}

bool handle_backup(request *req, database *db)
{
    store_copy copy;
    if (!copy_make(db, &copy, &req->why))
        return true;
    json_object *answer = new_object();
    put_count(answer, "seq", copy.seq);
    put_count(answer, "bytes", copy.bytes);
    request_describe_stream(req, "application/vnd.sqlite3", answer);
    json_object_put(answer);
    send_copy(req, &copy);
    close(copy.fd);
    return true;
}

bool handle_verify(request *req, database *db)
{
    if (!files_are_in_place(&req->service->writer.store.files, &req->why))
        return true;
    json_object *reply = verify_store(db->path, &req->why);
    if (reply)
        request_reply(req, reply);
    return true;
}
