/* The example program, built on the installed library alone, against the real daemon. */
#include "base/array.h"
#include "install/installed.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 16 };

/* A weight as the example takes it, and as the daemon does: at the push, and in the query. */
static const struct {
    const char *fraction;
    const char *of_push;
    const char *of_workload;
} weights[] = {
    {"1", "1", "1"},     {"3", "3", "1"},         {"1/2", "1", "0.5"},
    {"1/2", "1", "0.5"}, {"37/100", "1", "0.37"}, {"5/2", "2", "1.25"},
};

static const char *build_example(void)
{
    const char *prefix = temp_path("prefix");
    run_ok(ARGS("cmake", "--install", BUILD_DIR, "--prefix", prefix));
    return build_library_example(prefix);
}

static json_object *ask(const test_daemon *daemon, const char *const *args,
                        const char *const *selection)
{
    return parse_json(
        run_ok(cli_args(daemon, args_join(args_join(args, selection), ARGS("--json")))).out);
}

/* What the example should print, given the instances that its walk has found. */
static const char *answers_of_daemon(const test_daemon *daemon, const char *profile,
                                     const char *const *selection, const char *printed)
{
    const char *const *head = ARGS_KEPT("head", profile);
    for (const char *at = printed; (at = strstr(at, " in [")); at++)
        head = args_join(head, ARGS(format("%.*s", (int)strcspn(at + 4, "\n"), at + 4)));

    ph_buffer out = {0};
    json_object *heads = ask(daemon, head, selection);
    for (size_t i = 0; i < field_length(heads, "/functions"); i++) {
        json_object *row = field(heads, format("/functions/%zu", i));
        ph_put_string(&out, format("head %" PRIu64 " total %" PRIu64 " in %s\n",
                                   field_count(row, "/head_estimate"),
                                   field_count(row, "/total_samples"), head[2 + i]));
    }
    json_object *ranking = ask(daemon, ARGS("inline", profile, "--top", "0"), selection);
    for (size_t i = 0; i < field_length(ranking, "/candidates"); i++) {
        json_object *row = field(ranking, format("/candidates/%zu", i));
        ph_put_string(&out, format("inline at %s: %" PRIu64 " %s into %s\n",
                                   field_text(row, "/location"), field_count(row, "/count"),
                                   field_text(row, "/callee"), field_text(row, "/caller")));
    }
    return keep_buffer(&out).data;
}

/* The daemon's text export has one line for each record, and one for each inlinee. */
static size_t instances_in(const char *text)
{
    const char *pattern = "^[^ ]|^ +[0-9.]+: (?!vtables )[^0-9]";
    return strtoul(run_with_input(ARGS("grep", "-cP", pattern), blob_of(text)).out, NULL, 10);
}

static void compare_with_daemon(const test_daemon *daemon, const char *example, const char *profile,
                                const char *const *files)
{
    const char *const *command = ARGS_KEPT(example, temp_path("example.afdo"));
    const char *const *selection = ARGS_KEPT("--build", "all");
    for (size_t i = 0; files[i]; i++) {
        command = args_join(command, ARGS(weights[i].fraction, files[i]));
        cli_ok(daemon, "push", profile, files[i], "--workload", format("w%zu", i), "--weight",
               weights[i].of_push);
        selection =
            args_join(selection, ARGS("--workload", format("w%zu=%s", i, weights[i].of_workload)));
    }
    const char *printed = run_ok(command).out;
    expect_contains(printed, "\ninline at ");
    expect_text(printed, answers_of_daemon(daemon, profile, selection, printed));

    const char *const *export =
        args_join(ARGS("export", profile, "-o", temp_path("daemon")), selection);
    run_ok(cli_args(daemon, export));
    expect_same(file_read(temp_path("example.afdo")), file_read(temp_path("daemon")));

    run_ok(cli_args(daemon, args_join(export, ARGS("--format", "text"))));
    size_t walked = 0;
    for (const char *at = printed; (at = strstr(at, " in [")); at++)
        walked++;
    expect_count(walked, instances_in(file_read(temp_path("daemon")).data));
}

Test(example, answers_as_the_daemon_does_for_weighted_files_of_every_kind)
{
    const char *example = build_example();
    test_daemon *daemon = daemon_start(NULL);
    compare_with_daemon(daemon, example, "wordfreq",
                        files_matching(source_path("examples/fragments/*")));
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_source source = {seed};
        const char *files[PH_LENGTH(weights) + 1] = {0};
        for (size_t i = 0; i < PH_LENGTH(weights); i++) {
            random_mode mode = seed < SEEDS / 2 ? RANDOM_AGREEING : RANDOM_CONFLICTING;
            char *text = random_profile(&source, (random_kind)(seed % RANDOM_KINDS), mode);
            files[i] = temp_text(format("%zu.prof", i), keep_with(text, free));
        }
        compare_with_daemon(daemon, example, format("random%" PRIu64, seed), files);
    }
    daemon_stop(daemon);
}

Test(example, explains_a_bad_weight_and_a_bad_file)
{
    const char *example = build_example();
    const char *good = temp_text("good", "main:1:1\n 1: 1\n");
    run_result result = run(ARGS(example, temp_path("out"), "1/0", good));
    expect_count(result.status, 1);
    expect_contains(result.err, "'1/0' is not a weight");
    result = run(ARGS(example, temp_path("out"), "1", good, "1", temp_text("bad", "main:1\n")));
    expect_count(result.status, 1);
    expect_contains(result.err, "/bad: ");
    cr_expect_not(file_exists(temp_path("out")));
}

Test(example, the_code_on_the_reference_page_compiles)
{
    const char *script =
        "sed -n '/^```c$/,/^```$/p' \"$1\" | grep -v '^```' | "
        "cc -xc -std=c99 -Wall -Werror -I\"$2/include\" -c -o \"$3\" - && nm \"$3\"";
    run_result symbols =
        run_ok(ARGS("sh", "-c", script, "sh", source_path("docs/reference/library.md"),
                    install_this_build(), temp_path("page.o")));
    expect_contains(symbols.out, "U ph_profile_merge_weighted\n");
}
