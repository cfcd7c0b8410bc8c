/* collect with the timer, the tracer and the real perf, on processes that the test starts. */
#include "support/perf_events.h"
#include "support/sampled.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FOR_EVER "100000"

static void expect_spin_hottest(const test_daemon *daemon, const char *binary)
{
    json_object *hot = daemon_query(daemon, format("app/hot?build=%s", build_id_of(binary)));
    expect_text(field_text(hot, "/functions/0/context"), "spin");
}

static void await_child(const process *program)
{
    for (unsigned tries = 0; !process_out(program).size; wait_a_little(&tries, "the program"))
        continue;
}

static void collect_and_rebuild(const char *method, const char *const *flags)
{
    require_sampling();
    const char *binary = sampled_build("my program", flags);
    test_daemon *daemon = daemon_start(NULL);
    const char *scratch = watch_temporary_files();

    /* Twice, so that a PIE is at two addresses. */
    run_result result = cli_ok(daemon, "collect", "app", "--binary", binary, "--method", method,
                               "--", "sh", "-c", "\"$0\" 60 0 & \"$0\" 60 0; wait", binary);
    expect_count(strspn(result.out, "0123456789\n"), result.out_size);
    expect_contains(result.err, "done\ndone\n");
    expect_empty_directory(scratch);
    expect_spin_hottest(daemon, binary);

    const char *profile = temp_path("app.afdo");
    cli_ok(daemon, "export", "app", "-o", profile);
    run_result rebuilt =
        run_ok(ARGS("clang-22", "-O1", "-gline-tables-only", "-fdebug-info-for-profiling",
                    format("-fprofile-sample-use=%s", profile), "-Rpass-analysis=sample-profile",
                    "-c", sampled_source(), "-o", temp_path("rebuilt.o")));
    expect_contains(rebuilt.err, "samples from profile (offset: 2");
    cr_expect(strstr(rebuilt.err, "remark: Applied "));
    daemon_stop(daemon);
}

Test(collect, a_pie_goes_from_samples_to_a_rebuild)
{
    collect_and_rebuild("timer", ARGS("-fPIE", "-pie"));
}

Test(collect, so_does_a_traced_pie)
{
    require_tracer();
    collect_and_rebuild("software", ARGS("-fPIE", "-pie"));
}

Test(collect, a_fixed_program_goes_from_samples_to_a_rebuild)
{
    collect_and_rebuild("timer", ARGS("-fno-pie", "-no-pie"));
}

Test(collect, so_does_a_traced_fixed_program)
{
    require_tracer();
    collect_and_rebuild("software", ARGS("-fno-pie", "-no-pie"));
}

/* With lld, whose segments do not start a page. */
Test(collect, a_shared_library_is_pushed_even_if_the_command_fails)
{
    require_tracer();
    require_sampling();
    const char *library =
        sampled_build("libspin.so", ARGS("-DONLY_SPIN", "-shared", "-fPIC", "-fuse-ld=lld"));
    const char *program = sampled_build("program", ARGS("-DONLY_MAIN", library));
    test_daemon *daemon = daemon_start(NULL);
    for (const char *const *method = ARGS("timer", "software"); *method; method++) {
        expect_failure(cli(daemon, "collect", "app", "--binary", library, "--method", *method, "--",
                           program, "100", "3"),
                       "failed with status 3");
        expect_spin_hottest(daemon, library);
        cli_ok(daemon, "drop", "app", "--build", "all", "--yes");
    }
    daemon_stop(daemon);
}

Test(collect, running_processes_are_found_in_a_file)
{
    require_sampling();
    const char *binary = sampled_build("program", ARGS("-DMOSTLY_ASLEEP"));
    test_daemon *daemon = daemon_start(NULL);
    process *program = process_start(ARGS(binary, FOR_EVER, "0"), blob_of(""));
    await_child(program);
    cli_ok(daemon, "collect", "app", "--binary", binary, "--duration", "1s", "--pid",
           temp_file("pids", process_out(program)));
    process_signal(program, SIGTERM);
    expect_spin_hottest(daemon, binary);
    expect_failure(cli(daemon, "collect", "app", "--binary", binary, "--pid", "999999999"),
                   "no such process");
    daemon_stop(daemon);
}

Test(collect, perf_data_counts_once_and_only_for_its_build)
{
    require_sampling();
    const char *binary = sampled_build("program", NULL);
    const char *data = temp_path("perf.data");
    run_ok(ARGS("perf", "record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-o", data, "-g",
                binary, "60", "0"));
    run_ok(ARGS("touch", "-d", "3 hours ago", data));
    test_daemon *daemon = daemon_start(NULL);

    cli_ok(daemon, "collect", "app", "--binary", binary, "--perf-data", data);
    expect_spin_hottest(daemon, binary);
    expect_count(daemon_get(daemon, "/v1/profiles/app/hot?until=2h").status, 200);
    const char *copy = temp_file("copy.data", file_read(data));
    expect_contains(cli_ok(daemon, "collect", "app", "--binary", binary, "--perf-data", copy).out,
                    "0 pushed, 1 duplicate");
    expect_contains(
        cli_ok(daemon, "collect", "app", "--binary", binary, "--perf-data", copy, "--addresses")
            .out,
        "0 pushed, 1 duplicate");

    const char *id = build_id_of(binary);
    sampled_build("program", ARGS("-O2"));
    expect_failure(cli(daemon, "collect", "app", "--binary", binary, "--perf-data", data),
                   format("the recording is of build %s", id));
    daemon_stop(daemon);
}

static void run_suggested_push(const test_daemon *daemon, run_result failure, const char *outcome)
{
    const char *line = strstr(failure.err, "profhub push app ");
    cr_assert_not_null(line, "%s", failure.err);
    const char *command = format("\"$0\" --socket \"$1\" %s", line + strlen("profhub "));
    expect_contains(run_ok(ARGS("sh", "-c", command, program_path("profhub"), daemon->socket)).out,
                    outcome);
}

Test(collect, a_refused_push_keeps_the_samples_and_says_how_to_push_them)
{
    require_tracer();
    require_sampling();
    const char *binary = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    const char *scratch = watch_temporary_files();
    for (const char *const *method = ARGS("timer", "software"); *method; method++) {
        daemon_push(daemon, "app?build=taken", "[main:1 @ spin]:1:1\n 1: 1\n");
        run_result refused = cli(daemon, "collect", "app", "--build", "taken", "--workload", "web",
                                 "--method", *method, "--", binary, "60", "0");
        expect_failure(refused, "the profile is kept");
        cli_ok(daemon, "drop", "app", "--build", "all", "--yes");
        run_suggested_push(daemon, refused, "1 pushed");
        run_suggested_push(daemon, refused, "1 duplicate");
        expect_field(daemon_query(daemon, format("app/hot?workload=web&method=%s", *method)),
                     "/functions/0/context", "'spin'");
        cli_ok(daemon, "drop", "app", "--build", "all", "--yes");
    }
    /* The tracer's profile comes after its traces. */
    const char *kept =
        run_ok(ARGS("sh", "-c", "zcat -f \"$0\"/*/fragment | tr -d '\\0'", scratch)).out;
    expect_contains(kept, format("\nbinary %s program\nT ", build_id_of(binary)));
    expect_contains(kept, "\nconverted ");
    daemon_stop(daemon);
}

Test(collect, a_failed_conversion_keeps_the_addresses)
{
    require_sampling();
    const char *binary = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    watch_temporary_files();
    chmod(temp_text("llvm-profgen", "#!/bin/sh\nexit 1\n"), 0700);
    setenv("PATH", format("%s:%s", temp_dir(), getenv("PATH")), 1);
    run_result failed = cli(daemon, "collect", "app", "--method", "timer", "--", binary, "60", "0");
    expect_failure(failed, "the addresses are kept");
    run_suggested_push(daemon, failed, "1 pushed");
    const char *nameless = sampled_build("nameless", ARGS("-Wl,--build-id=none"));
    expect_failure(cli(daemon, "collect", "app", "--build", "1", "--method", "timer", "--",
                       nameless, "60", "0"),
                   "the samples are lost");
    daemon_stop(daemon);
}

Test(collect, signals_leave_no_files_and_an_interrupt_pushes)
{
    require_tracer();
    require_sampling();
    const char *binary = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    const char *scratch = watch_temporary_files();
    signal(SIGINT, SIG_DFL);
    for (int round = 0; round < 4; round++) {
        bool interrupts = round % 2;
        process *collector = process_start(
            cli_args(daemon, ARGS("collect", "app", "--binary", binary, "--method",
                                  round < 2 ? "timer" : "software", "--", "sh", "-c",
                                  "\"$0\" 60 0 >/dev/null; echo ready; exec sleep 100", binary)),
            blob_of(""));
        await_child(collector);
        process_signal(collector, interrupts ? SIGINT : SIGTERM);
        expect_count(process_wait(collector).status, interrupts ? 0 : 128 + SIGTERM);
        expect_empty_directory(scratch);
    }
    expect_spin_hottest(daemon, binary);
    daemon_stop(daemon);
}

Test(collect, a_command_that_cannot_start_is_named)
{
    require_tracer();
    require_sampling();
    const char *binary = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    const char *scratch = watch_temporary_files();
    expect_failure(cli(daemon, "collect", "app", "--binary", binary, "--method", "timer", "--",
                       temp_path("absent")),
                   "absent is not installed");
    expect_failure(cli(daemon, "collect", "app", "--binary", binary, "--method", "software", "--",
                       temp_path("absent")),
                   "absent is not installed");
    expect_empty_directory(scratch);
    daemon_stop(daemon);
}
