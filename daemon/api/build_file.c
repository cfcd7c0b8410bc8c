#include "daemon/api/build_file.h"

#include <stdio.h>

static void warn_left_out(query *q, size_t count, const char *reason)
{
    if (!count)
        return;
    char warning[160];
    snprintf(warning, sizeof warning, "left out %zu %s with a name that %s", count,
             count == 1 ? "entry" : "entries", reason);
    query_warn(q, warning);
}

static bool send_piece(void *closure, const void *data, size_t size)
{
    build_file_sender *self = closure;
    query *q = self->q;
    if (!self->started) {
        meter_settle();
        warn_left_out(q, self->file.hashed, "is known only by its MD5 hash");
        warn_left_out(q, self->file.unwritable, "the file's syntax cannot hold");
        put_count(q->reply, "lines", self->file.lines);
        describe_file(served(q)->req, TEXT_FILE, q->reply);
        self->started = true;
    }
    return query_write(q, data, size);
}

void build_file_sender_init(build_file_sender *self, query *q)
{
    *self = (build_file_sender){q, .file = {.sink = send_piece, .closure = self}};
}
