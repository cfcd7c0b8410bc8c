/* export.c: sending a selection as a file, unless the client has it.
 *
 * A file's hash must be known before its first byte is sent. So a small file is written to memory,
 * where it stays for the next request, and a large one is written twice. */
#include "daemon/api/carried.h"
#include "daemon/api/exporter.h"

typedef struct {
    exporter common;            /* first, as exporter.c takes the state for this */
    carried_selection *carried; /* NULL for a plain export */
} export_state;

static ph_export *prepare(query *q)
{
    export_state *self = served(q)->call->state;
    if (!self->carried)
        return exporter_prepare(q);
    query moved = *q;
    moved.profile = carried_profile(self->carried, q);
    if (!moved.profile)
        return NULL;
    ph_export *prepared = exporter_prepare(&moved);
    if (q->why->code == FAIL_EMPTY_SELECTION && ph_profile_samples(q->profile) &&
        !ph_profile_samples(moved.profile))
        fail(q->why, FAIL_EMPTY_SELECTION,
             "none of the sampled lines is in that source tree: is --source the right folder?");
    return prepared;
}

/* Other selections may share the file, so the answer that is kept with it describes none. */
static void record_and_keep(query *q, ph_export *prepared, const char *options)
{
    export_state *self = served(q)->call->state;
    query alone = *q;
    alone.reply = new_object();
    alone.warnings = put_array(alone.reply, "warnings");
    if (self->carried)
        carried_put_report(self->carried, &alone);
    if (exporter_record(&alone, prepared, query_export_budget(q))) {
        exported_file *file = self->common.file;
        file->options = must_have(strdup(options));
        file->answer = must_have(strdup(json_text(alone.reply)));
        /* Several carried builds may be newer than the merged selection that has the cache. */
        if (served(q)->call->build_count <= 1)
            export_cache_add(query_exports(q), file);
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
    request *req = served(q)->req;
    bool is_text = self->is_for_bolt || ph_format_at(self->options.format)->is_text;
    describe_file(req, is_text ? TEXT_FILE : BINARY_FILE, q->reply);
    if (!request_tag_reply(req, self->file->sha256.text))
        return true;
    req->content = self->file->content;
    req->content_size = self->file->size;
    return req->content;
}

static void answer_with_profile(query *q)
{
    export_state *state = served(q)->call->state;
    exporter *self = &state->common;
    json_object *options = exporter_given_options(served(q)->req);
    if (state->carried) {
        put_text(options, "line moves",
                 ph_sha256_of(served(q)->req->body, served(q)->req->body_size).text);
        carried_describe_build(state->carried, q);
    } else {
        warn_if_sources_differ(q);
    }
    ph_export *prepared = NULL;
    exported_file_release(self->file);
    self->file = export_cache_find(query_exports(q), json_text(options));
    if (!self->file && !q->why->code && (prepared = prepare(q)))
        record_and_keep(q, prepared, json_text(options));
    if (self->file && !q->why->code)
        add_kept_answer(q, self->file);

    if (self->file && !q->why->code && !send_if_kept(q, self)) {
        prepared = prepared ? prepared : prepare(q);
        if (prepared)
            query_check(q, ph_export_write(prepared, query_write, q, query_error(q)));
    }
    ph_export_free(prepared);
    carried_release(state->carried);
    json_object_put(options);
}

static void answer(query *q)
{
    const exporter *self = served(q)->call->state;
    if (!self->is_for_bolt)
        answer_with_profile(q);
    else if (exporter_record_for_bolt(q))
        send_if_kept(q, self);
}

static void read_options_and_builds(api_call *call)
{
    exporter_read_options(call);
    if (!call->req->why.code && ((exporter *)call->state)->is_for_bolt)
        fail(&call->req->why, FAIL_UNSUPPORTED,
             "the bolt format has addresses, and no lines to move");
    if (!call->req->why.code)
        ((export_state *)call->state)->carried = carried_new(call);
}

static void clear_state(void *state)
{
    export_state *self = state;
    exporter_clear(&self->common);
    carried_free(self->carried);
}

const endpoint export_endpoint = {LANE_EXPORT, .handle = exporter_read_options, .answer = answer,
                                  .state_size = sizeof(export_state), .clear_state = clear_state};

const endpoint export_carried_endpoint = {LANE_EXPORT, .handle = read_options_and_builds,
                                          .answer = answer, .state_size = sizeof(export_state),
                                          .clear_state = clear_state};
