/* push_commit.c: the writer's part of a push: its key, its samples and its reply. */
#include "daemon/api/routes/push.h"

#include "common/values.h"
#include "daemon/http/refusal.h"
#include "daemon/store/disk_space.h"
#include "daemon/store/outbox.h"
#include "daemon/store/receipts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void append_warning(void *warnings, const char *warning)
{
    append_text(warnings, warning);
}

static json_object *describe(const push_part *self, const append_outcome *outcome)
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
    if (fragment->to.method) {
        put_text(reply, "method", ph_method_name(fragment->to.method));
        put_count(reply, "observations", fragment->amount.observations);
        put_bool(reply, "estimated", fragment->amount.estimated_fragments);
    }

    json_object *warnings = put_array(reply, "warnings");
    if (outcome->mixes_discriminators)
        append_text(warnings, "the build mixes fragments with and without FS discriminators; "
                              "exports keep the FS flag");
    ph_read_report report = self->report;
    report.saturated |= outcome->saturates;
    ph_read_warnings(&report, append_warning, warnings);
    put_bool(reply, "duplicate", false);
    return reply;
}

static bool says(json_object *reply, const char *key, const char *text)
{
    const char *said = json_object_get_string(json_object_object_get(reply, key));
    return said && strcmp(said, text) == 0;
}

static bool repeats_parameters(const api_call *call, const parsed_fragment *fragment,
                               json_object *first_reply)
{
    /* An age, or no time at all, may well come to another hour on a retry. */
    const push *self = call->state;
    bool same_window = !self->has_fixed_time ||
                       says(first_reply, "window", ph_format_time(fragment->to.window_start).text);
    return same_window && says(first_reply, "build", fragment->to.build) &&
           says(first_reply, "workload", fragment->to.workload) &&
           json_object_get_uint64(json_object_object_get(first_reply, "samples")) ==
               fragment->total;
}

static void warn_of_other_method(json_object *first_reply, ph_method method, json_object *warnings)
{
    const char *said = json_object_get_string(json_object_object_get(first_reply, "method"));
    ph_method first = PH_METHOD_UNKNOWN;
    if (!method || (said && ph_method_parse(said, &first) && first == method))
        return;
    char warning[160];
    snprintf(warning, sizeof warning,
             "the fragment was already counted with the method '%s', and stays as it was; to "
             "change that, drop it and push it again",
             ph_method_name(first));
    append_text(warnings, warning);
}

/* NULL if the receipt is damaged, which fails the transaction. */
static json_object *repeat_reply(const api_call *call, const push_part *part, store *target,
                                 const char *first_reply)
{
    json_object *reply = json_tokener_parse(first_reply);
    json_object *warnings = json_object_object_get(reply, "warnings");
    if (json_object_is_type(warnings, json_type_array) &&
        json_object_set_boolean(json_object_object_get(reply, "duplicate"), true)) {
        if (!repeats_parameters(call, &part->fragment, reply))
            append_text(warnings, "the fragment was already counted with another build, workload, "
                                  "time or weight, and stays as it was");
        warn_of_other_method(reply, part->fragment.to.method, warnings);
        return reply;
    }
    json_object_put(reply);
    db_check_decoded(&target->db, PH_EFORMAT, "a receipt");
    return NULL;
}

static void put_line(ph_buffer *lines, const char *text)
{
    ph_put_string(lines, text);
    ph_put_string(lines, "\n");
}

/* Adds a line to `replies`, or sets the part's failure. */
static void commit_part(const api_call *call, push_part *part, transaction *batch,
                        ph_buffer *replies)
{
    const request *req = call->req;
    store *target = batch->store;
    bool same_body = false;
    const push *self = call->state;
    const receipt keyed = {&self->to, self->has_fixed_time, part->key, &part->digest,
                           req->received};
    char *first_reply = part->key ? receipt_find(&target->db, &keyed, &same_body) : NULL;
    json_object *reply = NULL;
    append_outcome outcome;
    if (first_reply && same_body) {
        reply = repeat_reply(call, part, target, first_reply);
        put_line(replies, json_text(reply));
        batch->totals.duplicates++;
    } else if (first_reply) {
        fail(&part->why, FAIL_KEY_CONFLICT, "the key '%s' was already used for another body",
             PH_SHOW(part->key));
    } else if (!store_reserve_space(target, part->fragment.samples.size + part->whole.size,
                                    &part->why)) {
        batch->disk_full = &part->why;
    } else if (store_append(target, &batch->run, &part->fragment, &outcome, &part->why)) {
        reply = describe(part, &outcome);
        const char *text = json_text(reply);
        put_line(replies, text);
        if (part->whole.size)
            outbox_add(target, &part->fragment, &part->whole);
        if (part->key)
            receipt_add(&target->db, &keyed, batch->run.series, text);
        batch->totals.fragments++;
        batch->totals.bytes += part->bytes;
        must(PH_PUSH(&batch->results, (push_result){req->profile, req->received, NULL}));
    }
    json_object_put(reply);
    free(first_reply);
    /* Now, while it is in this core's cache and the loop has better things to do. */
    ph_profile_free(part->fragment.tables);
    part->fragment.tables = NULL;
}

static bool outbox_has_space(request *req, const store_state *state)
{
    const fleet_config *settings = &req->settings->fleet;
    return settings->role != ROLE_FORWARD ||
           state->unsealed.bytes + state->unsent.bytes < settings->outbox_size ||
           fail(&req->why, FAIL_BUSY,
                "the outbox has reached fleet.outbox_size, %" PRIu64
                " bytes; 'profhub stats' says what holds it up",
                settings->outbox_size);
}

void commit_push(api_call *call, transaction *batch)
{
    request *req = call->req;
    if (!outbox_has_space(req, &batch->store->state))
        return;
    push *self = call->state;
    ph_buffer replies = {0};
    for (size_t i = 0; i < self->parts.count; i++) {
        push_part *part = &self->parts.items[i];
        if (!part->why.code)
            commit_part(call, part, batch, &replies);
        if (part->why.code && self->is_bundle) {
            json_object *refusal = new_refusal(&part->why);
            put_line(&replies, json_text(refusal));
            json_object_put(refusal);
            must(PH_PUSH(&batch->results, (push_result){req->profile, req->received, &part->why}));
        } else if (part->why.code) {
            req->why = part->why;
        }
    }
    req->reply = must_have(ph_buffer_take_string(&replies));
    req->reply_type = self->is_bundle ? "application/x-ndjson" : NULL;
}
