/* commit.c: the writer's part of a push: its key, its samples and its reply. */
#include "daemon/ingest/push.h"

#include "proto/values.h"

#include <stdlib.h>

static json_object *describe(const push *self, const append_outcome *outcome)
{
    const parsed_fragment *fragment = &self->fragment;
    json_object *reply = new_object();
    put_count(reply, "seq", outcome->seq);
    put_text(reply, "profile", fragment->to.profile);
    put_text(reply, "build", fragment->to.build);
    put_text(reply, "workload", fragment->to.workload);
    put_time(reply, "window", fragment->to.window_start);
    put_text(reply, "kind", fragment->records.count ? ph_kind_name(fragment->tables->flags) : NULL);
    put_count(reply, "records", fragment->records.count);
    put_count(reply, "samples", fragment->total);

    json_object *warnings = put_array(reply, "warnings");
    if (outcome->mixes_discriminators)
        append_text(warnings, "the build mixes fragments with and without FS discriminators; "
                              "exports keep the FS flag");
    if (outcome->saturates || self->saturated)
        append_text(warnings, "counts saturate at 18446744073709551615");
    if (self->skipped_sections)
        append_text(warnings, "the file has a section of an unknown type, which was skipped");
    put_bool(reply, "duplicate", false);
    return reply;
}

static bool says(json_object *reply, const char *key, const char *text)
{
    const char *said = json_object_get_string(json_object_object_get(reply, key));
    return said && strcmp(said, text) == 0;
}

static bool repeats_parameters(const request *req, json_object *first_reply)
{
    const parsed_fragment *fragment = &((const push *)req->state)->fragment;
    /* An age, or no time at all, may well come to another hour on a retry. */
    const char *time = request_parameter(req, "time");
    bool same_window = !time || ph_time_is_relative(time) ||
                       says(first_reply, "window", ph_format_time(fragment->to.window_start).text);
    return same_window && says(first_reply, "build", fragment->to.build) &&
           says(first_reply, "workload", fragment->to.workload) &&
           json_object_get_uint64(json_object_object_get(first_reply, "samples")) ==
               fragment->total;
}

static void repeat_reply(request *req, store *target, const char *first_reply)
{
    json_object *reply = json_tokener_parse(first_reply);
    json_object *warnings = json_object_object_get(reply, "warnings");
    if (json_object_is_type(warnings, json_type_array) &&
        json_object_set_boolean(json_object_object_get(reply, "duplicate"), true)) {
        if (!repeats_parameters(req, reply))
            append_text(warnings, "the fragment was already counted with another build, workload, "
                                  "time or weight, and stays as it was");
        request_reply(req, reply);
        return;
    }
    json_object_put(reply);
    db_check_decoded(&target->db, PH_EFORMAT, "a receipt");
}

void commit_push(request *req, store *target, appender *run, ingested *batch)
{
    push *self = req->state;
    bool same_body = false;
    char *first_reply =
        self->key ? store_find_receipt(target, req->profile, self->key, &self->digest, &same_body)
                  : NULL;
    append_outcome outcome;
    if (first_reply && same_body) {
        repeat_reply(req, target, first_reply);
        batch->duplicates++;
    } else if (first_reply) {
        fail(&req->why, FAIL_KEY_CONFLICT, "the key '%s' was already used for another body",
             PH_SHOW(self->key));
    } else if (store_append(target, run, &self->fragment, &outcome, &req->why)) {
        request_reply(req, describe(self, &outcome));
        if (self->key)
            store_add_receipt(target, req->profile, self->key, &self->digest, req->received,
                              req->reply);
        batch->fragments++;
        batch->bytes += self->bytes;
    }
    free(first_reply);
    /* Now, while it is in this core's cache and the loop has better things to do. */
    ph_profile_free(self->fragment.tables);
    self->fragment.tables = NULL;
}
