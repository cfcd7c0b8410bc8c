/* backup.c: a copy of the whole store. */
#include "daemon/store/backup.h"
#include "base/count.h"
#include "daemon/api/query.h"
#include "daemon/runtime/log.h"
#include "daemon/runtime/queue.h"
#include "daemon/store/files.h"

#include <inttypes.h>
#include <sys/param.h>

enum { MIB = 1 << 20 };

/* The write-ahead log grows for as long as the client takes. */
typedef struct {
    const char *path;
    uint64_t log_bytes; /* at the start */
    uint64_t most_growth;
    uint64_t most_growth_if_slow;
    uint64_t last_sent; /* in milliseconds */
} log_watch;

static log_watch start_watching(const char *path, uint64_t store_bytes)
{
    disk_space disk = disk_space_at(path);
    return (log_watch){path, db_log_bytes(path), MAX(store_bytes, (uint64_t)1024 * MIB),
                       MIN(disk.size ? disk.free / 4 : UINT64_MAX, (uint64_t)64 * MIB),
                       milliseconds_now()};
}

static bool may_wait(request *req)
{
    const log_watch *watch = req->wait_closure;
    uint64_t growth = ph_count_less(db_log_bytes(watch->path), watch->log_bytes);
    bool is_slow = milliseconds_now() - watch->last_sent > SLOW_CLIENT_MS;
    if (growth <= (is_slow ? watch->most_growth_if_slow : watch->most_growth))
        return true;
    fail(&req->why, FAIL_BUSY,
         "cut off a backup, as the write-ahead log has grown by %" PRIu64
         " MiB while it waited for its client: send the backup to a faster disk or link",
         growth / MIB);
    log_at(LEVEL_WARNING, "%s", req->why.error.message);
    return false;
}

static void send_copy(request *req, backup_reader *copy)
{
    json_object *answer = new_object();
    put_count(answer, "seq", copy->seq);
    put_count(answer, "bytes", copy->bytes);
    describe_file(req, "application/vnd.sqlite3", answer);
    json_object_put(answer);

    log_watch watch = start_watching(copy->db->path, copy->bytes);
    req->may_wait = may_wait;
    req->wait_closure = &watch;
    for (const void *page;
         (page = backup_next_page(copy)) && request_write(req, page, copy->page_size);)
        watch.last_sent = milliseconds_now();
    req->may_wait = NULL;
    req->wait_closure = NULL;
}

static void handle(api_call *call)
{
    backup_reader copy;
    if (backup_begin(&copy, call->db))
        send_copy(call->req, &copy);
    backup_end(&copy, &call->req->why);
}

const endpoint backup_endpoint = {LANE_EXPORT, .handle = handle};
