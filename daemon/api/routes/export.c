/* export.c: sending a selection as a file, unless the client has it.
 *
 * A file's hash must be known before its first byte is sent. So a small file is written to memory,
 * where it stays for the next request, and a large one is written twice. */
#include "daemon/api/exporter.h"

/* Other selections may share the file, so the answer that is kept with it describes none. */
static void record_and_keep(query *q, ph_export *prepared, const char *options)
{
    exporter *self = q->call->state;
    query alone = *q;
    alone.reply = new_object();
    alone.warnings = put_array(alone.reply, "warnings");
    if (exporter_record(&alone, prepared, query_export_budget(q))) {
        self->file->options = must_have(strdup(options));
        self->file->answer = must_have(strdup(json_text(alone.reply)));
        export_cache_add(query_exports(q), self->file);
    }
    json_object_put(alone.reply);
}

static void add_kept_answer(query *q, const exported_file *file)
{
    json_object *answer = must_have(json_tokener_parse(file->answer));
    json_object *warnings = json_object_object_get(answer, "warnings");
    for (size_t i = 0; i < json_object_array_length(warnings); i++)
        query_warn(q, json_object_get_string(json_object_array_get_idx(warnings, i)));
    json_object_object_del(answer, "warnings");
    struct json_object_iterator end = json_object_iter_end(answer);
    for (struct json_object_iterator at = json_object_iter_begin(answer);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        must(json_object_object_add(q->reply, json_object_iter_peek_name(&at),
                                    json_object_get(json_object_iter_peek_value(&at))) == 0);
    json_object_put(answer);
}

/* False if the file is too large to have been kept, and so has yet to be streamed. */
static bool send_if_kept(query *q, const exporter *self)
{
    request *req = q->req;
    describe_file(req, ph_format_at(self->options.format)->is_text ? TEXT_FILE : BINARY_FILE,
                  q->reply);
    if (!request_tag_reply(req, self->file->sha256.text))
        return true;
    req->content = self->file->content;
    req->content_size = self->file->size;
    return req->content;
}

static void answer(query *q)
{
    exporter *self = q->call->state;
    json_object *options = exporter_given_options(q->req);
    ph_export *prepared = NULL;
    exported_file_release(self->file);
    self->file = export_cache_find(query_exports(q), json_text(options));
    if (!self->file && (prepared = exporter_prepare(q)))
        record_and_keep(q, prepared, json_text(options));
    if (self->file && !q->req->why.code)
        add_kept_answer(q, self->file);

    if (self->file && !q->req->why.code && !send_if_kept(q, self)) {
        prepared = prepared ? prepared : exporter_prepare(q);
        if (prepared)
            query_check(q, ph_export_write(prepared, query_write, q, query_error(q)));
    }
    ph_export_free(prepared);
    json_object_put(options);
}

const endpoint export_endpoint = {LANE_EXPORT, .handle = exporter_read_options, .answer = answer,
                                  .state_size = sizeof(exporter), .clear_state = exporter_clear};
