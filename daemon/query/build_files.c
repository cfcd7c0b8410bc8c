/* build_files.c: inline-replay remarks for clang, and ordering files for lld. */
#include "daemon/query/handlers.h"
#include "daemon/query/query.h"
#include "predict/link_order.h"
#include "predict/replay.h"

#include <stdio.h>

typedef struct {
    query query;
    ph_build_file file;
    bool started;
} sender;

static const char *const order_formats[] = {
    [PH_ORDER_SYMBOLS] = "symbols", [PH_ORDER_CALL_GRAPH] = "call-graph", NULL};

static void warn_left_out(query *q, size_t count, const char *reason)
{
    if (!count)
        return;
    char warning[160];
    snprintf(warning, sizeof warning, "left out %zu %s with a name that %s", count,
             count == 1 ? "entry" : "entries", reason);
    append_text(q->warnings, warning);
}

static bool send_piece(void *closure, const void *data, size_t size)
{
    sender *self = closure;
    query *q = &self->query;
    if (!self->started) {
        warn_left_out(q, self->file.hashed, "is known only by its MD5 hash");
        warn_left_out(q, self->file.unwritable, "the file's syntax cannot hold");
        put_count(q->reply, "lines", self->file.lines);
        query_start_file(q, TEXT_FILE);
        self->started = true;
    }
    return stream_write(q->req->stream, data, size);
}

static bool sender_open(sender *self, request *req, database *db)
{
    *self = (sender){.file = {.sink = send_piece, .closure = self}};
    return query_open(&self->query, req, db, ALL_ROWS, 0);
}

bool handle_replay(request *req, database *db)
{
    sender self;
    ph_summary summary;
    if (!sender_open(&self, req, db))
        return true;
    query *q = &self.query;
    if (query_summary(q, &summary)) {
        put_count(q->reply, "hot_threshold", summary.hot_threshold);
        if (q->profile->flags & PH_CONTEXTS)
            append_text(q->warnings,
                        "clang's sample loader crashes if it replays a call that has no context: "
                        "give it a profile exported with --layout nested, or use the cgscc flag");
        query_check(q,
                    ph_replay_write(q->profile, summary.hot_threshold, &self.file, query_error(q)));
    }
    query_close(q);
    return true;
}

bool handle_order(request *req, database *db)
{
    sender self;
    size_t format = PH_ORDER_SYMBOLS;
    if (!request_choice(req, "format", order_formats, &format) || !sender_open(&self, req, db))
        return true;
    query *q = &self.query;
    put_text(q->reply, "format", order_formats[format]);
    query_check(
        q, ph_link_order_write(q->profile, (ph_order_format)format, &self.file, query_error(q)));
    query_close(q);
    return true;
}
