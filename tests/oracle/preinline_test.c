/* The pre-inliner, the top-down order and inferred callers, against llvm-profgen and opt. */
#include "support/bodies.h"
#include "support/comparison.h"
#include "support/lines.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

#define PROFGEN "llvm-profgen-22"

static const char *as_text(const char *path)
{
    ph_profile *profile = body_parse(file_read(path));
    return body_write(profile, PH_FORMAT_TEXT, 0).data;
}

static void expect_corpus_result(const char *kind)
{
    require_corpus();
    test_daemon *daemon = daemon_start(NULL);
    for (const char *const *run =
             ARGS("calls", "compile", "coro", "math", "objects", "sort", "strings", "trees");
         *run; run++) {
        daemon_push_blob(daemon, *run,
                         file_read(corpus_path(format("lua/cs-%s/%s.extbin", kind, *run))));
        const char *results = corpus_path(format("lua/preinline-%s/%s.cost0", kind, *run));
        expect_text(daemon_text(daemon, format("%s?preinline=1", *run)),
                    as_text(format("%s.flat.extbin", results)));
        expect_text(daemon_text(daemon, format("%s?preinline=1&layout=nested", *run)),
                    as_text(format("%s.nested.extbin", results)));
    }
    daemon_stop(daemon);
}

Test(preinline, equals_llvm_profgen_on_lua_with_lines)
{
    expect_corpus_result("line");
}

Test(preinline, equals_llvm_profgen_on_lua_with_probes)
{
    expect_corpus_result("probe");
}

static const char *built(const char *source)
{
    require_tool("clang-22");
    require_tool(PROFGEN);
    run_ok(ARGS("clang-22", "-g", "-O0", "-no-pie", "-fno-pie", temp_text("program.c", source),
                "-o", temp_path("program")));
    return temp_path("program");
}

typedef struct {
    random_source source;
    line_writer *out;
    uint64_t functions;
} tree_writer;

static uint64_t random_count(tree_writer *w)
{
    static const uint64_t ranges[] = {1, 4, 4, 100, 100000};
    return random_below(&w->source, ranges[random_below(&w->source, 5)]);
}

/* A context and its callees. Few functions and sites make for recursion, merges and ties. */
static void put_tree(tree_writer *w, const char *callers, uint64_t function, unsigned depth)
{
    if (random_below(&w->source, 8)) {
        lines_print(w->out, "[%sf%" PRIu64 "]:%" PRIu64, callers, function, random_count(w));
        lines_print(w->out, ":%" PRIu64 "\n", random_count(w));
        for (uint64_t lines = random_below(&w->source, 7); lines > 0; lines--) {
            lines_print(w->out, " %" PRIu64 ": %" PRIu64, lines, random_count(w));
            lines_print(w->out, " f%" PRIu64, random_below(&w->source, w->functions));
            lines_print(w->out, ":%" PRIu64 "\n", random_count(w));
        }
        if (!random_below(&w->source, 4))
            lines_print(w->out, " !Attributes: 1\n");
    }
    for (uint64_t site = depth ? random_below(&w->source, 4) : 0; site > 0; site--)
        put_tree(w, format("%sf%" PRIu64 ":%" PRIu64 " @ ", callers, function, site),
                 random_below(&w->source, w->functions), depth - 1);
}

static const char *random_contexts(uint64_t seed)
{
    tree_writer w = {{seed}, lines_open(), 3 + seed % 10};
    lines_print(w.out, "[f0]:1:1\n 1: 1\n");
    for (uint64_t root = 1; root < w.functions; root += 1 + random_below(&w.source, 3))
        put_tree(&w, "", root, 4);
    return lines_take(w.out);
}

Test(preinline, equals_llvm_profgen_on_random_profiles)
{
    const char *binary = format("--binary=%s", built("int main(void) { return 0; }\n"));
    test_daemon *daemon = daemon_start(NULL);
    unsigned seeds = 40, compared = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        const char *text = random_contexts(seed);
        /* Small limits, or no budget would ever run out. */
        int threshold = seed % 3 ? 1 : 1500, growth = 1 + (int)seed % 4,
            budget = seed % 5 ? 8 : 100;
        bool nested = seed % 2;
        run_result theirs =
            run(ARGS(PROFGEN, binary, "--llvm-sample-profile", temp_text("in", text),
                     "--use-context-cost-for-preinliner=0", "--format=text", "--output=-",
                     format("--gen-cs-nested-profile=%d", nested),
                     format("--sample-profile-hot-inline-threshold=%d", threshold),
                     format("--sample-profile-inline-growth-limit=%d", growth),
                     format("--sample-profile-inline-limit-min=%d", budget)));
        const char *name = format("seed%" PRIu64, seed);
        daemon_push(daemon, name, text);
        const char *ours = daemon_text(
            daemon, format("%s?preinline=1&layout=%s&size_threshold=%d&growth=%d&min_budget=%d",
                           name, nested ? "nested" : "keep", threshold, growth, budget));
        /* On some recursive contexts llvm-profgen uses what it has freed, and crashes. */
        if (theirs.status == 0)
            expect_same_at(name, blob_of(ours), blob_of(theirs.out));
        compared += theirs.status == 0;
    }
    cr_expect_geq(compared * 10, seeds * 9, "only %u were compared", compared);
    daemon_stop(daemon);
}

/* The first instruction of a function, as a range for llvm-profgen. */
static const char *entry_of(const char *binary, const char *function)
{
    const char *symbols = run_ok(ARGS("llvm-nm-22", binary)).out;
    const char *line = strstr(symbols, format(" T %s\n", function));
    if (!line)
        fail_test("%s has no symbol %s", binary, function);
    uint64_t address = strtoull(line - strlen("0000000000401110"), NULL, 16);
    return format("%" PRIx64 "-%" PRIx64, address, address);
}

Test(infer_callers, equals_llvm_profgen)
{
    const char *binary = built("int leaf(void) { return 1; }\n"
                               "int middle(void) { return leaf(); }\n"
                               "int main(void) { return middle() + leaf(); }\n");
    const char *leaf = entry_of(binary, "leaf");
    const char *samples = temp_text("samples", format("[main:2 @ middle:1 @ leaf]\n 1\n %s:10\n 0\n"
                                                      "[main:3 @ leaf]\n 1\n %s:4\n 0\n"
                                                      "[main]\n 1\n %s:7\n 0\n",
                                                      leaf, leaf, entry_of(binary, "main")));
    const char *theirs =
        run_ok(ARGS(PROFGEN, "--binary", binary, "--unsymbolized-profile", samples,
                    "--use-offset=0", "--csspgo-preinliner=0", "--gen-cs-nested-profile=0",
                    "--format=text", "--csprof-merge-cold-context=0", "--output=-"))
            .out;
    expect_contains(theirs, " 2: 10 middle:10\n");

    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "raw",
                "[main:2 @ middle:1 @ leaf]:10:0\n 0: 10\n"
                "[main:3 @ leaf]:4:0\n 0: 4\n"
                "[main]:7:0\n 0: 7\n");
    expect_text(daemon_text(daemon, "raw?infer_callers=1"), theirs);
    daemon_push(daemon, "inferred", theirs);
    expect_text(daemon_text(daemon, "inferred?infer_callers=1"), theirs);
    daemon_stop(daemon);
}

/* IR of C source, as the sample loader wants it. */
static const char *ir_of(const char *source)
{
    require_tool("clang-22");
    require_tool("opt-22");
    run_ok(ARGS("clang-22", "-g", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm",
                format("-fprofile-sample-use=%s", temp_text("any", "any:1:1\n 1: 1\n")),
                temp_text("program.c", source), "-o", temp_path("program.ll")));
    return temp_path("program.ll");
}

static run_result load(const char *ir, const char *profile, const char *const *options)
{
    return run_ok(args_join(ARGS("opt-22", "-S", "-passes=sample-profile", ir,
                                 format("-sample-profile-file=%s", temp_text("profile", profile))),
                            options));
}

Test(graph, orders_functions_as_the_sample_loader_does)
{
    enum { FUNCTIONS = 12 };
    line_writer *source = lines_open();
    for (int i = 0; i < FUNCTIONS; i++)
        lines_print(source, "int f%d(int n) {\nreturn n + 1; }\n", i);
    const char *ir = ir_of(lines_take(source));
    test_daemon *daemon = daemon_start(NULL);
    for (uint64_t seed = 0; seed < 15; seed++) {
        random_source random = {seed};
        line_writer *profile = lines_open();
        for (int i = 0; i < FUNCTIONS; i++) {
            lines_print(profile, "f%d:100:1\n 1: 100\n", i);
            for (uint64_t site = random_below(&random, 4); site > 0; site--) {
                lines_print(profile, " 1%" PRIu64 ": 5 f%" PRIu64, site,
                            random_below(&random, FUNCTIONS));
                lines_print(profile, ":%" PRIu64 "\n", 1 + random_below(&random, 4));
            }
        }
        const char *text = lines_take(profile), *name = format("seed%" PRIu64, seed);
        daemon_push(daemon, name, text);
        json_object *ours = daemon_query(daemon, format("%s/graph", name));

        /* A remark reads "remark: program.c:4:10: Applied 100 samples", and f1 has line 4. */
        const char *remarks = load(ir, text, ARGS("-pass-remarks-analysis=sample-profile")).err;
        int place = 0;
        for (const char *at = remarks; (at = strstr(at, "program.c:")); at++, place++)
            expect_text(field_text(ours, format("/functions/%d/name", place)),
                        format("f%ld", strtol(at + strlen("program.c:"), NULL, 10) / 2 - 1));
        expect_count(place, FUNCTIONS);
    }
    daemon_stop(daemon);
}

Test(outline_cold, gives_functions_the_counts_that_the_sample_loader_does)
{
    const char *ir = ir_of("volatile int v;\n"
                           "void inner(void) {\n v++; }\n"
                           "void outer(void) {\n v++;\n inner(); }\n"
                           "void busy(void) {\n v++; }\n"
                           "void one(void) {\n v++;\n if (v) outer();\n if (v) busy(); }\n"
                           "void two(void) {\n v++;\n outer(); }\n");
    const char *nested = "one:6030:9\n 1: 1000\n 2: outer:30\n  1: 20\n  2: inner:10\n   1: 10\n"
                         " 3: busy:5000\n  1: 5000\n"
                         "two:1012:4\n 1: 1000\n 2: outer:12\n  1: 7\n  2: inner:5\n   1: 5\n"
                         "outer:3:2\n 1: 3\n";
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", nested);
    const char *outlined = daemon_text(daemon, "app?outline_cold=1&hot_threshold=100");
    daemon_push(daemon, "outlined", outlined);
    expect_contains(outlined, " 3: busy:5000\n");
    cr_expect_null(strstr(outlined, ": outer:"));

    /* The loader makes a function's entry count its head count plus one. */
    const char *loaded =
        load(ir, nested, ARGS("-profile-summary-hot-count=100", "-profile-summary-cold-count=1"))
            .out;
    for (const char *const *name = ARGS("outer", "inner"); *name; name++) {
        const char *definition = strstr(loaded, format("void @%s() ", *name));
        long node = strtol(strstr(definition, "!prof !") + strlen("!prof !"), NULL, 10);
        uint64_t head =
            field_count(daemon_query(daemon, format("outlined/head?function=%s", *name)),
                        "/functions/0/head_samples");
        expect_contains(loaded, format("\n!%ld = !{!\"function_entry_count\", i64 %" PRIu64 "}",
                                       node, head + 1));
    }
    daemon_stop(daemon);
}
