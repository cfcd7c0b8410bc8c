/* clang must make of a carried profile and the new source what it made of the old profile and the
 * old source. */
#include "support/daemon.h"
#include "support/random_source.h"
#include "support/sanitizers.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

SKIP_SUITE(carried_source, under_sanitizers, "the time is spent in clang");

enum { SEEDS = 2 };

static run_result clang_in(const char *directory, const char *const *arguments)
{
    return run_ok(args_join(ARGS("env", "-C", temp_path(directory), "clang-22", "-O2",
                                 "-gline-tables-only", "-fdebug-info-for-profiling",
                                 "-funique-internal-linkage-names", "-fno-exceptions", "-no-pie"),
                            arguments));
}

/* Gives each instruction a random count, so that every line and inlinee has a count of its own, and
 * has llvm-profgen place the counts. */
static const char *sample(const char *binary, unsigned seed)
{
    char *code = format(
        "%s", run_ok(ARGS("llvm-objdump-22", "-d", "-j.text", "--no-show-raw-insn", binary)).out);
    ph_buffer ranges = {0}, calls = {0};
    unsigned range_count = 0, call_count = 0;
    for (char *line, *end; (line = strsep(&code, "\n"));) {
        unsigned long address = strtoul(line, &end, 16);
        if (line[0] != ' ' || *end != ':')
            continue;
        int count = 1 + rand_r(&seed) % (rand_r(&seed) % 3 ? 300 : 30000);
        ph_put_string(&ranges, format("%lx-%lx:%d\n", address, address, count));
        range_count++;
        const char *target = strstr(line, "\t0x");
        if (target && strstr(line, "\tcallq\t") && strchr(line, '<')) {
            ph_put_string(&calls,
                          format("%lx->%lx:%d\n", address, strtoul(target, NULL, 16), count));
            call_count++;
        }
    }
    const char *counts =
        temp_text("counts", format("%u\n%s%u\n%s", range_count, keep_buffer(&ranges).data,
                                   call_count, keep_buffer(&calls).data));
    run_ok(ARGS("llvm-profgen-22", "--binary", binary, "--unsymbolized-profile", counts,
                "--use-offset=false", "--format=text", "--output", temp_path("samples")));
    return temp_path("samples");
}

/* Builds the files in the directory, and pushes samples and the source map of that build. */
static void record(const test_daemon *daemon, const char *profile, const char *directory,
                   const char *const *files, unsigned seed)
{
    const char *binary = temp_path("program");
    clang_in(directory, args_join(ARGS("-o", binary), files));
    cli_ok(daemon, "push", profile, sample(binary, seed), "--build", "old");
    cli_ok(daemon, "push-binary", profile, binary, "--build", "old", "--source",
           temp_path(directory));
}

/* Carried to the directory, or plain if that is NULL. */
static const char *export(const test_daemon *daemon, const char *profile, const char *directory)
{
    const char *path = temp_path(format("%s.prof", directory ? directory : "plain"));
    run_ok(cli_args(daemon, args_join(ARGS("export", profile, "-o", path),
                                      directory ? ARGS("--source", temp_path(directory)) : NULL)));
    return path;
}

static const char *metadata_at(const char *ir, const char *reference)
{
    const char *start = strstr(ir, format("\n!%lu = ", strtoul(reference, NULL, 10)));
    cr_assert_not_null(start);
    start = strchr(start, '=');
    return format("%.*s", (int)strcspn(start, "\n"), start);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The entry count and the branch weights of each function after optimization, by name. */
static const char *weights(const char *directory, const char *file, const char *profile)
{
    const char *ir = clang_in(directory, ARGS("-S", "-emit-llvm", "-o", "-", file,
                                              format("-fprofile-sample-use=%s", profile)))
                         .out;
    const char *functions[64];
    size_t count = 0;
    for (const char *at = ir; (at = strstr(at, "\ndefine "));) {
        const char *name = strchr(at, '@'), *end = strstr(at, "\n}\n");
        const char *text = format("%.*s\n", (int)strcspn(name, "("), name);
        while ((at = strstr(at + 1, "!prof !")) && at < end)
            text = format("%s%s\n", text, metadata_at(ir, at + strlen("!prof !")));
        cr_assert_lt(count, sizeof functions / sizeof *functions);
        functions[count++] = text;
        at = end;
    }
    qsort((void *)functions, count, sizeof *functions, compare_texts);
    const char *all = "";
    for (size_t i = 0; i < count; i++)
        all = format("%s%s", all, functions[i]);
    return all;
}

static blob machine_code(const char *directory, const char *file, const char *profile)
{
    const char *binary = temp_path("guided"), *text = temp_path("text");
    clang_in(directory, ARGS("-o", binary, file, format("-fprofile-sample-use=%s", profile)));
    run_ok(ARGS("llvm-objcopy-22", "-O", "binary", "--only-section=.text", binary, text));
    return file_read(text);
}

static void check_edits(const test_daemon *daemon, bool is_cpp, unsigned seed)
{
    const char *app = format("app%u", seed), *old = format("old%u", seed);
    const random_source source = {is_cpp, seed, seed + 100, seed + 200, seed + 300};
    const char *file = random_source_write(old, source);
    record(daemon, app, old, ARGS(file), seed);
    const char *plain = export(daemon, app, NULL);
    expect_same(file_read(export(daemon, app, old)), file_read(plain));
    const char *old_weights = weights(old, file, plain);
    expect_contains(old_weights, "branch_weights");
    blob old_code = machine_code(old, file, plain);

    random_source edits[] = {source, source, source};
    edits[0].comment_seed += 1000;
    edits[1].blank_seed += 1000;
    edits[2].order_seed += 1000;
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        const char *new = format("new%u-%zu", seed, i);
        random_source_write(new, edits[i]);
        const char *carried = export(daemon, app, new);
        expect_text(weights(new, file, carried), old_weights);
        cr_expect_str_neq(weights(new, file, plain), old_weights, "%s: stale does no harm", new);
        if (edits[i].order_seed == source.order_seed)
            cr_expect(blobs_equal(machine_code(new, file, carried), old_code), "%s: .text", new);
    }
}

static test_daemon *start(void)
{
    require_tool("clang-22");
    require_tool("llvm-profgen-22");
    require_tool("llvm-objdump-22");
    require_tool("llvm-objcopy-22");
    return daemon_start(NULL);
}

static void check_programs(bool is_cpp)
{
    test_daemon *daemon = start();
    for (unsigned seed = 1; seed <= SEEDS; seed++)
        check_edits(daemon, is_cpp, seed);
    daemon_stop(daemon);
}

Test(carried_source, comments_blank_lines_and_moves_change_nothing_in_c)
{
    check_programs(false);
}

Test(carried_source, comments_blank_lines_and_moves_change_nothing_in_cpp)
{
    check_programs(true);
}

static const char *make_pair_of_functions(const char *callee)
{
    return format("extern volatile int sink;\n"
                  "__attribute__((noinline)) static int %s(int x)\n"
                  "{\n  if (x > sink)\n    sink = 1;\n  while (sink > 7)\n    sink = x;\n"
                  "  return x + sink;\n}\n"
                  "int entry(int x)\n{\n  if (sink)\n    x += %s(x);\n  return x;\n}\n",
                  callee, callee);
}

static void write_in(const char *directory, const char *file, const char *text)
{
    mkdir(temp_path(directory), 0700);
    temp_text(format("%s/%s", directory, file), text);
}

/* Without the names, which differ. */
static const char *numbers_of(const char *weights)
{
    char *rest = format("%s", weights);
    const char *kept = "";
    for (const char *line; (line = strsep(&rest, "\n"));)
        kept = line[0] == '@' ? kept : format("%s%s\n", kept, line);
    return kept;
}

Test(carried_source, a_static_function_keeps_its_weights_under_a_new_name_and_in_a_new_file)
{
    test_daemon *daemon = start();
    write_in("old", "main.c",
             "volatile int sink;\nint entry(int);\nint main(void) { return entry(2); }\n");
    write_in("old", "a.c", make_pair_of_functions("step"));
    record(daemon, "app", "old", ARGS("main.c", "a.c"), 1);
    const char *plain = export(daemon, "app", NULL);
    const char *wanted = numbers_of(weights("old", "a.c", plain));
    expect_contains(wanted, "branch_weights");

    const struct {
        const char *directory, *file, *callee;
    } edits[] = {
        {"renamed", "a.c", "advance"}, {"moved", "b.c", "step"}, {"both", "b.c", "advance"}};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        const char *directory = edits[i].directory, *file = edits[i].file;
        write_in(directory, "main.c", file_read(temp_path("old/main.c")).data);
        write_in(directory, file, make_pair_of_functions(edits[i].callee));
        expect_text(numbers_of(weights(directory, file, export(daemon, "app", directory))), wanted);
        cr_expect_str_neq(numbers_of(weights(directory, file, plain)), wanted);
    }
    daemon_stop(daemon);
}

static run_result export_text(const test_daemon *daemon, const char *directory)
{
    return cli_ok(daemon, "export", "app", "--format", "text", "-o", "-", "--source",
                  temp_path(directory));
}

Test(carried_source, a_sampled_file_that_cannot_be_read_is_named)
{
    test_daemon *daemon = start();
    const char *main_text = "volatile int sink;\nint main(void) { return sink; }\n";
    const char *const directories[] = {"old", "missing", "generated", "outside", "huge"};
    for (size_t i = 0; i < sizeof directories / sizeof *directories; i++)
        write_in(directories[i], "main.c", main_text);
    write_in("old", "a.c", make_pair_of_functions("step"));
    record(daemon, "app", "old", ARGS("main.c", "a.c"), 1);
    const char *plain = export_text(daemon, "old").out;
    expect_contains(plain, "entry:");

    run_result missing = export_text(daemon, "missing");
    expect_contains(missing.err, format("a.c is not in %s. Its functions", temp_path("missing")));
    cr_expect_null(strstr(missing.out, "entry:"));

    write_in("generated", "a.y", "");
    cr_assert_eq(symlink(temp_path("old/a.c"), temp_path("outside/a.c")), 0);
    write_in("huge", "a.c", "");
    cr_assert_eq(truncate(temp_path("huge/a.c"), 65 << 20), 0);
    const char *const causes[] = {"a generated file", "a.c leads outside", "larger than the limit"};
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
        run_result result = export_text(daemon, directories[2 + i]);
        expect_contains(result.err, causes[i]);
        bool is_huge = strcmp(directories[2 + i], "huge") == 0;
        expect_contains(result.err, is_huge ? "are looked for" : "keep their old line offsets");
        expect_text(result.out, is_huge ? missing.out : plain);
    }
    daemon_stop(daemon);
}
