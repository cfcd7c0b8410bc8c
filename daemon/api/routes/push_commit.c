/* push_commit.c: the writer's part of a push: its key, its samples and its reply. */
#include "common/memory.h"
#include "daemon/api/routes/push.h"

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

static void repeat_reply(const api_call *call, const parsed_fragment *fragment, push_summary first,
                         ph_buffer *replies)
{
    const push *self = call->state;
    const ph_destination *to = &fragment->to;
    ph_buffer warnings = {0};
    ph_put_string(&warnings, first.warnings);
    /* An age, or no time at all, may well come to another hour on a retry. */
    if ((self->has_fixed_time && first.window_start != to->window_start) ||
        strcmp(first.build, to->build) != 0 || strcmp(first.workload, to->workload) != 0 ||
        first.samples != fragment->total)
        put_line(&warnings, "the fragment was already counted with another build, workload, "
                            "time or weight, and stays as it was");
    if (to->method && first.method != to->method)
        ph_put_format(&warnings,
                      "the fragment was already counted with the method '%s', and stays as it was; "
                      "to change that, retract it and push it again\n",
                      ph_method_name(first.method));
    first.warnings = ph_buffer_text(&warnings);
    put_push_reply(replies, call->req->profile, &first, true);
    ph_buffer_clear(&warnings);
}

/* Adds a line to `replies`, or sets the part's refusal. */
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
    append_outcome outcome;
    if (is_known && same_body) {
        repeat_reply(call, &part->fragment, first, replies);
        batch->totals.duplicates++;
    } else if (is_known) {
        fail(&part->refusal, FAIL_KEY_CONFLICT, "the key '%s' was already used for another body",
             PH_SHOW(part->key));
    } else if (!store_reserve_space(target, part->fragment.samples.size + part->whole.size,
                                    &part->refusal)) {
        batch->disk_full = &part->refusal;
    } else if (store_append(target, &batch->run, &part->fragment, &outcome, &part->refusal)) {
        ph_buffer warnings = {0};
        warn_of_missing_binaries(target, &part->fragment, &warnings);
        const push_summary summary = summarise(part, &outcome, &warnings);
        put_push_reply(replies, req->profile, &summary, false);
        if (part->whole.size)
            outbox_add(target, &part->fragment, &part->whole);
        if (part->key)
            receipt_add(&target->db, &keyed, batch->run.series, &summary);
        ph_buffer_clear(&warnings);
        batch->totals.fragments++;
        batch->totals.bytes += part->bytes;
        must(PH_PUSH(&batch->results, (push_result){req->profile, req->received, NULL}));
    }
    catalog_clear(&strings);
}

void commit_push(api_call *call, transaction *batch)
{
    request *req = call->req;
    push *self = call->state;
    free(req->reply);
    req->reply = NULL;
    req->why.code = FAIL_NONE;
    req->refused_part_count = self->refusals.count = 0;
    if (!outbox_has_space(&batch->store->state, req->settings, &req->why))
        return;
    ph_buffer replies = {0};
    for (size_t i = 0; i < self->parts.count; i++) {
        push_part *part = &self->parts.items[i];
        failure *why = &part->refusal;
        *why = part->why;
        if (!why->code)
            commit_part(call, part, batch, &replies);
        if (why->code && self->is_bundle) {
            json_object *refusal = new_refusal(why);
            put_line(&replies, json_text(refusal));
            json_object_put(refusal);
            *why = refusal_with_source(why, part->name, self->sender);
            must(PH_PUSH(&self->refusals, why));
            must(PH_PUSH(&batch->results, (push_result){req->profile, req->received, why}));
        } else if (why->code) {
            req->why = *why;
        }
    }
    req->refused_parts = self->refusals.items;
    req->refused_part_count = self->refusals.count;
    req->reply = must_have(ph_buffer_take_string(&replies));
    req->reply_type = self->is_bundle ? "application/x-ndjson" : NULL;
}
