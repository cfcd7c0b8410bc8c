/* collect's software tracer: its counts are right, and the traced process notices nothing. */
#include "support/perf_events.h"
#include "support/random_profile.h"
#include "support/sampled.h"
#include "support/sanitizers.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOR_EVER "1000000000"
#define ROUNDS_OF_KNOWN_COUNTS "20000000"

static const char *const *compile_line(const char *source, const char *const *flags)
{
    return args_join(ARGS("clang-22", "-O1", "-gline-tables-only", "-fdebug-info-for-profiling",
                          "-Wl,--build-id", "-pthread", "-o", temp_path(source),
                          source_path(format("tests/programs/%s.c", source))),
                     flags);
}

static const char *build(const char *source, const char *const *flags)
{
    require_tool("clang-22");
    require_sampling();
    run_ok(compile_line(source, flags));
    return temp_path(source);
}

static void expect_share(const char *what, uint64_t part, uint64_t whole, double wanted)
{
    double found = 100.0 * (double)part / (double)whole;
    cr_log_info("%s: %.1f%% of %lu, against %.0f%%", what, found, whole, wanted);
    cr_expect_leq(fabs(found - wanted), 5, "%s is %.1f%% and not %.0f%%", what, found, wanted);
}

static uint64_t count_after(const char *profile, const char *function, const char *label)
{
    const char *record = strstr(profile, format("\n%s:", function));
    const char *found = record ? strstr(record, label) : NULL;
    cr_assert_not_null(found, "%s has no '%s' in%s", function, label, profile);
    return strtoull(found + strlen(label), NULL, 10);
}

static void expect_target_shares(const char *profile)
{
    uint64_t common = count_after(profile, "dispatch", " common:");
    uint64_t middling = count_after(profile, "dispatch", " middling:");
    uint64_t rare = count_after(profile, "dispatch", " rare:");
    expect_share("common", common, common + middling + rare, 60);
    expect_share("middling", middling, common + middling + rare, 30);
    expect_share("rare", rare, common + middling + rare, 10);
}

static const char *trace_known_counts(const test_daemon *daemon, const char *const *flags,
                                      const char *option, const char *layout)
{
    skip_under_tsan("the shares are statistical, and TSan slows the tracer that samples them");
    const char *program = build("known_counts", flags);
    run_result traced = cli_ok(daemon, "collect", "app", "--binary", program, option, "--", program,
                               ROUNDS_OF_KNOWN_COUNTS);
    expect_contains(traced.err, "branches traced in software");
    return format("\n%s", daemon_text(daemon, format("app?layout=%s", layout)));
}

Test(tracer, finds_the_known_counts_of_threads_recursion_and_indirect_calls)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *profile = trace_known_counts(daemon, NULL, "--method=software", "flat");
    uint64_t often = count_after(profile, "choose", "\n 3: ");
    uint64_t deeper = count_after(profile, "descend", "\n 3: ");
    expect_share("the if", often, often + count_after(profile, "choose", "\n 6: "), 70);
    expect_share("the recursion", deeper, deeper + count_after(profile, "descend", "\n 6: "), 80);
    expect_target_shares(profile);

    json_object *heads = daemon_query(daemon, "app/head?function=choose&function=descend");
    expect_share("the head samples", field_count(heads, "/functions/0/head_samples"),
                 field_count(heads, "/functions/1/head_samples"), 20);
    daemon_stop(daemon);
}

/* A burst that ended at each call would see more of what comes before one than after. */
Test(tracer, goes_on_through_system_calls_and_the_vdso)
{
    skip_under_tsan("the shares are statistical, and TSan slows the tracer that samples them");
    const char *program = build("known_counts", ARGS("-DSYSTEM_CALLS"));
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "collect", "app", "--binary", program, "--method", "software", "--", program,
           "3000000");
    json_object *heads = daemon_query(daemon, "app/head?function=choose&function=dispatch");
    uint64_t early = field_count(heads, "/functions/0/head_samples");
    expect_share("the early call", early, early + field_count(heads, "/functions/1/head_samples"),
                 50);
    cr_expect_gt(early, 200);
    daemon_stop(daemon);
}

Test(tracer, gives_a_probe_profile_that_clang_applies)
{
    test_daemon *daemon = daemon_start(NULL);
    expect_target_shares(trace_known_counts(daemon, ARGS("-fpseudo-probe-for-profiling"),
                                            "--method=software", "flat"));
    expect_field(daemon_query(daemon, "app"), "/builds/0/kind", "'probe'");
    const char *profile = temp_path("app.afdo");
    cli_ok(daemon, "export", "app", "-o", profile);
    run_result rebuilt = run_ok(compile_line(
        "known_counts", ARGS("-fpseudo-probe-for-profiling", "-Rpass-analysis=sample-profile", "-S",
                             "-emit-llvm", format("-fprofile-sample-use=%s", profile))));
    expect_contains(rebuilt.err, "samples from profile (ProbeId=");
    expect_contains(file_read(temp_path("known_counts")).data, "!\"branch_weights\"");
    daemon_stop(daemon);
}

Test(tracer, gives_calling_contexts)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *profile =
        trace_known_counts(daemon, ARGS("-fno-omit-frame-pointer"), "--contexts", "keep");
    expect_contains(profile, "@ descend:6 @ choose:3 @ common]");
    json_object *heads = daemon_query(daemon, "app/callees?function=dispatch");
    expect_field(heads, "/selection/kind", "'cs-line'");
    expect_target_shares(format("\n%s", daemon_text(daemon, "app?layout=flat")));
    daemon_stop(daemon);
}

static void expect_unnoticed(const char *const *parts)
{
    enum { ROUNDS = 300 };
    const char *program = build("bystander", NULL);
    test_daemon *daemon = daemon_start(NULL);
    run_result traced =
        run(args_join(cli_args(daemon, ARGS("collect", "app", "--binary", program, "--method",
                                            "software", "--", program, format("%d", ROUNDS))),
                      parts));
    cr_expect_eq(traced.status, 0, "%s", traced.err);
    expect_count(traced.out_size, ROUNDS);
    expect_contains(traced.err, "branches traced in software");
    expect_field(daemon_query(daemon, "app/hot"), "/functions/0/context", "'compute'");
    daemon_stop(daemon);
}

Test(tracer, a_server_in_epoll_wait_is_not_interrupted)
{
    expect_unnoticed(ARGS("epoll", "threads"));
}

Test(tracer, a_program_that_uses_its_signals_gets_only_its_own)
{
    expect_unnoticed(ARGS("signals"));
}

Test(tracer, fork_and_exec_work)
{
    expect_unnoticed(ARGS("fork", "epoll"));
}

Test(tracer, fork_and_exec_work_beside_other_threads)
{
    expect_unnoticed(ARGS("fork", "threads"));
}

Test(tracer, a_library_that_comes_and_goes_is_named)
{
    const char *program = build("bystander", NULL);
    test_daemon *daemon = daemon_start(NULL);
    run_result traced = cli_ok(daemon, "collect", "app", "--binary", program, "--method",
                               "software", "--", program, "300", "dlopen");
    expect_count(traced.out_size, 300);
    expect_contains(strstr(traced.err, "in other files"), "libm.so");
    daemon_stop(daemon);
}

static bool has_tracer(pid_t traced)
{
    glob_t threads;
    bool found = false;
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/status", traced);
    glob(pattern, 0, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc && !found; i++) {
        char status[512] = "";
        FILE *file = fopen(threads.gl_pathv[i], "re");
        found = file && fread(status, 1, sizeof status - 1, file) &&
                !strstr(status, "\nTracerPid:\t0\n");
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return found;
}

static void expect_progress(process *program)
{
    size_t before = process_out(program).size;
    for (unsigned tries = 0; process_out(program).size < before + 2;
         wait_a_little(&tries, "the program to go on"))
        cr_assert(process_is_running(program), "it has ended: %s", process_err(program).data);
}

static void kill_tracers(const char *const *parts, uint64_t seed)
{
    const char *given = getenv("PROFHUB_ROUNDS");
    const char *binary = build("bystander", NULL);
    test_daemon *daemon = daemon_start(NULL);
    watch_temporary_files();
    process *program = process_start(args_join(ARGS(binary, FOR_EVER), parts), blob_of(""));
    expect_progress(program);
    const char *const *line =
        cli_args(daemon, ARGS("collect", "app", "--binary", binary, "--method", "software",
                              "--overhead", "100", "--pid", format("%d", process_id(program))));
    random_source luck = {seed};
    long while_attached = 0, rounds = given ? strtol(given, NULL, 10) : 25;
    for (long round = 0; round < rounds; round++) {
        process *tracer = process_start(line, blob_of(""));
        while (!has_tracer(process_id(program))) {
            cr_assert(process_is_running(tracer), "%s", process_err(tracer).data);
            usleep(200);
        }
        usleep((useconds_t)random_below(&luck, 20000));
        /* Most kills come during a burst, where the harm could be. */
        for (int look = round % 4 ? 200 : 0; look && !has_tracer(process_id(program)); look--)
            usleep(50);
        while_attached += has_tracer(process_id(program));
        process_signal(tracer, SIGKILL);
        process_wait(tracer);
        expect_progress(program);
    }
    cr_log_info("%ld kills, %ld of them during a burst", rounds, while_attached);
    cr_expect_gt(while_attached, 0);
    expect_text(process_err(program).data, "");
    daemon_stop(daemon);
}

/* Without fork, since the tracer does not attach to a thread that keeps forking. */
Test(tracer, its_death_does_not_harm_a_single_thread)
{
    kill_tracers(ARGS("epoll", "signals", "dlopen"), 1);
}

Test(tracer, its_death_does_not_harm_many_threads)
{
    kill_tracers(ARGS("threads", "epoll", "signals", "fork", "dlopen"), 2);
}

Test(tracer, its_death_does_not_harm_the_command_that_it_started)
{
    const char *program = build("bystander", NULL);
    test_daemon *daemon = daemon_start(NULL);
    watch_temporary_files();
    process *tracer =
        process_start(cli_args(daemon, ARGS("collect", "app", "--binary", program, "--method",
                                            "software", "--", program, "400", "epoll")),
                      blob_of(""));
    expect_progress(tracer);
    process_signal(tracer, SIGKILL);
    for (unsigned tries = 0; process_out(tracer).size < 400;)
        wait_a_little(&tries, "the command to finish");
    daemon_stop(daemon);
}

Test(tracer, suspending_it_does_not_suspend_the_process)
{
    const char *program = build("bystander", NULL);
    test_daemon *daemon = daemon_start(NULL);
    watch_temporary_files();
    process *running = process_start(ARGS(program, FOR_EVER), blob_of(""));
    expect_progress(running);
    /* The kernel drops SIGTSTP for a group that no shell could resume, so it gets one of its own.
     */
    process *tracer = process_start(
        args_join(ARGS("perl", "-e", "setpgrp; $SIG{TSTP} = 'DEFAULT'; exec @ARGV"),
                  cli_args(daemon, ARGS("collect", "app", "--binary", program, "--method",
                                        "software", "--overhead", "100", "--duration", "1h",
                                        "--pid", format("%d", process_id(running))))),
        blob_of(""));
    for (int round = 0; round < 10; round++) {
        while (!has_tracer(process_id(running)))
            cr_assert(process_is_running(tracer), "%s", process_err(tracer).data);
        process_signal(tracer, SIGTSTP);
        cr_assert_eq(waitid(P_PID, (id_t)process_id(tracer), &(siginfo_t){0}, WSTOPPED), 0);
        cr_expect(!has_tracer(process_id(running)));
        expect_progress(running);
        process_signal(tracer, SIGCONT);
    }
    daemon_stop(daemon);
}

Test(tracer, where_it_cannot_trace_the_timer_is_used_and_the_reason_given)
{
    require_tool("strace");
    const char *program = build("bystander", NULL);
    test_daemon *daemon = daemon_start(NULL);
    const char *const *strace = ARGS("strace", "-f", "-e", "trace=none", "-o", "/dev/null");
    const char *const *collect = cli_args(daemon, ARGS("collect", "app", "--binary", program));

    run_result deaf = run_ok(args_join(collect, ARGS("--", program, "300", "deaf")));
    expect_contains(deaf.err, "using the timer, as tracing was not possible: the threads block");
    run_result debugged =
        run_ok(args_join(args_join(collect, ARGS("--")), args_join(strace, ARGS(program, "300"))));
    expect_contains(debugged.err, "using the timer, as tracing was not possible: a debugger");
    expect_field(daemon_query(daemon, "app/hot"), "/functions/0/context", "'compute'");

    process *running = process_start(ARGS(program, FOR_EVER, "epoll"), blob_of(""));
    const char *const *attach =
        args_join(collect, ARGS("--duration", "1s", "--pid", format("%d", process_id(running))));
    expect_progress(running);
    expect_contains(run_ok(attach).err, "--method software gives a better profile");
    cr_assert_eq(ptrace(PTRACE_SEIZE, process_id(running), NULL, NULL), 0);
    expect_failure(run(args_join(attach, ARGS("--method", "software"))), "a debugger is attached");
    daemon_stop(daemon);
}

Test(tracer, a_running_process_is_traced_on_request_and_only_with_its_own_binary)
{
    const char *program = build("bystander", NULL);
    test_daemon *daemon = daemon_start(NULL);
    process *running = process_start(ARGS(program, FOR_EVER), blob_of(""));
    expect_progress(running);
    const char *const *attach =
        cli_args(daemon, ARGS("collect", "app", "--binary", program, "--duration", "1s", "--pid",
                              format("%d", process_id(running)), "--overhead", "5%"));
    expect_count(run(attach).status, 2);
    attach = args_join(attach, ARGS("--method", "software"));
    expect_contains(run_ok(attach).out, "branches traced in software");

    const char *id = build_id_of(program);
    build("bystander", ARGS("-O2"));
    expect_failure(run(attach), format("the program that ran has the build id %s", id));
    daemon_stop(daemon);
}
