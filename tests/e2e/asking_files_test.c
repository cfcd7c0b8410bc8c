/* asking_files_test.c: queries about files, held against a daemon that has the same samples. */
#include "support/daemon.h"
#include "support/lines.h"

#include <criterion/criterion.h>
#include <sys/stat.h>

static const char one_function[] = "main:30:1\n 1: 30\n";
static const char another_function[] = "stored:70:1\n 1: 70\n";

/* Runs in the test's directory, where only $PROFHUB_SOCKET names a daemon. */
static const char *const *here(const test_daemon *daemon, const char *const *args)
{
    const char *socket = daemon ? daemon->socket : temp_path("absent.sock");
    return args_join(
        ARGS("env", "-C", temp_dir(), format("PROFHUB_SOCKET=%s", socket), program_path("profhub")),
        args);
}

#define run_here(daemon, ...) run(here(daemon, ARGS(__VA_ARGS__)))

static void expect_failure(run_result result, int status, const char *message)
{
    expect_count(result.status, status);
    expect_contains(result.err, message);
    expect_text(result.out, "");
}

static const char *without_selection(const char *output)
{
    json_object *reply = *output == '{' ? parse_json(output) : NULL;
    if (!reply)
        return lines_without(lines_without(lines_without(output, " fragment"), " file, "),
                             " files, ");
    for (const char *const *key = ARGS("seq", "selection", "base_selection"); *key; key++)
        json_object_object_del(reply, *key);
    return field_json(reply, "");
}

static void expect_same_answer(const test_daemon *daemon, const char *const *of_store,
                               const char *const *of_files, int status)
{
    for (int as_json = 0; as_json <= 1; as_json++) {
        const char *const *style = as_json ? ARGS_KEPT("--json") : NULL;
        run_result stored = run(cli_args(daemon, args_join(of_store, style)));
        run_result local = run(here(NULL, args_join(of_files, style)));
        cr_expect_eq(stored.status, status, "%s: %s", of_store[0], stored.err);
        cr_expect_eq(local.status, status, "%s: %s", of_files[0], local.err);
        cr_expect(status || *without_selection(local.out), "%s printed nothing", of_files[0]);
        expect_text(without_selection(local.out), without_selection(stored.out));
        expect_text(local.err, stored.err);
    }
}

/* `args` is a command and what follows its first operand. */
static void expect_same_for(const test_daemon *daemon, const char *path, int status,
                            const char *const *args)
{
    expect_same_answer(daemon, args_join(ARGS(args[0], "app"), args + 1),
                       args_join(ARGS(args[0], path), args + 1), status);
}

static test_daemon *daemon_with(const char *path)
{
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "app", path);
    return daemon;
}

static test_daemon *check_queries(const char *path, const char *function)
{
    test_daemon *daemon = daemon_with(path);
    expect_same_for(daemon, path, 0, ARGS("hot", "--top", "2"));
    expect_same_for(daemon, path, 0, ARGS("summary"));
    expect_same_for(daemon, path, 0, ARGS("head", function, "absent"));
    expect_same_for(daemon, path, 0, ARGS("inline"));
    expect_same_for(daemon, path, 0, ARGS("callees", function));
    expect_same_for(daemon, path, 0, ARGS("function", function));
    expect_same_for(daemon, path, 0, ARGS("graph"));
    return daemon;
}

Test(asking_files, a_file_with_inlinees)
{
    daemon_stop(check_queries(corpus_path("llvm-tests/inline.prof"), "main"));
}

Test(asking_files, a_file_with_contexts)
{
    const char *path = corpus_path("llvm-tests/profile-context-tracker.prof");
    test_daemon *daemon = check_queries(path, "_Z5funcAi");
    expect_same_for(daemon, path, 0, ARGS("inline", "--plan", "--size-threshold", "10"));
    daemon_stop(daemon);
}

Test(asking_files, a_file_with_probes_and_hashed_names)
{
    daemon_stop(check_queries(corpus_path("lua/md5/strings.cs-probe.extbin"), "luaV_execute"));
}

Test(asking_files, a_directory)
{
    daemon_stop(check_queries(corpus_path("lua/line"), "luaV_execute"));
}

Test(asking_files, refusals_are_the_same)
{
    const char *path = corpus_path("llvm-tests/inline.prof");
    test_daemon *daemon = daemon_with(path);
    expect_same_for(daemon, path, 2, ARGS("hot", "--top", "many"));
    expect_same_for(daemon, path, 2, ARGS("summary", "--top", "-1"));
    expect_same_for(daemon, path, 2, ARGS("head", "[main:x @"));
    expect_same_for(daemon, path, 2, ARGS("inline", "--growth", "3"));
    expect_same_for(daemon, path, 1, ARGS("inline", "--caller", "mian"));
    expect_same_for(daemon, path, 1, ARGS("flame", "--under", "mian", "-o", temp_path("f.svg")));
    expect_same_for(daemon, path, 1, ARGS("match", path));
    cr_expect_not(file_exists(temp_path("f.svg")));
    daemon_stop(daemon);
}

Test(asking_files, flame_draws_the_same_frames)
{
    const char *path = corpus_path("llvm-tests/profile-context-tracker.prof");
    test_daemon *daemon = daemon_with(path);
    expect_text(without_selection(run_here(NULL, "flame", path, "--json").out),
                without_selection(cli_ok(daemon, "flame", "app", "--json").out));
    const char *local = run_here(NULL, "flame", path, "-o", "-").out;
    const char *stored = cli_ok(daemon, "flame", "app", "-o", "-").out;
    expect_contains(local, "funcLeaf");
    expect_text(without_selection(lines_without(local, "Flame graph of")),
                without_selection(lines_without(stored, "Flame graph of")));
    daemon_stop(daemon);
}

Test(asking_files, diff_takes_the_old_file_first)
{
    const char *old = corpus_path("lua/line/calls.txt"), *new = corpus_path("lua/line/sort.txt");
    const char *contexts = corpus_path("llvm-tests/profile-context-tracker.prof");
    test_daemon *daemon = daemon_with(new);
    cli_ok(daemon, "push", "old", old);
    expect_same_answer(daemon, ARGS("diff", "app", "--base-profile", "old"), ARGS("diff", old, new),
                       0);
    expect_same_answer(daemon, ARGS("diff", "app", contexts), ARGS("diff", contexts, new), 1);
    expect_contains(run_here(NULL, "diff", old, new).out, format("Base: %s: 1 file", old));
    expect_failure(run_here(NULL, "diff", old), 2, "needs two files");
    expect_failure(run_here(NULL, "diff", "--file", "-", "-"), 2, "only one of the two");
    expect_failure(run_here(NULL, "diff", old, "new.prof"), 1, "new.prof: No such file");
    daemon_stop(daemon);
}

Test(asking_files, match_gives_the_same_report)
{
    require_tool("clang-22");
    const char *path = corpus_path("llvm-tests/profile-context-tracker.prof");
    const char *object = temp_path("main.o");
    run_ok(ARGS("clang-22", "-g", "-c", "-o", object,
                temp_text("main.c", "int main(void) { return 0; }\n")));
    test_daemon *daemon = daemon_with(path);
    expect_same_for(daemon, path, 0, ARGS("match", object));
    expect_same_for(daemon, path, 1, ARGS("match", object, "--min", "90%"));
    expect_failure(run_here(NULL, "match", path, object, "--source", "."), 2,
                   "--source is only for");
    daemon_stop(daemon);
}

Test(asking_files, options_of_a_store_are_refused_by_name)
{
    const char *path = temp_text("app.prof", one_function);
    for (const char *const *option =
             ARGS("--since", "--until", "--build", "--workload", "--method", "--half-life");
         *option; option++)
        expect_failure(run_here(NULL, "hot", path, *option, "1d"), 2,
                       format("%s is only for a profile in the daemon", *option));
    expect_failure(run_here(NULL, "diff", path, path, "--base-build", "v1"), 2,
                   "--base-build is only for");
}

Test(asking_files, a_bad_file_is_named)
{
    cr_assert_eq(mkdir(temp_path("runs"), 0700), 0);
    expect_failure(run_here(NULL, "hot", "runs/"), 1, "no files in this directory");
    temp_text("runs/a.prof", one_function);
    temp_text("runs/b.prof", "main:30:1\n 1: thirty\n");
    expect_failure(run_here(NULL, "hot", "runs/"), 1, "runs/b.prof:2: ");
    expect_failure(run_here(NULL, "hot", "runs/c.prof"), 2, "runs/c.prof: No such file");
    expect_failure(run_here(NULL, "hot", "--file", "c.prof"), 1, "c.prof: No such file");
}

Test(asking_files, a_profile_comes_before_a_file_of_its_name)
{
    temp_text("app.prof", one_function);
    test_daemon *daemon = daemon_start(NULL);
    run_result unknown = run_here(daemon, "hot", "app.prof", "--json");
    expect_field(parse_json(unknown.out), "/selection/files", "1");
    expect_contains(unknown.err, "reading app.prof as a file, since the daemon has no profile");
    expect_failure(run_here(daemon, "hot", "app.prof", "--socket", daemon->socket), 1,
                   "add --file");
    expect_failure(run_here(daemon, "hot", "app.prof", "--since", "1d"), 1, "no profile");

    daemon_push(daemon, "app.prof", another_function);
    run_result stored = run_here(daemon, "hot", "app.prof");
    expect_contains(stored.out, "stored\n");
    expect_text(stored.err, "");
    run_result by_path = run_here(daemon, "hot", "./app.prof");
    expect_contains(by_path.out, "main\n");
    expect_text(by_path.err, "");
    expect_contains(run_here(daemon, "hot", "--file", "app.prof").out, "main\n");
    daemon_stop(daemon);
}

Test(asking_files, a_file_is_read_without_a_daemon_but_not_for_one_that_is_down)
{
    temp_text("app.prof", one_function);
    run_result named = run_here(NULL, "hot", "app.prof");
    expect_failure(named, 1, "no daemon is listening");
    expect_contains(named.err, "add --file");

    if (file_exists("/run/profhub.sock"))
        cr_skip_test("the default socket would be the machine's");
    const char *const *command =
        ARGS("env", "-C", temp_dir(),
             "PROFHUB_SOCKET=", "PROFHUB_URL=", format("XDG_RUNTIME_DIR=%s", temp_dir()),
             program_path("profhub"), "hot", "app.prof");
    run_result alone = run(command);
    expect_contains(alone.out, "app.prof: 1 file, 30 samples\n");
    expect_contains(alone.err, "reading app.prof as a file, since no daemon");
    /* As a daemon that was killed leaves it. */
    cr_assert_eq(mknod(temp_path("profhub.sock"), S_IFSOCK | 0600, 0), 0);
    expect_failure(run(command), 1, "no daemon is listening");
}

Test(asking_files, what_a_build_leaves_is_not_read_for_a_missing_profile)
{
    cr_assert_eq(chmod(temp_text("app.sh", one_function), 0700), 0);
    temp_text("libapp.so", "\177ELF");
    temp_text("app", one_function);
    cr_assert_eq(mkdir(temp_path("app.d"), 0700), 0);
    temp_text("app.d/a.prof", one_function);
    test_daemon *daemon = daemon_start(NULL);
    for (const char *const *name = ARGS("app.sh", "libapp.so", "app", "app.d"); *name; name++) {
        expect_failure(run_here(NULL, "hot", *name), 1, "no daemon is listening");
        expect_failure(run_here(daemon, "hot", *name), 1, "no profile");
        daemon_push(daemon, *name, another_function);
        expect_contains(run_here(daemon, "hot", *name).out, "stored\n");
    }
    expect_contains(run_here(NULL, "hot", "app.d").err, "add --file");
    cr_expect_null(strstr(run_here(NULL, "hot", "app.sh").err, "--file"));
    daemon_stop(daemon);
}

Test(asking_files, standard_input)
{
    run_result result =
        run_with_input(here(NULL, ARGS("hot", "--file", "-")), blob_of(one_function));
    expect_contains(result.out, "main\n");
    expect_text(result.err, "");
}

Test(asking_files, a_file_without_functions_has_no_kind)
{
    run_result result = run_here(NULL, "summary", corpus_path("cases/no-functions.afdo"), "--json");
    expect_field(parse_json(result.out), "/selection/kind", "null");
    expect_contains(result.err, "the file has no samples");
}
