#include "daemon/http/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

bool handle_health(request *req, database *db)
{
    (void)db;
    json_object *reply = new_object();
    put_text(reply, "status", "ok");
    request_reply(req, reply);
    return true;
}

static uint64_t size_of_file(const char *path, const char *suffix)
{
    char *name;
    must(asprintf(&name, "%s%s", path, suffix) >= 0);
    struct stat info;
    uint64_t size = stat(name, &info) == 0 ? (uint64_t)info.st_size : 0;
    free(name);
    return size;
}

static void reply_with_stats(request *req)
{
    service *daemon = req->service;
    const char *path = daemon->settings->database;
    size_t resident = 0;
    uv_resident_set_memory(&resident);

    json_object *reply = new_object();
    put_time(reply, "time", time(NULL));
    put_count(reply, "seq", daemon->writer.seq);
    stats_put(&daemon->stats, reply);
    put_count(reply, "queue", daemon->pushes_waiting);
    put_count(reply, "bytes_in_flight", daemon->bytes_in_flight);
    put_count(reply, "memory_bytes", resident);
    put_count(reply, "cached_bytes", view_cache_bytes(&daemon->views));
    put_count(reply, "store_bytes", size_of_file(path, "") + size_of_file(path, "-wal"));
    put_count(reply, "unfolded_bytes", daemon->writer.unfolded_bytes);
    put_count(reply, "maintenance_rounds", daemon->writer.maintenance_rounds);
    request_reply(req, reply);
}

static void stream_stats(request *req)
{
    reply_with_stats(req);
    stream_offer(req->stream, req->reply, strlen(req->reply));
}

bool handle_stats(request *req, database *db)
{
    (void)db;
    bool follow = false;
    if (!request_switch(req, "follow", &follow))
        return true;
    if (follow) {
        request_describe_stream(req, "application/x-ndjson", NULL);
        req->tick = stream_stats;
    } else {
        reply_with_stats(req);
    }
    return true;
}
