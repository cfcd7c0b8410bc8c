/* export.c: sending a selection as a file, unless the client has it. */
#include "daemon/query/export_file.h"
#include "daemon/query/handlers.h"

#include <stdlib.h>

static written_file *write_anew(exporter *self, const char *options)
{
    written_file *file =
        exporter_write(self, self->query.req->service->settings->memory_budget / 16);
    if (file) {
        file->options = must_have(strdup(options));
        file->answer = must_have(strdup(json_text(self->query.reply)));
    }
    return file;
}

static void recall_answer(query *q, const written_file *file)
{
    json_object_put(q->reply);
    q->reply = must_have(json_tokener_parse(file->answer));
    q->warnings = json_object_object_get(q->reply, "warnings");
    json_object_set_uint64(json_object_object_get(q->reply, "seq"), q->lease.seq);
}

static void send_file(exporter *self, const written_file *file)
{
    query *q = &self->query;
    query_start_file(q, self->format == PH_FORMAT_TEXT ? TEXT_FILE : BINARY_FILE);
    if (!start_tagged_file(q->req, file->sha256.text))
        return;
    if (file->content.size)
        q->req->content = &file->content;
    else
        exporter_stream(self);
}

bool handle_export(request *req, database *db)
{
    exporter self;
    if (!exporter_open(&self, req, db))
        return true;
    written_files *shelf = &self.query.lease.merged->exports;
    json_object *options = export_options_of(req);
    written_file *file = written_find(shelf, json_text(options));
    if (file)
        recall_answer(&self.query, file);
    else if ((file = write_anew(&self, json_text(options))))
        written_add(shelf, file);
    req->state = file;
    req->free_state = written_file_release;
    if (file)
        send_file(&self, file);
    json_object_put(options);
    exporter_close(&self);
    return true;
}
