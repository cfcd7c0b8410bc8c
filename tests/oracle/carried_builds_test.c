/* export --source and match --source, with source maps of real binaries from clang and GCC. */
#include "base/array.h"
#include "support/sampled.h"
#include "support/sanitizers.h"

#include <criterion/criterion.h>
#include <sys/stat.h>

#define PROGRAM(inside_pick)                                                                       \
    "volatile int sum;\n"                                                                          \
    "__attribute__((noinline)) void left(void) { sum += 1; }\n"                                    \
    "__attribute__((noinline)) void right(void) { sum *= 3; }\n"                                   \
    "__attribute__((noinline)) void pick(int x, int y)\n"                                          \
    "{\n" inside_pick "    if (x)\n"                                                               \
    "        left();\n"                                                                            \
    "    if (y)\n"                                                                                 \
    "        right();\n"                                                                           \
    "    sum--;\n"                                                                                 \
    "}\n"                                                                                          \
    "int main(int count, char **arguments) { pick(count, !arguments); }\n"

static const char old_source[] = PROGRAM("");
static const char new_source[] = PROGRAM("    /* Two lines\n       of comment. */\n");

static const char old_samples[] =
    "pick:39100:10000\n 2: 10000\n 3: 100 left:100\n 4: 10000\n 5: 9000 right:9000\n 6: 10000\n";
static const char new_samples[] =
    "pick:39100:10000\n 4: 10000\n 5: 100 left:100\n 6: 10000\n 7: 9000 right:9000\n 8: 10000\n";

/* Makes a folder with app.c and the program app, and returns the folder. */
static const char *build_tree(const char *name, const char *source, const char *compiler)
{
    require_tool(compiler);
    const char *tree = temp_path(name);
    cr_assert_eq(mkdir(tree, 0700), 0);
    file_write(format("%s/app.c", tree), blob_of(source));
    run_ok(ARGS("env", "-C", tree, compiler, "-O2", "-g", "-Wl,--build-id", "app.c", "-o", "app"));
    return tree;
}

static const char *program_in(const char *tree)
{
    return format("%s/app", tree);
}

static void record(const test_daemon *daemon, const char *tree, const char *samples)
{
    daemon_push(daemon, format("app?build=%s", build_id_of(program_in(tree))), samples);
    cli_ok(daemon, "push-binary", "app", program_in(tree), "--source", tree);
}

static const char *assembly(const char *compiler, const char *option, const char *tree,
                            const char *profile)
{
    return run_ok(ARGS("env", "-C", tree, compiler, "-O2", format("%s=%s", option, profile), "-S",
                       "app.c", "-o", "-"))
        .out;
}

/* Without the directives, which have line numbers. */
static const char *instructions(const char *text)
{
    return run_with_input(ARGS("sed", "-e", "s/ *#.*//", "-n", "-e", "/^\t[a-z]/p"), blob_of(text))
        .out;
}

static void expect_the_old_code(const char *compiler, const char *option, const char *file_format)
{
    const char *old = build_tree("old", old_source, compiler);
    const char *new = build_tree("new", new_source, compiler);
    const char *plain = temp_path("plain"), *carried = temp_path("carried");
    test_daemon *daemon = daemon_start(NULL);
    record(daemon, old, old_samples);
    cli_ok(daemon, "export", "app", "--format", file_format, "-o", plain);
    cli_ok(daemon, "export", "app", "--format", file_format, "-o", carried, "--source", old);
    expect_same(file_read(carried), file_read(plain));

    expect_contains(
        cli_ok(daemon, "export", "app", "--format", file_format, "-o", carried, "--source", new)
            .out,
        "0.0% stayed in place, 100.0% moved with their lines, and 0.0% were dropped");
    const char *wanted = instructions(assembly(compiler, option, old, plain));
    expect_text(instructions(assembly(compiler, option, new, carried)), wanted);
    cr_expect_str_neq(instructions(assembly(compiler, option, new, plain)), wanted);
    daemon_stop(daemon);
}

SKIP_SUITE(carried_builds, under_sanitizers, "the time is spent in the compilers");

Test(carried_builds, clang_makes_the_old_code_of_the_new_source)
{
    expect_the_old_code("clang-22", "-fprofile-sample-use", "extbinary");
}

Test(carried_builds, gcc_makes_the_old_code_of_the_new_source)
{
    expect_the_old_code("gcc", "-fauto-profile", "gcov");
}

#define export_text(daemon, ...) cli(daemon, "export", "app", "--format=text", "-o-", __VA_ARGS__)

Test(carried_builds, add_up_and_one_without_a_map_is_named)
{
    const char *old = build_tree("old", old_source, "clang-22");
    const char *new = build_tree("new", new_source, "clang-22");
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=unmapped", old_samples);
    expect_failure(export_text(daemon, "--source", new),
                   "profhub push-binary app BINARY --build unmapped --source");
    run_result result = export_text(daemon, "--source", new, "--allow-unmapped");
    expect_text(result.out, old_samples);
    expect_contains(result.err, "keep their old line offsets");

    record(daemon, old, old_samples);
    cr_expect_null(strstr(export_text(daemon, "--build=all").err, "--source"));
    record(daemon, new, new_samples);
    expect_contains(export_text(daemon, "--build=all").err, "add --source DIR");
    result = export_text(daemon, "--build=all", "--source", new);
    expect_text(result.out, "pick:78200:20000\n 4: 20000\n 5: 200 left:200\n 6: 20000\n"
                            " 7: 18000 right:18000\n 8: 20000\n");
    expect_contains(result.err, "build unmapped has no source map, so those samples are left out");
    cr_expect_null(strstr(result.err, "add --source DIR"));
    expect_failure(export_text(daemon, "--build=unmapped", "--build", build_id_of(program_in(old)),
                               "--source", new),
                   "build unmapped has no source map");
    daemon_stop(daemon);
}

Test(carried_builds, match_says_what_it_has_compared)
{
    const char *old = build_tree("old", old_source, "clang-22");
    const char *new = build_tree("new", new_source, "clang-22");
    test_daemon *daemon = daemon_start(NULL);
    record(daemon, old, old_samples);
    expect_contains(cli_ok(daemon, "match", "app", program_in(old)).out, "matches this binary");
    expect_contains(
        cli_ok(daemon, "match", "app", program_in(old), "--source", old, "--min=100%").out,
        "matches this binary");
    const char *by_name = cli_ok(daemon, "match", "app", program_in(new), "--min=100%").out;
    expect_contains(by_name, "only names were compared");
    cr_expect_null(strstr(by_name, "matches"));

    expect_failure(cli(daemon, "match", "app", program_in(new), "--source", old), "app.c");
    run_result stale =
        cli(daemon, "match", "app", program_in(new), "--source", new, "--min=90%", "--json");
    expect_failure(stale, "0 of 39100 samples apply");
    expect_field(parse_json(stale.out), "/verdict", "'moved_lines'");
    expect_field(parse_json(stale.out), "/compared", "'lines'");
    expect_field(parse_json(stale.out), "/moved", "1.000000");

    const char *cut = strstr(old_source, "sum--");
    const char *edited = build_tree(
        "edited",
        format("%.*sleft()%s", (int)(cut - old_source), old_source, cut + strlen("sum--")),
        "clang-22");
    json_object *answer = parse_json(
        cli_ok(daemon, "match", "app", program_in(edited), "--source", edited, "--json").out);
    expect_field(answer, "/verdict", "'changed_code'");
    expect_field(answer, "/samples/changed", "10000");
    expect_field(answer, "/total_samples", "39100");
    daemon_stop(daemon);
}

Test(carried_builds, match_counts_a_sample_that_is_moved_and_missing_once)
{
    const char *old = build_tree("old", old_source, "clang-22");
    const char *new = build_tree("new", new_source, "clang-22");
    run_ok(ARGS("env", "-C", new, "clang-22", "-O2", "-g", "-Dpick=choose", "app.c", "-o", "app"));
    test_daemon *daemon = daemon_start(NULL);
    record(daemon, old, format("%sleft:50000:1\n 0: 50000\n", old_samples));
    json_object *answer =
        parse_json(cli_ok(daemon, "match", "app", program_in(new), "--source", new, "--json").out);
    expect_field(answer, "/samples/matching", "50000");
    expect_field(answer, "/samples/missing", "39100");
    expect_field(answer, "/samples/moved", "0");
    daemon_stop(daemon);
}

static json_object *carry_report(const test_daemon *daemon, const char *tree)
{
    return parse_json(
        cli_ok(daemon, "export", "app", "-o", temp_path("out"), "--source", tree, "--json").out);
}

Test(carried_builds, a_changed_signature_is_unsure_until_match_sees_the_binary)
{
    const char *form = "int rand(void);\n__attribute__((overloadable)) int pick(%s)\n{\n%s    "
                       "return rand() * 7;\n}\nint main(void) {}\n";
    const char *old = build_tree("old", format(form, "int x", ""), "clang-22");
    test_daemon *daemon = daemon_start(NULL);
    record(daemon, old, "_Z4picki:900:1\n 2: 900\n");
    const char *const cases[][3] = {
        {"long x", "", "missing"}, {"int y", "", "matching"}, {"int y", "\n", "moved"}};
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        const char *new =
            build_tree(cases[i][2], format(form, cases[i][0], cases[i][1]), "clang-22");
        expect_field(carry_report(daemon, new), "/carried/unsure", "1.000000");
        run_result match =
            cli_ok(daemon, "match", "app", program_in(new), "--source", new, "--json");
        expect_field(parse_json(match.out), format("/samples/%s", cases[i][2]), "900");
    }
    daemon_stop(daemon);
}

Test(carried_builds, the_samples_of_a_file_that_was_not_read_have_not_stayed)
{
    const char *header = temp_text("made.h", "int made(void)\n{\n    return 7;\n}\n");
    const char *tree =
        build_tree("old", format("#include \"%s\"\n%s", header, old_source), "clang-22");
    test_daemon *daemon = daemon_start(NULL);
    record(daemon, tree, format("%smade:900:1\n 2: 900\n", old_samples));
    run_ok(ARGS("truncate", "-s", "65M", format("%s/app.c", tree)));
    expect_field(carry_report(daemon, tree), "/carried/samples",
                 "{'stayed':0,'moved':0,'dropped':39100,'unsure':0,'unmapped':900,'probes':0}");
    daemon_stop(daemon);
}
