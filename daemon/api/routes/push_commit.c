/* push_commit.c: the writer's part of a push: its key, its samples and its reply. */
#include "common/memory.h"
#include "daemon/api/routes/push.h"

#include "common/values.h"
#include "daemon/api/fragment_list.h"
#include "daemon/store/addresses.h"
#include "daemon/store/binaries.h"
#include "daemon/store/disk_space.h"
#include "daemon/store/outbox.h"
#include "daemon/store/receipts.h"
#include "proto/refusal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void put_line(void *lines, const char *text)
{
    ph_put_string(lines, text);
    ph_put_string(lines, "\n");
}

/* A forwarder cannot tell which binaries the aggregators have. */
static void warn_of_missing_binaries(store *target, const parsed_fragment *fragment,
                                     ph_buffer *warnings)
{
    enum { MOST_NAMED = 5 };
    const char *profile = fragment->to.profile;
    size_t missing = 0;
    for (size_t i = 0; i < fragment->addresses.binaries.count && !target->forwards; i++) {
        const fragment_binary *binary = &fragment->addresses.binaries.items[i];
        if (!binary->needs_binary ||
            binaries_find(&target->db, profile, binary->build_id, &(binary_info){0}) ||
            ++missing > MOST_NAMED)
            continue;
        char *warning = addresses_describe_wait(profile, binary->name, binary->build_id);
        put_line(warnings, warning);
        free(warning);
    }
    if (missing > MOST_NAMED)
        ph_put_format(warnings, "%zu binaries are missing in all; 'profhub list' shows them\n",
                      missing);
}

/* Its warnings are in the buffer. */
static push_summary summarise(const push_part *self, const append_outcome *outcome,
                              ph_buffer *warnings)
{
    const parsed_fragment *fragment = &self->fragment;
    const ph_destination *to = &fragment->to;
    if (outcome->mixes_discriminators)
        put_line(warnings, "the build mixes fragments with and without FS discriminators; "
                           "exports keep the FS flag");
    ph_read_report report = self->report;
    report.saturated |= outcome->saturates;
    ph_read_warnings(&report, put_line, warnings);
    return (push_summary){outcome->seq,
                          fragment->origin.id,
                          to->build,
                          to->workload,
                          to->window_start,
                          to->method,
                          fragment->tables->flags & PH_KIND_FLAGS,
                          fragment_function_records(fragment),
                          fragment->total,
                          fragment->amount,
                          ph_buffer_text(warnings)};
}

static json_object *describe(const char *profile, const push_summary *summary, bool is_duplicate)
{
    json_object *reply = new_object();
    put_count(reply, "seq", summary->seq);
    put_fragment_id(reply, summary->fragment);
    put_text(reply, "profile", profile);
    put_text(reply, "build", summary->build);
    put_text(reply, "workload", summary->workload);
    put_time(reply, "window", summary->window_start);
    put_text(reply, "kind", summary->records ? ph_kind_name(summary->kind) : NULL);
    put_count(reply, "records", summary->records);
    put_count(reply, "samples", summary->samples);
    if (summary->method) {
        put_text(reply, "method", ph_method_name(summary->method));
        put_count(reply, "observations", summary->amount.observations);
        put_bool(reply, "estimated", summary->amount.estimated_fragments);
    }
    json_object *warnings = put_array(reply, "warnings");
    for (const char *line = summary->warnings, *end; (end = strchr(line, '\n')); line = end + 1)
        must(json_object_array_add(
                 warnings, must_have(json_object_new_string_len(line, (int)(end - line)))) == 0);
    put_bool(reply, "duplicate", is_duplicate);
    return reply;
}

static json_object *repeat_reply(const api_call *call, const parsed_fragment *fragment,
                                 const push_summary *first)
{
    const push *self = call->state;
    const ph_destination *to = &fragment->to;
    json_object *reply = describe(call->req->profile, first, true);
    json_object *warnings = json_object_object_get(reply, "warnings");
    /* An age, or no time at all, may well come to another hour on a retry. */
    if ((self->has_fixed_time && first->window_start != to->window_start) ||
        strcmp(first->build, to->build) != 0 || strcmp(first->workload, to->workload) != 0 ||
        first->samples != fragment->total)
        append_text(warnings, "the fragment was already counted with another build, workload, "
                              "time or weight, and stays as it was");
    if (to->method && first->method != to->method) {
        char *warning = ph_sprintf(
            "the fragment was already counted with the method '%s', and stays as it was; to "
            "change that, retract it and push it again",
            ph_method_name(first->method));
        append_text(warnings, warning);
        free(warning);
    }
    return reply;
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
    catalog strings = {0};
    push_summary first;
    bool is_known = part->key && receipt_find(&target->db, &keyed, &first, &strings, &same_body);
    json_object *reply = NULL;
    append_outcome outcome;
    if (is_known && same_body) {
        reply = repeat_reply(call, &part->fragment, &first);
        batch->totals.duplicates++;
    } else if (is_known) {
        fail(&part->why, FAIL_KEY_CONFLICT, "the key '%s' was already used for another body",
             PH_SHOW(part->key));
    } else if (!store_reserve_space(target, part->fragment.samples.size + part->whole.size,
                                    &part->why)) {
        batch->disk_full = &part->why;
    } else if (store_append(target, &batch->run, &part->fragment, &outcome, &part->why)) {
        ph_buffer warnings = {0};
        warn_of_missing_binaries(target, &part->fragment, &warnings);
        const push_summary summary = summarise(part, &outcome, &warnings);
        reply = describe(req->profile, &summary, false);
        if (part->whole.size)
            outbox_add(target, &part->fragment, &part->whole);
        if (part->key)
            receipt_add(&target->db, &keyed, batch->run.series, &summary);
        ph_buffer_clear(&warnings);
        batch->totals.fragments++;
        batch->totals.bytes += part->bytes;
        must(PH_PUSH(&batch->results, (push_result){req->profile, req->received, NULL}));
    }
    if (reply)
        put_line(replies, json_text(reply));
    json_object_put(reply);
    catalog_clear(&strings);
    /* Now, while it is in this core's cache and the loop has better things to do. */
    ph_profile_free(part->fragment.tables);
    part->fragment.tables = NULL;
}

void commit_push(api_call *call, transaction *batch)
{
    request *req = call->req;
    if (!outbox_has_space(&batch->store->state, req->settings, &req->why))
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
            part->why = refusal_with_source(&part->why, part->name, self->sender);
            must(PH_PUSH(&self->refusals, &part->why));
            must(PH_PUSH(&batch->results, (push_result){req->profile, req->received, &part->why}));
        } else if (part->why.code) {
            req->why = part->why;
        }
    }
    req->refused_parts = self->refusals.items;
    req->refused_part_count = self->refusals.count;
    req->reply = must_have(ph_buffer_take_string(&replies));
    req->reply_type = self->is_bundle ? "application/x-ndjson" : NULL;
}
