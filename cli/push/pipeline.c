/* An upload is idle, being sent, or waiting to be retried. Small files go in bundles, and
 * large ones few at a time, so that neither end holds much memory.
 *
 * The time for retries is shared by all files. It runs from the first failure since the daemon last
 * accepted or refused a file, and when it is over, the push ends. */
#include "cli/push/pipeline.h"

#include "cli/client/reply.h"
#include "cli/output/message.h"
#include "cli/push/members.h"
#include "cli/push/upload.h"
#include "common/clock.h"
#include "common/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    BYTES_IN_FLIGHT = 6 << 20,
    MIN_FILES_IN_FLIGHT = 3,
    /* So that the daemon has files to parse while it syncs others. */
    MEDIUM_FILES_IN_FLIGHT = 6,
    MEDIUM_BYTES_IN_FLIGHT = 24 << 20,
    SMALL_FILE = 32 << 10,
    BUNDLE_BYTES = 256 << 10,
    BUNDLE_FILES = 64,
    HUGE_FILE = 64 << 20,
    FIRST_BACKOFF_MS = 20,
    MAX_DOUBLINGS = 5,
    STARTUP_RETRY_MS = 1500,
    NOTICE_AFTER_MS = 2000,
    MAX_POLL_MS = 250
};

typedef struct {
    const ph_push_plan *plan;
    ph_push_report *report;
    ph_transport *transport;
    size_t next_source;
    ph_members members; /* of the archives that were met so far */
    size_t next_member;
    PH_ARRAY(ph_source *) to_send_alone; /* from bundles that were refused */
    ph_upload *filling;                  /* a bundle, or NULL */
    PH_ARRAY(ph_upload *) idle;
    PH_ARRAY(ph_upload *) waiting;
    size_t loaded; /* uploads that are not idle */
    uint64_t loaded_bytes;
    bool daemon_was_there;
    int64_t failing_since_ms; /* 0 while all is well */
    bool delay_explained;
    char *given_up; /* why, once patience has ended */
} pipeline;

/* Files go one by one until one is in. So the first file sets the build's kind, and a wrong option
 * or a missing daemon is met once. */
static bool goes_one_by_one(const pipeline *line)
{
    return line->plan->jobs == 1 || (!line->report->pushed && !line->report->duplicates);
}

static bool has_capacity(const pipeline *line)
{
    if (goes_one_by_one(line))
        return !line->loaded;
    if (line->loaded >= line->plan->jobs)
        return false;
    return line->loaded_bytes < BYTES_IN_FLIGHT ||
           (line->loaded < MEDIUM_FILES_IN_FLIGHT && line->loaded_bytes < MEDIUM_BYTES_IN_FLIGHT) ||
           (line->loaded < MIN_FILES_IN_FLIGHT && line->loaded_bytes <= line->loaded * HUGE_FILE);
}

static void make_idle(pipeline *line, ph_upload *upload)
{
    ph_upload_unload(upload);
    PH_APPEND(&line->idle, upload);
}

static void release(pipeline *line, ph_upload *upload)
{
    for (size_t i = 0; i < upload->parts.count; i++) {
        if (!upload->parts.items[i].source->goes_again)
            ph_buffer_clear(&upload->parts.items[i].source->content);
    }
    line->loaded--;
    line->loaded_bytes -= upload->body.size;
    make_idle(line, upload);
}

static ph_upload *take_idle(pipeline *line)
{
    /* The upload used last has the warmest memory. */
    return line->idle.count ? line->idle.items[--line->idle.count]
                            : ph_upload_new(line->plan->request);
}

static void send_first(pipeline *line, ph_upload *upload)
{
    line->loaded++;
    line->loaded_bytes += upload->body.size;
    ph_upload_send(upload, line->transport);
}

static void send_bundle(pipeline *line)
{
    if (line->filling)
        send_first(line, line->filling);
    line->filling = NULL;
}

static bool unpack(pipeline *line, const ph_source *source, const ph_body *body)
{
    size_t before = line->members.count;
    if (source->is_member || !ph_members_add(&line->members, source->path, body))
        return false;
    line->report->files += line->members.count - before - 1;
    return true;
}

static void start(pipeline *line, ph_source *source, bool alone)
{
    ph_upload *upload = take_idle(line);
    const char *problem = ph_upload_load(upload, source);
    if (!problem && unpack(line, source, &upload->body)) {
        make_idle(line, upload);
        return;
    }
    problem = problem ? problem : ph_upload_set_key(upload, line->plan->key_inputs);
    if (problem) {
        ph_report_unreadable(line->report, source->path, problem);
    } else if (alone || upload->body.is_stream || upload->body.size > SMALL_FILE) {
        send_first(line, upload);
        return;
    } else {
        line->filling = line->filling ? line->filling : take_idle(line);
        ph_upload_bundle(line->filling, upload);
        if (line->filling->parts.count == BUNDLE_FILES || line->filling->body.size > BUNDLE_BYTES)
            send_bundle(line);
    }
    make_idle(line, upload);
}

static bool has_sources_left(const pipeline *line)
{
    return (line->to_send_alone.count || line->next_member < line->members.count ||
            line->next_source < line->plan->sources->files.count) &&
           !line->report->stopped_with;
}

static ph_source *take_source(pipeline *line)
{
    if (line->to_send_alone.count)
        return line->to_send_alone.items[--line->to_send_alone.count];
    if (line->next_member < line->members.count)
        return line->members.items[line->next_member++];
    return &line->plan->sources->files.items[line->next_source++];
}

static void start_what_fits(pipeline *line)
{
    while (has_sources_left(line) && has_capacity(line)) {
        ph_source *source = take_source(line);
        bool again = source->goes_again;
        source->goes_again = false;
        if (source->problem)
            ph_report_unreadable(line->report, source->path, source->problem);
        else if (line->given_up)
            ph_report_abandoned(line->report, source->path, line->given_up);
        else
            start(line, source, again || goes_one_by_one(line));
    }
    send_bundle(line);
}

static void abandon(pipeline *line, ph_upload *upload)
{
    for (size_t i = 0; i < upload->parts.count; i++)
        ph_report_abandoned(line->report, upload->parts.items[i].source->path, line->given_up);
    release(line, upload);
}

/* Returns how long the remaining ones leave us to sleep. */
static int resend_what_is_due(pipeline *line)
{
    int64_t now = ph_now_ms();
    int64_t sleep_ms = MAX_POLL_MS;
    for (size_t i = line->waiting.count; i-- > 0;) {
        ph_upload *upload = line->waiting.items[i];
        if (upload->retry_at_ms > now && !line->given_up) {
            sleep_ms = MIN(sleep_ms, upload->retry_at_ms - now);
            continue;
        }
        line->waiting.items[i] = line->waiting.items[--line->waiting.count];
        if (line->given_up)
            abandon(line, upload);
        else
            ph_upload_send(upload, line->transport);
    }
    return (int)sleep_ms;
}

static int64_t retry_period_ms(const pipeline *line)
{
    /* Without a socket to use, a daemon is at best just starting; more likely there is none. */
    const ph_endpoint *daemon = &line->plan->request->endpoint;
    if (!line->daemon_was_there && !daemon->is_url && access(daemon->name, W_OK) != 0)
        return MIN(line->plan->retry_for_ms, STARTUP_RETRY_MS);
    return line->plan->retry_for_ms;
}

static int64_t backoff_ms(ph_upload *upload)
{
    const ph_transfer *transfer = &upload->transfer;
    int64_t asked_seconds = transfer->status == PH_HTTP_BUSY ? transfer->retry_after_seconds : 0;
    int64_t backoff = (int64_t)FIRST_BACKOFF_MS << MIN(upload->retries, MAX_DOUBLINGS);
    upload->retries++;
    return MAX(backoff, MIN(asked_seconds, INT32_MAX) * 1000);
}

static char *cause_of_delay(const pipeline *line, const ph_upload *upload)
{
    if (upload->transfer.status == PH_HTTP_BUSY)
        return ph_sprintf("the daemon on %s is too busy", line->plan->request->endpoint.name);
    return ph_endpoint_failure(&line->plan->request->endpoint, &upload->transfer);
}

static void retry_later(pipeline *line, ph_upload *upload)
{
    int64_t now = ph_now_ms();
    if (!line->failing_since_ms)
        line->failing_since_ms = now;
    int64_t deadline = line->failing_since_ms + retry_period_ms(line);
    ph_transfer_result result = upload->transfer.result;
    bool is_hopeless = result == PH_TRANSFER_UNTRUSTED || result == PH_TRANSFER_BAD_CA_FILE;
    if (!line->given_up && (now >= deadline || is_hopeless))
        line->given_up = cause_of_delay(line, upload);
    if (line->given_up) {
        abandon(line, upload);
        return;
    }
    if (!line->delay_explained && now - line->failing_since_ms >= NOTICE_AFTER_MS) {
        char *cause = cause_of_delay(line, upload);
        ph_complain("%s (retrying for another %d s)", cause, (int)((deadline - now + 999) / 1000));
        free(cause);
        line->delay_explained = true;
    }
    int64_t due = now + backoff_ms(upload);
    upload->retry_at_ms = MIN(due, deadline);
    PH_APPEND(&line->waiting, upload);
}

/* The reply has a line for each file. If the bundle as a whole was refused, they go again alone. */
static void conclude_bundle(pipeline *line, ph_upload *upload, bool answered)
{
    char *replies = answered ? (char *)upload->transfer.reply.data : NULL;
    for (size_t i = 0; i < upload->parts.count; i++) {
        ph_upload_part part = upload->parts.items[i];
        const char *reply = strsep(&replies, "\n");
        part.source->goes_again = !reply || *reply != '{';
        if (part.source->goes_again)
            PH_APPEND(&line->to_send_alone, part.source);
        else if (ph_reply_is_refusal(reply))
            ph_report_refused(line->report, part.source->path, PH_HTTP_OK, reply);
        else
            ph_report_accepted(line->report, part.source->path, part.size, reply);
    }
}

static void conclude_attempt(pipeline *line, ph_upload *upload)
{
    const char *path = upload->parts.items[0].source->path;
    const char *reply = ph_buffer_text(&upload->transfer.reply);
    long status = upload->transfer.status;
    ph_transfer_result result = upload->transfer.result;
    line->daemon_was_there |= result != PH_TRANSFER_UNREACHABLE;

    bool answered = status == PH_HTTP_OK && result == PH_TRANSFER_COMPLETE && *reply == '{';
    bool is_final =
        status != PH_HTTP_BUSY && (status > PH_HTTP_OK || result == PH_TRANSFER_COMPLETE);
    if (is_final && !upload->key) {
        conclude_bundle(line, upload, answered);
    } else if (answered) {
        ph_report_accepted(line->report, path, upload->body.size, reply);
    } else if (is_final) {
        ph_report_refused(line->report, path, status, reply);
    } else if (result == PH_TRANSFER_BODY_UNREADABLE) {
        ph_report_unreadable(line->report, path, PH_BODY_READ_FAILURE);
    } else if (!status && result != PH_TRANSFER_UNREACHABLE && !upload->asks_first) {
        /* A daemon that refuses in mid-body hangs up, and the failed send hides its reason. */
        upload->asks_first = true;
        ph_upload_send(upload, line->transport);
        return;
    } else {
        retry_later(line, upload);
        return;
    }
    line->failing_since_ms = 0;
    release(line, upload);
}

/* libcurl allocates its buffers anew for each transfer. Left alone, malloc would hand them back to
 * the kernel in between, and every page would fault again. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

void ph_pipeline_run(const ph_push_plan *plan, ph_push_report *report)
{
    keep_freed_memory();
    pipeline line = {
        .plan = plan, .report = report, .transport = ph_transport_open(&plan->request->endpoint)};

    while (line.loaded || has_sources_left(&line)) {
        start_what_fits(&line);
        int sleep_ms = resend_what_is_due(&line);
        ph_transfer *ended = line.loaded ? ph_transport_advance(line.transport, sleep_ms) : NULL;
        if (ended)
            conclude_attempt(&line, ended->closure);
        ph_report_show_progress(report);
    }

    for (size_t i = 0; i < line.idle.count; i++)
        ph_upload_free(line.idle.items[i]);
    free((void *)line.idle.items);
    free((void *)line.waiting.items);
    free((void *)line.to_send_alone.items);
    ph_members_clear(&line.members);
    free(line.given_up);
    ph_transport_close(line.transport);
}
