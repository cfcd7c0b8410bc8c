/* collect on a host that has stripped binaries, and neither perf nor LLVM. */
#include "support/perf_events.h"
#include "support/sampled.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOR_EVER "1000000"

typedef struct {
    const char *program, *library; /* stripped */
    const char *whole_program, *whole_library;
} deployment;

/* It prints a line, and then in each of argv[1] rounds calls its own work() and the library's
 * spin(). With argv[2], a new thread calls the one and a new process the other. */
static const char source[] = "#include <pthread.h>\n"
                             "#include <stdio.h>\n"
                             "#include <stdlib.h>\n"
                             "#include <sys/wait.h>\n"
                             "#include <unistd.h>\n"
                             "void spin(void);\n"
                             "volatile unsigned sum;\n"
                             "__attribute__((noinline)) void *work(void *unused) {\n"
                             "    for (unsigned i = 0; i < 1000000; i++)\n"
                             "        sum = sum * 3 + i;\n"
                             "    return unused;\n"
                             "}\n"
                             "int main(int argc, char **argv) {\n"
                             "    puts(\"ready\");\n"
                             "    fflush(stdout);\n"
                             "    for (int i = atoi(argv[1]); i > 0; i--, usleep(2000)) {\n"
                             "        pthread_t thread;\n"
                             "        if (argc < 3) {\n"
                             "            work(0), spin();\n"
                             "        } else if (fork() == 0) {\n"
                             "            spin(), _exit(0);\n"
                             "        } else {\n"
                             "            pthread_create(&thread, 0, work, 0);\n"
                             "            pthread_join(thread, 0), wait(0);\n"
                             "        }\n"
                             "    }\n"
                             "}\n";

static const char *strip(const char *whole, const char *name)
{
    const char *path = temp_path(name);
    run_ok(ARGS("objcopy", "--strip-all", whole, path));
    return path;
}

static deployment deploy(void)
{
    require_sampling();
    const char *library = sampled_build(
        "whole.so", ARGS("-DONLY_SPIN", "-shared", "-fPIC", "-Wl,-soname,libspin.so"));
    const char *program = temp_path("whole");
    run_ok(ARGS("clang-22", "-O1", "-g", "-fPIE", "-pie", "-pthread", "-Wl,--build-id",
                "-Wl,-rpath,$ORIGIN", temp_text("server.c", source), library, "-o", program));
    return (deployment){strip(program, "server"), strip(library, "libspin.so"), program, library};
}

/* With only the test's directory in PATH. */
static run_result collect_without_tools(const test_daemon *daemon, const char *const *args)
{
    const char *const *line = cli_args(daemon, args_join(ARGS("collect", "app"), args));
    return run(args_join(ARGS("env", format("PATH=%s", temp_dir())), line));
}

static process *start_server(const char *const *command)
{
    process *server = process_start(command, blob_of(""));
    for (unsigned tries = 0; !process_out(server).size; wait_a_little(&tries, "the server"))
        cr_assert(process_is_running(server), "%s", process_err(server).data);
    return server;
}

static run_result collect_from_server(const test_daemon *daemon, process *server,
                                      const char *const *options)
{
    run_result result = collect_without_tools(
        daemon,
        args_join(ARGS("--duration", "1s", "--pid", format("%d", process_id(server))), options));
    process_signal(server, SIGTERM);
    return result;
}

/* Returns the profile, once the daemon has the binaries. */
static const char *expect_waiting(const test_daemon *daemon, deployment d, run_result result,
                                  const char *method)
{
    cr_assert_eq(result.status, 0, "%s", result.err);
    expect_contains(result.err, "sending addresses for the daemon to convert, as no debug info");
    expect_contains(result.err, "profhub push-binary app");
    cli_ok(daemon, "push-binary", "app", d.whole_program, d.whole_library);
    return daemon_text(daemon, format("app?build=%s&method=%s", build_id_of(d.program), method));
}

static void expect_both_binaries(const char *profile)
{
    expect_contains(profile, "work:");
    expect_contains(profile, "spin:");
}

static void sample_command(const char *method, const char *mode)
{
    deployment d = deploy();
    test_daemon *daemon = daemon_start(NULL);
    const char *scratch = watch_temporary_files();
    run_result result =
        collect_without_tools(daemon, ARGS("--binary", d.program, "--binary", d.library, "--method",
                                           method, "--", "server", "40", mode));
    expect_text(result.out, "ready\n");
    expect_empty_directory(scratch);
    expect_both_binaries(expect_waiting(daemon, d, result, method));
    daemon_stop(daemon);
}

Test(collect_addresses, the_timer_follows_a_command_into_its_threads_and_children)
{
    sample_command("timer", "forks");
}

Test(collect_addresses, a_command_is_traced)
{
    require_tracer();
    sample_command("software", NULL);
}

static void sample_server(const char *method, const char *option, const char *mode)
{
    deployment d = deploy();
    test_daemon *daemon = daemon_start(NULL);
    const char *const *command = ARGS(d.program, FOR_EVER, mode);
    const char *const *options =
        ARGS("--binary", d.program, "--binary", d.library, "--method", method, option);
    run_result result = collect_from_server(daemon, start_server(command), options);
    cr_expect_null(strstr(result.err, "only its name"), "%s", result.err);
    const char *profile = expect_waiting(daemon, d, result, method);
    /* On a busy machine, a second has so few bursts that all may be in one binary. */
    for (unsigned i = 0; i < 12 && !(strstr(profile, "work:") && strstr(profile, "spin:")); i++) {
        collect_from_server(daemon, start_server(command), options);
        profile = daemon_text(daemon, format("app?method=%s", method));
    }
    expect_both_binaries(profile);
    daemon_stop(daemon);
}

Test(collect_addresses, the_timer_follows_a_process_into_its_threads_and_children)
{
    sample_server("timer", NULL, "forks");
}

Test(collect_addresses, a_process_is_traced)
{
    require_tracer();
    sample_server("software", "--overhead=50", NULL);
}

Test(collect_addresses, a_deleted_program_is_found_through_its_process)
{
    deployment d = deploy();
    test_daemon *daemon = daemon_start(NULL);
    process *server = start_server(ARGS(d.program, FOR_EVER));
    unlink(d.program);
    run_result result = collect_from_server(daemon, server, NULL);
    expect_contains(result.out, format("in %s, build %s", d.program, build_id_of(d.whole_program)));
    /* Some samples may fall in the C library too. */
    expect_contains(result.out, format("in %s", d.library));
    expect_contains(result.out, "; to profile one that you compile");
    d.program = d.whole_program;
    expect_contains(expect_waiting(daemon, d, result, "timer"), "work:");
    daemon_stop(daemon);
}

/* Here its path holds another build, and it has debug info, so llvm-profgen must read it too. */
Test(collect_addresses, so_is_a_program_in_another_mount_namespace)
{
    deployment d = deploy();
    require_tool("unshare");
    if (run(ARGS("unshare", "--mount", "true")).status != 0)
        cr_skip_test("no mount namespace may be made here");
    const char *path = sampled_build("other", NULL);
    test_daemon *daemon = daemon_start(NULL);
    process *server = start_server(ARGS("unshare", "--mount", "sh", "-ec",
                                        "mount --bind \"$0\" \"$1\"; exec \"$@\"", d.whole_program,
                                        path, FOR_EVER));
    cli_ok(daemon, "collect", "app", "--duration", "1s", "--pid", format("%d", process_id(server)));
    process_signal(server, SIGTERM);
    expect_contains(daemon_text(daemon, format("app?build=%s", build_id_of(d.program))), "work:");
    daemon_stop(daemon);
}

Test(collect_addresses, a_command_is_looked_up_and_no_missing_tool_stops_it)
{
    require_sampling();
    const char *program = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    run_result result = collect_without_tools(daemon, ARGS("--", "program", "60", "0"));
    expect_count(result.status, 0);
    expect_contains(result.err, "as llvm-profgen is not in PATH");
    expect_contains(result.err, format("in %s, build %s", program, build_id_of(program)));
    cr_expect_null(strstr(result.err, "install"), "%s", result.err);
    daemon_stop(daemon);
}

static void expect_addresses_sent(const test_daemon *daemon, const char *program, const char *cause)
{
    const char *const *collect = ARGS("collect", "app", "--method", "timer");
    const char *const *command = ARGS("--", program, "60", "0");
    run_result result = run_ok(cli_args(daemon, args_join(collect, command)));
    expect_contains(result.err, cause);
    expect_contains(result.err, "sending addresses for the daemon to convert");
    result = run_ok(cli_args(daemon, args_join(args_join(collect, ARGS("--addresses")), command)));
    cr_expect_null(strstr(result.err, cause), "%s", result.err);
    expect_contains(result.err, "profhub push-binary app");
    expect_failure(cli(daemon, "collect", "app", "--source", temp_dir(), "--", program),
                   "--source needs debug info");
}

Test(collect_addresses, debug_info_that_cannot_be_read_here_counts_as_missing)
{
    require_sampling();
    require_tool("llvm-dwp-22");
    test_daemon *daemon = daemon_start(NULL);
    const char *split = sampled_build("split", ARGS("-g", "-gsplit-dwarf"));
    const char *other = sampled_build("other", ARGS("-g", "-gsplit-dwarf", "-O0"));
    run_ok(ARGS("llvm-dwp-22", "-e", other, "-o", temp_path("stale")));
    run_ok(ARGS("find", temp_dir(), "-name", "*.dwo", "-delete"));
    expect_addresses_sent(daemon, split, "neither its .dwo files nor a DWARF package");
    run_ok(ARGS("mv", temp_path("stale"), format("%s.dwp", split)));
    expect_addresses_sent(daemon, split, "is of another build");
    run_ok(ARGS("objcopy",
                format("--add-section=.gnu_debugaltlink=%s", temp_text("link", "common")), other));
    expect_addresses_sent(daemon, other, "dwz has moved");
    daemon_stop(daemon);
}

/* libdw does not find them there, but LLVM does. */
Test(collect_addresses, split_units_in_object_files_are_converted_here)
{
    require_sampling();
    const char *object = sampled_build("single.o", ARGS("-c", "-g", "-gsplit-dwarf=single"));
    const char *program = temp_path("single");
    run_ok(ARGS("clang-22", "-Wl,--build-id", object, "-o", program));
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "collect", "app", "--method", "timer", "--", program, "60", "0");
    expect_contains(daemon_text(daemon, "app"), "spin:");
    daemon_stop(daemon);
}

Test(collect_addresses, a_program_that_cannot_be_told_is_asked_for)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *mark = temp_path("ran");
    const char *script = temp_text("start", format("#!/bin/sh\n: > '%s'\n", mark));
    chmod(script, 0700);
    expect_failure(collect_without_tools(daemon, ARGS("--", "start")),
                   "is a script; give --binary");
    expect_failure(collect_without_tools(daemon, ARGS("--", "/bin/sh", script)),
                   "starts other programs; give --binary");
    expect_failure(collect_without_tools(daemon, ARGS("--", "absent")), "absent is not installed");
    const char *pids = format("%d,%d", process_id(daemon->process), getpid());
    expect_failure(collect_without_tools(daemon, ARGS("--pid", pids)), "run different files");
    cr_expect_not(file_exists(mark));
    daemon_stop(daemon);
}

Test(collect_addresses, a_kernel_that_forbids_sampling_is_explained_before_the_command_runs)
{
    require_tool("strace");
    require_sampling();
    const char *program = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    /* LeakSanitizer cannot work under strace. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    run_result result = run(
        args_join(ARGS("strace", "-o", "/dev/null", "-e", "inject=perf_event_open:error=EACCES"),
                  cli_args(daemon, ARGS("collect", "app", "--", program, "60", "0"))));
    expect_failure(result, "sampling is not allowed here");
    expect_contains(result.err, "sysctl kernel.perf_event_paranoid=2");
    expect_text(result.out, "");
    daemon_stop(daemon);
}
