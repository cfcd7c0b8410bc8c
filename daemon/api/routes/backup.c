/* backup.c: a copy of the whole store. */
#include "daemon/store/backup.h"
#include "daemon/api/query.h"

#include <errno.h>
#include <unistd.h>

static void send_copy(request *req, const backup_file *copy)
{
    char block[64 * 1024];
    for (uint64_t sent = 0; sent < copy->bytes;) {
        ssize_t size = pread(copy->fd, block, sizeof block, (off_t)sent);
        if (size <= 0) {
            fail(&req->why, FAIL_INTERNAL, "cannot read the backup's scratch copy: %s",
                 size ? strerror(errno) : "it is cut short");
            return;
        }
        if (!request_write(req, block, (size_t)size))
            return;
        sent += (uint64_t)size;
    }
}

static void handle(api_call *call)
{
    request *req = call->req;
    backup_file copy;
    if (!backup_make(call->db, &copy, &req->why))
        return;
    json_object *answer = new_object();
    put_count(answer, "seq", copy.seq);
    put_count(answer, "bytes", copy.bytes);
    describe_file(req, "application/vnd.sqlite3", answer);
    json_object_put(answer);
    send_copy(req, &copy);
    close(copy.fd);
}

const endpoint backup_endpoint = {LANE_EXPORT, .handle = handle};
