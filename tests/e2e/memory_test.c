/* memory_test.c: long replies are streamed, and jobs wait for memory or are refused. */
#include "support/bodies.h"
#include "support/disk.h"
#include "support/sanitizers.h"
#include "support/uploads.h"

#include "common/memory.h"

#include <criterion/criterion.h>
#include <sys/resource.h>

enum { MIB = 1 << 20 };

static const char small[] = "main:10:1\n 1: 10\n";

/* Each function calls the next, and main calls them all. */
static blob body_of_calls(size_t count, size_t samples)
{
    ph_buffer text = {0};
    for (size_t i = 0; i < count; i++)
        ph_put_format(&text, "_Z7f%06zui:%zu:9\n 1: %zu _Z7f%06zui:%zu\n", i, samples + i,
                      samples + i, i + 1, samples + i);
    ph_put_string(&text, "main:1:1\n");
    for (size_t i = 0; i < count; i++)
        ph_put_format(&text, " %zu: %zu _Z7f%06zui:%zu\n", i + 1, samples, i, samples);
    return keep_buffer(&text);
}

Test(memory, long_replies_are_streamed_with_the_bytes_of_one_tree)
{
    enum { COUNT = 15000 };
    static const struct {
        const char *query;
        const char *rows;
        size_t count;
    } cases[] = {{"hot?demangle=1", "/functions", COUNT + 1},
                 {"inline?demangle=1", "/candidates", 2 * COUNT},
                 {"graph?lookup=exact", "/edges", 2 * COUNT},
                 {"callees?function=main", "/sites", COUNT},
                 {"diff?base_build=old", "/functions", COUNT + 1}};
    test_daemon *daemon = daemon_start(NULL);
    daemon_push_blob(daemon, "app?build=old", body_of_calls(10, 7));
    daemon_push_blob(daemon, "app?build=new", body_of_calls(COUNT, 1000));
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        const char *path = format("/v1/profiles/app/%s&build=new", cases[i].query);
        http_reply whole = daemon_get(daemon, format("%s&top=0", path));
        cr_assert(whole.json, "%s", path);
        cr_expect(http_header(whole, "Transfer-Encoding"), "%s is not streamed", path);
        expect_count(field_length(whole.json, cases[i].rows), cases[i].count);
        expect_text(whole.body.data,
                    format("%s\n", json_object_to_json_string_ext(whole.json,
                                                                  JSON_C_TO_STRING_NOSLASHESCAPE)));
        http_reply few = daemon_get(daemon, format("%s&top=3", path));
        cr_expect(http_header(few, "Content-Length"));
        expect_count(json_object_object_length(whole.json), json_object_object_length(few.json));
    }
    expect_field(daemon_query(daemon, "app/inline?build=new&top=0&demangle=1"),
                 "/demangled/_Z7f014999i", "'f014999(int)'");
    expect_error(daemon_get(daemon, "/v1/profiles/app/inline?top=0&caller=none"), 404,
                 "unknown_function", "none");
    daemon_stop(daemon);
}

static upload begin_push(const test_daemon *daemon, const char *profile, blob body)
{
    return upload_begin(daemon->socket, profile, body, body.size);
}

/* Its names stay in memory until its commit, and are more than the least budget has for jobs. */
static blob body_over_the_budget(void)
{
    ph_buffer text = {0};
    for (size_t i = 0; i < 1000; i++)
        ph_put_format(&text, "f%060000zu:1:1\n 1: 1\n", i);
    return keep_buffer(&text);
}

Test(memory, large_jobs_wait_in_order_and_small_ones_pass)
{
    test_daemon *daemon = daemon_start_on_faulty_disk("{memory_budget: 1MiB, workers: 1}\n");
    blob large = body_of_functions(100000);
    daemon_push_blob(daemon, "cold", large);
    daemon_push(daemon, "tiny", small);
    disk_set_fault(daemon, "stalled-syncs");
    blob huge_body = body_over_the_budget();
    upload huge = begin_push(daemon, "huge", huge_body);
    daemon_await_stat(daemon, "/queue", 1);
    upload first = begin_push(daemon, "first", huge_body);
    daemon_await_stat(daemon, "/waiting_for_memory", 1);
    upload leaving = begin_push(daemon, "leaving", large);
    daemon_await_stat(daemon, "/waiting_for_memory", 2);
    process *export = process_start(
        cli_args(daemon, ARGS("export", "cold", "--format", "text", "-o", "-")), (blob){0});
    daemon_await_stat(daemon, "/waiting_for_memory", 3);
    upload passing = begin_push(daemon, "passing", blob_of(small));
    daemon_await_stat(daemon, "/queue", 4);
    expect_text(daemon_text(daemon, "tiny"), small);
    expect_count(daemon_stat(daemon, "/waiting_for_memory"), 3);
    upload_cut(&leaving);
    daemon_await_stat(daemon, "/waiting_for_memory", 2);

    disk_set_fault(daemon, NULL);
    expect_contains(upload_reply(&huge), "200 OK");
    expect_contains(upload_reply(&first), "200 OK");
    expect_contains(upload_reply(&passing), "200 OK");
    expect_text(process_wait(export).out, large.data);
    expect_error(daemon_get(daemon, "/v1/profiles/leaving"), 404, "unknown_profile", "leaving");
    daemon_await_stat(daemon, "/reserved_bytes", 0);
    daemon_stop(daemon);
}

/* Their size says nothing of their needs, so all start at once and most must start again. */
Test(memory, pushes_and_loads_that_outgrow_the_budget_together_all_succeed)
{
    enum { JOBS = 4 };
    test_daemon *daemon = daemon_start("{memory_budget: 1MiB, workers: 4, limits: {exports: 4}}\n");
    blob text = body_of_functions(120000);
    blob packed = body_gzip(text);
    upload pushes[JOBS];
    process *exports[JOBS];
    for (size_t i = 0; i < JOBS; i++)
        pushes[i] = begin_push(daemon, format("p%zu", i), packed);
    for (size_t i = 0; i < JOBS; i++)
        expect_contains(upload_reply(&pushes[i]), "\"samples\":120000,");
    for (size_t i = 0; i < JOBS; i++)
        exports[i] = process_start(
            cli_args(daemon, ARGS("export", format("p%zu", i), "--format", "text", "-o", "-")),
            (blob){0});
    for (size_t i = 0; i < JOBS; i++)
        expect_text(process_wait(exports[i]).out, text.data);
    daemon_await_stat(daemon, "/reserved_bytes", 0);
    daemon_stop(daemon);
}

Test(memory, a_large_push_evicts_idle_selections)
{
    test_daemon *daemon = daemon_start("memory_budget: 64MiB\n");
    daemon_push_blob(daemon, "idle", body_of_functions(100000));
    daemon_query(daemon, "idle/summary");
    cr_assert_gt(daemon_stat(daemon, "/cached_bytes"), 8 * MIB);
    daemon_push_blob(daemon, "huge", body_over_the_budget());
    expect_count(daemon_stat(daemon, "/cached_bytes"), 0);
    daemon_stop(daemon);
}

Test(memory, a_file_that_takes_too_much_to_read_is_refused)
{
    test_daemon *daemon = daemon_start("memory_budget: 64MiB\n");
    daemon_push(daemon, "app", small);
    /* It shrinks about 150-fold, which is within the limit for a compressed file. */
    ph_buffer piece = {0}, file = {0};
    for (size_t i = 0; piece.size < MIB; i++)
        ph_put_format(&piece, "f:%zu:0\n", i % 400 ? 1 : i * 7919);
    blob packed = body_gzip(keep_buffer(&piece));
    for (size_t i = 0; i < 260; i++)
        ph_put_bytes(&file, packed.data, packed.size);
    blob bomb = keep_buffer(&file);
    expect_error(daemon_try_push(daemon, "app", bomb, NULL), 413, "too_large", "memory_budget");
    expect_error(http_send(daemon->socket, (http_request){.path = "/v1/profiles/app/diff", bomb}),
                 413, "too_large", "memory_budget");
    expect_text(daemon_text(daemon, "app"), small);
    daemon_stop(daemon);
}

static void allow_more_memory(const test_daemon *daemon, rlim_t bytes)
{
    pid_t pid = process_id(daemon->process);
    const char *status = run_ok(ARGS("grep", "VmData:", format("/proc/%d/status", pid))).out;
    rlim_t cap = strtoull(status + strlen("VmData:"), NULL, 10) * 1024 + bytes;
    cr_assert_eq(prlimit(pid, RLIMIT_DATA, &(struct rlimit){cap, RLIM_INFINITY}, NULL), 0);
}

Test(memory, a_query_that_runs_out_of_memory_fails_alone)
{
    skip_under_sanitizers("their allocators end the program when memory runs out");
    test_daemon *daemon = daemon_start(NULL);
    daemon_push_blob(daemon, "app", body_of_calls(40000, 1000));
    daemon_restart(daemon);
    size_t refusals = 0;
    for (bool answered = false; !answered; refusals += !answered) {
        cr_assert_lt(refusals, 100);
        allow_more_memory(daemon, 2 * MIB + refusals * MIB);
        http_reply reply = daemon_get(daemon, "/v1/profiles/app/inline?top=0");
        cr_assert(process_is_running(daemon->process), "%s", process_err(daemon->process).data);
        answered = reply.status == 200;
        if (answered)
            expect_count(field_length(reply.json, "/candidates"), 80000);
        else if (reply.status)
            expect_error(reply, 503, "busy", "out of memory");
    }
    cr_expect_gt(refusals, 0);
    allow_more_memory(daemon, (rlim_t)1024 * MIB);
    daemon_stop(daemon);
}
