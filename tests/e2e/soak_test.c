/* soak_test.c: many clients, and mixed traffic for as long as $PROFHUB_SOAK_SECONDS says.
 *
 * The soak has its own HTTP clients, as the harness keeps every reply until the test ends. */
#include "base/count.h"
#include "model/profile.h"
#include "support/bodies.h"
#include "support/daemon.h"
#include "support/heap.h"
#include "support/random_profile.h"
#include "support/sanitizers.h"
#include "support/uploads.h"

#include <criterion/criterion.h>
#include <curl/curl.h>
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

Test(soak, a_thousand_clients_at_once_are_each_counted_once)
{
    enum { CROWD = 1000, PROFILES = 4 };
    static upload uploads[CROWD];
    struct rlimit files;
    cr_assert_eq(getrlimit(RLIMIT_NOFILE, &files), 0);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}), 0);

    test_daemon *daemon = daemon_start(NULL);
    ph_profile *sums[PROFILES];
    for (unsigned i = 0; i < CROWD; i++) {
        blob body = blob_of(format("main:%u:1\n 1: %u\nown%u:1:1\n 1: 1\n", i, i, i));
        if (i < PROFILES)
            sums[i] = body_parse(body);
        else
            body_merge(sums[i % PROFILES], body);
        uploads[i] = upload_begin(daemon->socket, format("app%u", i % PROFILES), body, 1);
    }
    daemon_await_stat(daemon, "/bytes_in_flight", CROWD);
    for (size_t i = 0; i < CROWD; i++)
        upload_send_rest(&uploads[i]);
    for (size_t i = 0; i < CROWD; i++)
        expect_contains(upload_reply(&uploads[i]), "HTTP/1.1 200");
    expect_count(daemon_stat(daemon, "/fragments"), CROWD);
    for (unsigned i = 0; i < PROFILES; i++)
        expect_same(blob_of(daemon_text(daemon, format("app%u", i))),
                    body_write(sums[i], PH_FORMAT_TEXT, 0));
    daemon_stop(daemon);
}

/* READERS is the number of query and export threads, which each open the store when first used. */
enum { CLIENTS = 8, READERS = 5, SUBJECTS = 3, LARGE = SUBJECTS - 1, THIRDS = 3 };

static const char settings[] =
    "workers: 2\nmemory_budget: 32MiB\nlog_level: error\n"
    "journal: {fold_after: 20ms, max_unfolded: 1MiB, keep: 1MiB}\n"
    "history: {roll_up_after: 1d, retention: 30d, keys: 2m, check_every: 500ms}\n";

typedef enum { WHOLE, CUT_BODY, CUT_REPLY } ending;

typedef struct {
    const char *path; /* below the profile's, unless it starts with a slash */
    enum { NOTHING, FRAGMENT, RUBBISH, DOOMED, DROP } sends;
    ending ending;
    long status;
} action;

static const action actions[] = {
    {"fragments?workload=a", FRAGMENT, WHOLE, 200},
    {"fragments?workload=b&time=3d", FRAGMENT, WHOLE, 200},
    {"fragments?workload=c", FRAGMENT, CUT_REPLY, 200},
    {"fragments", FRAGMENT, CUT_BODY, 0},
    {"fragments", RUBBISH, WHOLE, 400},
    {"/v1/profiles/doomed/fragments?time=20d", DOOMED, WHOLE, 200},
    {"/v1/profiles/doomed/drop?build=all&yes=1", DROP, WHOLE, 200},
    {"summary", NOTHING, WHOLE, 200},
    {"hot?workload=a", NOTHING, WHOLE, 200},
    {"inline?since=1d", NOTHING, WHOLE, 200},
    {"head?function=absent", NOTHING, WHOLE, 200},
    {"export", NOTHING, WHOLE, 200},
    {"export?format=text", NOTHING, CUT_REPLY, 200},
    {"/v1/stats?follow=1", NOTHING, CUT_REPLY, 200},
    {"/v1/profiles", NOTHING, WHOLE, 200},
};

/* A profile that gets one fragment again and again. */
typedef struct {
    blob fragment;
    uint64_t count_of_one;
    uint64_t acknowledged;
} subject;

typedef struct {
    CURL *curl;
    const action *action; /* NULL while idle */
    subject *subject;
    ending ending;
    uint64_t acknowledged_before;
    blob unsent;
    struct curl_slist *headers;
    ph_buffer reply;
} client;

typedef struct {
    uint64_t resident;
    uint64_t descriptors;
} footprint;

typedef struct {
    test_daemon *daemon;
    pid_t pid;
    CURLM *transfers;
    random_source random;
    subject subjects[SUBJECTS];
    client clients[CLIENTS];
    bool spares_the_large;
    size_t busy;
    uint64_t requests;
    uint64_t rubbish;
} soak;

static size_t send_body(char *out, size_t size, size_t count, void *closure)
{
    client *self = closure;
    if (!self->unsent.size)
        return CURL_READFUNC_ABORT;
    size_t taken = self->unsent.size < size * count ? self->unsent.size : size * count;
    memcpy(out, self->unsent.data, taken);
    self->unsent = (blob){self->unsent.data + taken, self->unsent.size - taken};
    return taken;
}

static size_t take_reply(char *data, size_t size, size_t count, void *closure)
{
    client *self = closure;
    ph_put_bytes(&self->reply, data, size * count);
    return self->ending == CUT_REPLY ? 0 : size * count;
}

static void send_request(soak *run, client *self, ending how)
{
    blob body =
        self->action->sends == RUBBISH ? blob_of("f:1:1\n 1: x\n") : self->subject->fragment;
    body.size = self->action->sends == DROP ? 0 : body.size;
    self->ending = how;
    self->unsent = (blob){body.data, how == CUT_BODY ? body.size / 2 : body.size};
    ph_buffer_clear(&self->reply);
    curl_easy_setopt(self->curl, CURLOPT_POSTFIELDSIZE, (long)body.size);
    curl_easy_setopt(self->curl, self->action->sends ? CURLOPT_POST : CURLOPT_HTTPGET, 1L);
    curl_multi_add_handle(run->transfers, self->curl);
}

static void begin_action(soak *run, client *self)
{
    /* First every action on the large profile, so that the shortest run has them all. */
    bool in_order = run->requests < PH_LENGTH(actions);
    bool is_large = !run->spares_the_large && (in_order || !random_below(&run->random, 20));
    size_t chosen = is_large ? LARGE : random_below(&run->random, LARGE);
    self->action =
        &actions[in_order ? run->requests : random_below(&run->random, PH_LENGTH(actions))];
    self->subject = &run->subjects[chosen];
    self->acknowledged_before = self->subject->acknowledged;
    run->requests++;
    run->busy++;

    char text[128];
    if (*self->action->path == '/')
        snprintf(text, sizeof text, "http://localhost%s", self->action->path);
    else if (self->action->sends == RUBBISH)
        snprintf(text, sizeof text, "http://localhost/v1/profiles/stray%" PRIu64 "/%s",
                 run->rubbish++, self->action->path);
    else
        snprintf(text, sizeof text, "http://localhost/v1/profiles/app%zu/%s", chosen,
                 self->action->path);
    curl_easy_setopt(self->curl, CURLOPT_URL, text);
    if (self->action->sends == DOOMED)
        self->subject = &run->subjects[0];
    snprintf(text, sizeof text, "Idempotency-Key: %" PRIu64, run->requests);
    curl_slist_free_all(self->headers);
    self->headers = curl_slist_append(NULL, text);
    curl_easy_setopt(self->curl, CURLOPT_HTTPHEADER, self->headers);
    send_request(run, self, self->action->ending);
}

static void expect_whole_and_current(const client *self, const char *reply)
{
    json_object *summary = json_tokener_parse(reply);
    uint64_t fragments = json_object_get_uint64(
        json_object_object_get(json_object_object_get(summary, "selection"), "fragments"));
    cr_assert_geq(fragments, self->acknowledged_before);
    cr_assert_eq(json_object_get_uint64(json_object_object_get(summary, "total_count")),
                 fragments * self->subject->count_of_one, "%s", reply);
    json_object_put(summary);
}

static void end_action(soak *run, client *self, CURLcode outcome)
{
    static const CURLcode outcomes[] = {[WHOLE] = CURLE_OK,
                                        [CUT_BODY] = CURLE_ABORTED_BY_CALLBACK,
                                        [CUT_REPLY] = CURLE_WRITE_ERROR};
    const action *done = self->action;
    long status = 0;
    curl_easy_getinfo(self->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_multi_remove_handle(run->transfers, self->curl);
    /* Another drop may have come first. */
    status = done->sends == DROP && status == 404 ? 200 : status;
    char *reply = ph_buffer_take_string(&self->reply);
    if (outcome != outcomes[self->ending] || status != done->status)
        fail_test("%s: %s, %ld %s", done->path, curl_easy_strerror(outcome), status, reply);
    if (strcmp(done->path, "summary") == 0)
        expect_whole_and_current(self, reply);
    free(reply);

    /* A collector that lost its reply pushes again, with the same key. */
    if (done->sends == FRAGMENT && self->ending == CUT_REPLY) {
        send_request(run, self, WHOLE);
        return;
    }
    self->subject->acknowledged += done->sends == FRAGMENT && self->ending == WHOLE;
    self->action = NULL;
    run->busy--;
}

static void advance(soak *run)
{
    int count;
    curl_multi_poll(run->transfers, NULL, 0, 10, NULL);
    curl_multi_perform(run->transfers, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(run->transfers, &count));) {
        char *owner;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        end_action(run, (client *)owner, message->data.result);
    }
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double processor_seconds(const soak *run)
{
    clockid_t daemons;
    if (clock_getcpuclockid(run->pid, &daemons) != 0)
        fail_test("profhubd has ended: %s", process_err(run->daemon->process).data);
    return seconds_on(daemons) + seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

static footprint footprint_of(pid_t pid)
{
    footprint found = {0};
    char sizes[128];
    FILE *statm = fopen(format("/proc/%d/statm", pid), "re");
    if (!statm || !fgets(sizes, sizeof sizes, statm))
        fail_test("cannot read the size of profhubd");
    fclose(statm);
    found.resident = strtoul(sizes + strcspn(sizes, " "), NULL, 10) * (uint64_t)getpagesize();
    DIR *folder = opendir(format("/proc/%d/fd", pid));
    if (!folder)
        fail_test("cannot list the descriptors of profhubd");
    for (const struct dirent *entry; (entry = readdir(folder));)
        found.descriptors += *entry->d_name != '.';
    closedir(folder);
    return found;
}

/* Takes about a third of a core, and returns the largest footprint that it saw. */
static footprint keep_busy(soak *run, double seconds)
{
    enum { SAMPLES = 50 };
    footprint peak = {0};
    double started = seconds_on(CLOCK_MONOTONIC);
    double used_before = processor_seconds(run);
    for (unsigned samples = 0; samples < SAMPLES;) {
        double elapsed = seconds_on(CLOCK_MONOTONIC) - started;
        bool may_go_on = processor_seconds(run) - used_before < elapsed / 3;
        for (size_t i = 0; i < CLIENTS; i++) {
            if (!run->clients[i].action && may_go_on)
                begin_action(run, &run->clients[i]);
        }
        advance(run);
        if (elapsed >= seconds * (samples + 1) / (double)SAMPLES &&
            run->requests >= PH_LENGTH(actions)) {
            footprint now = footprint_of(run->pid);
            peak.resident = ph_count_max(peak.resident, now.resident);
            peak.descriptors = ph_count_max(peak.descriptors, now.descriptors);
            samples++;
        }
    }
    return peak;
}

static void add_subjects(soak *run)
{
    const blob fragments[SUBJECTS] = {
        blob_of(keep_with(random_profile(&run->random, RANDOM_CS_PROBE, RANDOM_AGREEING), free)),
        body_of_functions(300), body_of_functions(20000)};
    for (size_t i = 0; i < SUBJECTS; i++) {
        daemon_push_blob(run->daemon, format("app%zu?workload=a", i), fragments[i]);
        json_object *summary = daemon_query(run->daemon, format("app%zu/summary", i));
        run->subjects[i] = (subject){fragments[i], field_count(summary, "/total_count"), 1};
    }
}

static void open_clients(soak *run)
{
    run->transfers = curl_multi_init();
    for (client *self = run->clients; self < run->clients + CLIENTS; self++) {
        self->curl = curl_easy_init();
        curl_easy_setopt(self->curl, CURLOPT_UNIX_SOCKET_PATH, run->daemon->socket);
        curl_easy_setopt(self->curl, CURLOPT_PRIVATE, self);
        curl_easy_setopt(self->curl, CURLOPT_PROXY, "");
        curl_easy_setopt(self->curl, CURLOPT_TIMEOUT, (long)PATIENCE_SECONDS);
        curl_easy_setopt(self->curl, CURLOPT_READFUNCTION, send_body);
        curl_easy_setopt(self->curl, CURLOPT_READDATA, self);
        curl_easy_setopt(self->curl, CURLOPT_WRITEFUNCTION, take_reply);
        curl_easy_setopt(self->curl, CURLOPT_WRITEDATA, self);
    }
}

static void close_clients(soak *run)
{
    while (run->busy)
        advance(run);
    for (size_t i = 0; i < CLIENTS; i++) {
        curl_easy_cleanup(run->clients[i].curl);
        curl_slist_free_all(run->clients[i].headers);
        run->clients[i].headers = NULL;
    }
    curl_multi_cleanup(run->transfers);
}

static void expect_exact_totals(const soak *run)
{
    for (size_t i = 0; i < SUBJECTS; i++) {
        ph_profile *sum = body_parse(run->subjects[i].fragment);
        ph_profile_scale(sum, (ph_weight){run->subjects[i].acknowledged, 1});
        expect_same(blob_of(daemon_text(run->daemon, format("app%zu", i))),
                    body_write(sum, PH_FORMAT_TEXT, 0));
    }
}

Test(soak, mixed_traffic_ends_with_exact_totals_and_no_descriptor_left_open)
{
    const char *wanted = getenv("PROFHUB_SOAK_SECONDS");
    double seconds = wanted ? strtod(wanted, NULL) : 3;
    cr_assert_geq(seconds, 1, "PROFHUB_SOAK_SECONDS must be a number, and at least 1");
    soak run = {.daemon = daemon_start(settings), .random = {7}};
    run.pid = process_id(run.daemon->process);
    uint64_t idle_descriptors = footprint_of(run.pid).descriptors;
    add_subjects(&run);
    open_clients(&run);
    footprint peaks[THIRDS];
    for (size_t i = 0; i < THIRDS; i++) {
        peaks[i] = keep_busy(&run, seconds / (double)THIRDS);
        cr_log_info("%" PRIu64 " requests; at most %" PRIu64 " KiB and %" PRIu64 " descriptors",
                    run.requests, peaks[i].resident / 1024, peaks[i].descriptors);
    }
    close_clients(&run);

    /* This is for fragmentation in a long run; the next test finds leaks. In a short run the caches
     * are still filling, and a sanitizer holds freed memory back. */
    uint64_t leeway = (2 << 20) + (uint64_t)((96 << 20) / seconds);
    if (!is_sanitized())
        cr_expect_leq(peaks[2].resident, peaks[1].resident + leeway);
    for (unsigned tries = 0; footprint_of(run.pid).descriptors > idle_descriptors + READERS * 2UL;)
        wait_a_little(&tries, "the descriptors to be closed");
    cr_log_info("%" PRIu64 " descriptors before, and %" PRIu64 " after", idle_descriptors,
                footprint_of(run.pid).descriptors);
    daemon_await_stat(run.daemon, "/bytes_in_flight", 0);
    expect_count(daemon_stat(run.daemon, "/refusals"), run.rubbish);
    cr_expect_gt(daemon_stat(run.daemon, "/maintenance_rounds"), 0);
    expect_exact_totals(&run);
    daemon_restart(run.daemon);
    expect_exact_totals(&run);
    daemon_stop(run.daemon);
}

static void send_requests(soak *run, uint64_t count)
{
    for (uint64_t end = run->requests + count; run->requests < end || run->busy; advance(run)) {
        for (size_t i = 0; i < CLIENTS && run->requests < end; i++) {
            if (!run->clients[i].action)
                begin_action(run, &run->clients[i]);
        }
    }
}

/* Work in the background can make this higher than it need be, but a leak never lets it fall. */
static uint64_t heap_after_requests(soak *run, uint64_t count)
{
    open_clients(run);
    send_requests(run, count);
    close_clients(run);
    daemon_await_maintenance(run->daemon);
    /* The large profile exceeds the cache's budget, and so displaces all other entries. */
    daemon_query(run->daemon, format("app%d/summary", LARGE));
    daemon_await_maintenance(run->daemon);
    return daemon_heap_in_use(run->daemon);
}

/* This counts requests and not seconds, so a busy machine changes nothing. */
Test(soak, the_heap_does_not_grow_with_the_number_of_requests)
{
    skip_under_tsan("slow, and the test of mixed traffic sends the same requests");
    enum { WARM_UP = 1500, REQUESTS = 5000, FEW = 30, READINGS = 5, MOST_READINGS = 40 };
    /* The smallest allocation takes 32 bytes, so one lost with each push is beyond this. A
     * sanitizer also counts what it adds to each new page of SQLite's caches. */
    uint64_t leeway = is_sanitized() ? 160 << 10 : 32 << 10;
    soak run = {.random = {7}, .spares_the_large = true};
    run.daemon = daemon_start_with_heap_meter(
        "workers: 2\nmemory_budget: 1MiB\nlog_level: error\n"
        "journal: {fold_after: 5ms, keep: 64KiB}\n"
        "history: {roll_up_after: 1d, retention: 30d, check_every: 20ms}\n");
    add_subjects(&run);

    uint64_t before = heap_after_requests(&run, WARM_UP);
    for (unsigned i = 1; i < READINGS; i++) {
        uint64_t reading = heap_after_requests(&run, FEW);
        before = reading < before ? reading : before;
    }
    uint64_t after = heap_after_requests(&run, REQUESTS);
    for (unsigned i = 1; i < MOST_READINGS && after > before + leeway; i++)
        after = heap_after_requests(&run, FEW);
    cr_log_info("the heap went from %" PRIu64 " to %" PRIu64 " bytes", before, after);
    cr_expect_gt(before, 0);
    cr_expect_leq(after, before + leeway, "the heap grew by %" PRIu64 " bytes in %d requests",
                  after - before, REQUESTS);
    daemon_stop(run.daemon);
}
