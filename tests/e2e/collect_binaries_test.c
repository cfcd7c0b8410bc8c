/* collect on programs as they are deployed: with libraries, and with separate debug files. */
#include "support/perf_events.h"
#include "support/sampled.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define COLLECT(daemon, recording, ...)                                                            \
    cli(daemon, "collect", "app", "--perf-data", recording, __VA_ARGS__)

static void expect_spin_hottest(const test_daemon *daemon, const char *build)
{
    json_object *hot = daemon_query(daemon, format("app/hot?build=%s", build));
    expect_text(field_text(hot, "/functions/0/context"), "spin");
}

static const char *build_library(const char *name, const char *const *flags)
{
    return sampled_build(name, args_join(ARGS("-DONLY_SPIN", "-shared", "-fPIC"), flags));
}

/* Its own work() takes about as long as the library's spin(). */
static const char *build_caller(const char *library)
{
    const char *source = temp_text("caller.c", "void spin(void);\n"
                                               "volatile unsigned sum;\n"
                                               "__attribute__((noinline)) void work(void) {\n"
                                               "    for (unsigned i = 0; i < 1000000; i++)\n"
                                               "        sum = sum * 3 + i;\n"
                                               "}\n"
                                               "int main(void) {\n"
                                               "    for (int i = 0; i < 200; i++)\n"
                                               "        work(), spin();\n"
                                               "}\n");
    const char *path = temp_path("caller");
    run_ok(ARGS("clang-22", "-O1", "-g", "-Wl,--build-id", source, library, "-o", path));
    return path;
}

Test(collect_binaries, a_program_and_its_library_are_one_fragment_of_one_build)
{
    const char *library = build_library("libspin.so", NULL);
    const char *program = build_caller(library);
    const char *unused = build_library("libunused.so", ARGS("-O2"));
    const char *recording = sampled_record(ARGS(program));
    test_daemon *daemon = daemon_start(NULL);

    run_result result = COLLECT(daemon, recording, "--binary", program, "--binary", library,
                                "--binary", unused, "--binary", program);
    expect_count(result.status, 0);
    expect_contains(result.out, format("samples in %s\n", library));
    expect_contains(result.err, format("no recorded process has loaded %s", unused));
    const char *profile = daemon_text(daemon, format("app?build=%s", build_id_of(program)));
    expect_contains(profile, "spin:");
    expect_contains(profile, "work:");
    expect_contains(cli_ok(daemon, "hot", "app").out, "1 fragment,");

    cli_ok(daemon, "match", "app", program, library, "--min", "100%");
    expect_failure(cli(daemon, "match", "app", program, "--min", "90%"), "below --min");
    const char *debug_file = split_debug_file(program);
    cli_ok(daemon, "match", "app", program, library, "--min", "100%");
    run_ok(ARGS("rm", debug_file));
    expect_contains(cli_ok(daemon, "match", "app", library, program).out, "is stripped");
    daemon_stop(daemon);
}

Test(collect_binaries, a_command_is_sampled_in_its_stripped_library_by_the_default_method)
{
    require_sampling();
    const char *library = build_library("libspin.so", NULL);
    const char *program = build_caller(library);
    split_debug_file(library);
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "collect", "app", "--binary", program, "--binary", library, "--", program);
    const char *profile = daemon_text(daemon, "app");
    expect_contains(profile, "spin:");
    expect_contains(profile, "work:");
    daemon_stop(daemon);
}

Test(collect_binaries, the_other_files_with_samples_are_named)
{
    const char *library = build_library("libspin.so", NULL);
    const char *program = build_caller(library);
    const char *recording = sampled_record(ARGS(program));
    test_daemon *daemon = daemon_start(NULL);
    run_result result = COLLECT(daemon, recording, "--binary", program);
    expect_contains(result.out, "samples in other files: ");
    expect_contains(result.out, format(" in %s", library));
    expect_contains(result.out, "give --binary once for the program and once for that file");
    expect_failure(COLLECT(daemon, recording, "--binary", sampled_build("absent", NULL)),
                   format(" in %s", library));
    daemon_stop(daemon);
}

Test(collect_binaries, a_library_of_another_build_or_kind_is_refused)
{
    const char *library = build_library("libspin.so", NULL);
    const char *program = build_caller(library);
    const char *recording = sampled_record(ARGS(program));
    const char *id = build_id_of(library);
    test_daemon *daemon = daemon_start(NULL);
    build_library("libspin.so", ARGS("-O2"));
    expect_failure(COLLECT(daemon, recording, "--binary", program, "--binary", library),
                   format("the recording is of build %s", id));
    build_library("libspin.so", ARGS("-fpseudo-probe-for-profiling"));
    expect_failure(COLLECT(daemon, recording, "--binary", program, "--binary", library),
                   format("%s has pseudo probes and %s has none", library, program));
    daemon_stop(daemon);
}

static void move(const char *from, const char *to)
{
    run_ok(ARGS("install", "-D", from, to));
    run_ok(ARGS("rm", from));
}

Test(collect_binaries, a_stripped_program_and_its_debug_file_lead_to_each_other)
{
    const char *program = sampled_build("program", NULL);
    const char *recording = sampled_record(ARGS(program, "60", "0"));
    test_daemon *daemon = daemon_start(NULL);
    expect_count(COLLECT(daemon, recording, "--build", "whole", "--binary", program).status, 0);
    expect_spin_hottest(daemon, "whole");
    const char *expected = daemon_text(daemon, "app?build=whole");
#define EXPECT_SAME(build, ...)                                                                    \
    do {                                                                                           \
        expect_count(COLLECT(daemon, recording, "--build", build, __VA_ARGS__).status, 0);         \
        expect_text(daemon_text(daemon, "app?build=" build), expected);                            \
    } while (0)

    const char *debug_file = split_debug_file(program);
    EXPECT_SAME("by-link", "--binary", program);
    EXPECT_SAME("from-debug-file", "--binary", debug_file);

    const char *id = build_id_of(program);
    const char *installed = temp_path(format("debug/.build-id/%.2s/%s.debug", id, id + 2));
    move(debug_file, installed);
    expect_failure(cli(daemon, "push-binary", "app", program), "debug info in program.dbg");
    expect_contains(COLLECT(daemon, recording, "--binary", program).err, "sending addresses");
    expect_failure(COLLECT(daemon, recording, "--binary", installed),
                   "add --binary with the program");
    EXPECT_SAME("both", "--binary", installed, "--binary", program);
    setenv("PROFHUB_DEBUG_DIR", temp_path("debug"), 1);
    EXPECT_SAME("by-id", "--binary", program);
    daemon_stop(daemon);
}

Test(collect_binaries, a_debug_file_of_another_build_is_passed_over)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *const *id_flags = ARGS("-Wl,--build-id", "-Wl,--build-id=none");
    for (const char *const *flag = id_flags; *flag; flag++) {
        const char *program = sampled_build("program", ARGS(*flag));
        const char *recording = sampled_record(ARGS(program, "60", "0"));
        const char *debug_file = split_debug_file(program);
        expect_count(COLLECT(daemon, recording, "--build", "v1", "--binary", program).status, 0);
        move(split_debug_file(sampled_build("other", ARGS(*flag, "-O2"))), debug_file);
        expect_contains(COLLECT(daemon, recording, "--build", "v1", "--binary", program).err,
                        "no debug info was found");
    }
    daemon_stop(daemon);
}

Test(collect_binaries, the_build_id_is_that_of_the_file_that_ran_and_not_of_its_path)
{
    require_sampling();
    const char *program = sampled_build("program", NULL);
    const char *rebuilt = sampled_build("rebuilt", ARGS("-O2"));
    const char *path = temp_path("deployed");
    run_ok(ARGS("cp", program, path));
    test_daemon *daemon = daemon_start(NULL);
    /* Overwritten in place, so that not even the inode tells the two apart. */
    run_result result =
        cli_ok(daemon, "collect", "app", "--binary", program, "--method", "timer", "--", "sh", "-c",
               "\"$0\" 60 0 && cat \"$1\" > \"$0\"", path, rebuilt);
    cr_expect_null(strstr(result.err, "only its name"), "%s", result.err);
    expect_spin_hottest(daemon, build_id_of(program));
    daemon_stop(daemon);
}

Test(collect_binaries, only_one_event_of_a_recording_counts)
{
    require_sampling();
    const char *program = sampled_build("program", NULL);
    const char *recording = temp_path("several.data");
    run_ok(ARGS("perf", "record", "--buildid-mmap", "-N", "--no-bpf-event", "-o", recording, "-e",
                "page-faults:u,cpu-clock:u,task-clock:u", program, "60", "0"));
    size_t timed = 0;
    const char *events = run_ok(ARGS("perf", "script", "-i", recording, "-F", "event")).out;
    for (const char *at = events; (at = strstr(at, "cpu-clock")); at++)
        timed++;
    test_daemon *daemon = daemon_start(NULL);
    run_result result = COLLECT(daemon, recording, "--binary", program);
    expect_contains(result.err, "taking cpu-clock:u");
    expect_contains(result.out, format(" of %zu samples", timed));

    run_result text = run_ok(
        ARGS("perf", "script", "-i", recording, "--header", "--show-mmap-events", "-F", "pid,ip"));
    expect_failure(COLLECT(daemon, temp_text("script", text.out), "--binary", program),
                   "-F pid,event,ip");
    daemon_stop(daemon);
}
