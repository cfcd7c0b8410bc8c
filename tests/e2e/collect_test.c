/* collect with the real perf, on processes that the test starts. */
#include "support/sampled.h"

#include <criterion/criterion.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FOR_EVER "100000"

/* The kernel's refusal is a skip even in CI, where no package could mend it. */
static void require_sampling(void)
{
    struct perf_event_attr timer = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof timer,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = 1000000,
                                    .sample_type = PERF_SAMPLE_IP,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    int event = (int)syscall(SYS_perf_event_open, &timer, 0, -1, -1, 0UL);
    if (event < 0)
        cr_skip_test("perf may not sample here");
    close(event);
    require_tool("perf");
    /* Like any other user, root then spares perf the kernel's symbols, which are half its work. */
    prctl(PR_CAPBSET_DROP, CAP_SYSLOG);
}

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

static void collect_and_rebuild(const char *const *flags)
{
    require_sampling();
    const char *binary = sampled_build("my program", flags);
    test_daemon *daemon = daemon_start(NULL);
    const char *scratch = watch_temporary_files();

    /* Twice, so that a PIE is at two addresses. */
    run_result result = cli_ok(daemon, "collect", "app", "--binary", binary, "--", "sh", "-c",
                               "\"$0\" 60 0 & \"$0\" 60 0; wait", binary);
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
    collect_and_rebuild(ARGS("-fPIE", "-pie"));
}

Test(collect, a_fixed_program_goes_from_samples_to_a_rebuild)
{
    collect_and_rebuild(ARGS("-fno-pie", "-no-pie"));
}

/* With lld, whose segments do not start a page. */
Test(collect, a_shared_library_is_pushed_even_if_the_command_fails)
{
    require_sampling();
    const char *library =
        sampled_build("libspin.so", ARGS("-DONLY_SPIN", "-shared", "-fPIC", "-fuse-ld=lld"));
    const char *program = sampled_build("program", ARGS("-DONLY_MAIN", library));
    test_daemon *daemon = daemon_start(NULL);
    expect_failure(cli(daemon, "collect", "app", "--binary", library, "--", program, "100", "3"),
                   "failed with status 3");
    expect_spin_hottest(daemon, library);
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

    const char *id = build_id_of(binary);
    sampled_build("program", ARGS("-O2"));
    expect_failure(cli(daemon, "collect", "app", "--binary", binary, "--perf-data", data),
                   format("the recording is of build %s", id));
    daemon_stop(daemon);
}

Test(collect, a_refused_push_keeps_the_recording)
{
    require_sampling();
    const char *binary = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=taken", "[main:1 @ spin]:1:1\n 1: 1\n");
    const char *scratch = watch_temporary_files();
    expect_failure(cli(daemon, "collect", "app", "--binary", binary, "--build", "taken", "--",
                       binary, "60", "0"),
                   "the recording is kept");
    const char *kept = files_matching(format("%s/*/perf.data", scratch))[0];
    cli_ok(daemon, "collect", "app", "--binary", binary, "--perf-data", kept);
    expect_spin_hottest(daemon, binary);
    daemon_stop(daemon);
}

Test(collect, signals_leave_no_files_and_an_interrupt_pushes)
{
    require_sampling();
    const char *binary = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    const char *scratch = watch_temporary_files();
    signal(SIGINT, SIG_DFL);
    for (int interrupts = 0; interrupts <= 1; interrupts++) {
        process *collector = process_start(
            cli_args(daemon, ARGS("collect", "app", "--binary", binary, "--", "sh", "-c",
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
    require_sampling();
    const char *binary = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    const char *scratch = watch_temporary_files();
    expect_failure(cli(daemon, "collect", "app", "--binary", binary, "--", temp_path("absent")),
                   "absent can be run");
    expect_empty_directory(scratch);
    daemon_stop(daemon);
}
