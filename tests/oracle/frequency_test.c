/* Worked cases of block frequencies and call-graph edges, against opt. */
#include "cfg/frequency.h"
#include "model/names.h"
#include "support/graphs.h"
#include "support/lines.h"
#include "support/random_cfg.h"
#include "support/run.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define HEADER(weight) ", !irr_loop !{!\"loop_header_weight\", i64 " #weight "}"

/* Writes a module, in which "!prof !31" stands for branch weights of 3 to 1, and so on. */
static const char *module_file(const char *text)
{
    line_writer *module = lines_open();
    lines_print(module, "%s", text);
    for (unsigned id = 11; id <= 99; id++)
        lines_print(module, "!%u = !{!\"branch_weights\", i32 %u, i32 %u}\n", id, id / 10, id % 10);
    return temp_text("case.ll", lines_take(module));
}

static const uint64_t *frequencies_of(const ph_cfg *cfg)
{
    ph_odds *odds = keep_new((cfg->edges.count + 1) * sizeof *odds);
    uint64_t *frequencies = keep_new(cfg->blocks.count * sizeof *frequencies);
    ph_shape shape;
    cr_assert(ph_shape_find(cfg, &shape));
    cr_assert(ph_odds_compute(cfg, &shape, PH_RULES_LLVM22, odds));
    cr_assert(ph_frequencies_compute(cfg, &shape, odds, frequencies));
    ph_shape_clear(&shape);
    return frequencies;
}

/* Checks the function with these blocks against opt, and returns its frequencies. */
static const uint64_t *checked(const char *blocks)
{
    require_tool("opt-22");
    const char *path = module_file(format(
        "define void @f(i1 %%c, i32 %%n) !prof !{!\"function_entry_count\", i64 1000} {\n%s}\n",
        blocks));
    const ph_cfg *cfg = graphs_of(path).items;
    const uint64_t *frequencies = frequencies_of(cfg);
    const char *printed =
        run_ok(ARGS("opt-22", "-disable-output", "-passes=print<block-freq>", path)).err;
    for (uint32_t block = 0; block < cfg->blocks.count; block++) {
        printed = strstr(printed + 1, "int = ");
        cr_assert_not_null(printed);
        const char *ours = format("int = %" PRIu64 ", count = %" PRIu64, frequencies[block],
                                  ph_block_count(frequencies, block, cfg->entry_count));
        size_t length = strlen(ours);
        cr_assert(strncmp(printed, ours, length) == 0 && strchr(",\n", printed[length]),
                  "%s has %s, but opt says %.60s", cfg->blocks.items[block].name, ours, printed);
    }
    return frequencies;
}

static bool runs(const uint64_t *frequencies, uint32_t block, double times)
{
    return fabs(ph_frequency_relative(frequencies, block) - times) <= times / 1e6;
}

Test(frequency, nested_loops_multiply)
{
    const uint64_t *frequencies = checked("entry: br label %outer\n"
                                          "outer: br label %inner\n"
                                          "inner: br i1 %c, label %inner, label %latch, !prof !91\n"
                                          "latch: br i1 %c, label %outer, label %done, !prof !21\n"
                                          "dead: br label %inner\n"
                                          "done: ret void\n");
    cr_expect(runs(frequencies, 1, 3));
    cr_expect(runs(frequencies, 2, 30));
    cr_expect(runs(frequencies, 4, 0));
    cr_expect(runs(frequencies, 5, 1));
}

Test(frequency, an_infinite_loop_goes_round_4096_times)
{
    const uint64_t *frequencies = checked("entry: br i1 %c, label %spin, label %done, !prof !13\n"
                                          "spin: br label %spin\n"
                                          "done: ret void\n");
    cr_expect(runs(frequencies, 1, 4096.0 / 4));
}

static const uint64_t *checked_triangle(const char *on_a, const char *on_b, const char *on_d)
{
    return checked(format("entry: switch i32 %%n, label %%a [i32 1, label %%b i32 2, label %%d]\n"
                          "a: br i1 %%c, label %%b, label %%done, !prof !31%s\n"
                          "b: br i1 %%c, label %%d, label %%done, !prof !11%s\n"
                          "d: br i1 %%c, label %%a, label %%done, !prof !13%s\n"
                          "done: ret void\n",
                          on_a, on_b, on_d));
}

Test(frequency, irreducible_headers_share_by_what_returns_to_them)
{
    const uint64_t *frequencies = checked_triangle("", "", "");
    cr_expect(runs(frequencies, 1, 1.0 / 3));
    cr_expect(runs(frequencies, 2, 1));
    cr_expect(runs(frequencies, 3, 2.0 / 3));
}

Test(frequency, irreducible_headers_share_by_their_weights)
{
    const uint64_t *frequencies = checked_triangle(HEADER(10), HEADER(20), "");
    cr_expect(runs(frequencies, 1, 0.5));
    cr_expect(runs(frequencies, 2, 1));
    cr_expect(runs(frequencies, 3, 0.5), "a header without a weight takes the smallest");
    cr_expect_eq(checked_triangle(HEADER(0), HEADER(20), "")[3], 1);
    checked_triangle(HEADER(0), HEADER(0), HEADER(0));
    checked_triangle(HEADER(18446744073709551615), HEADER(12345678901234567), "");
}

Test(frequency, loops_and_irreducible_regions_nest_in_each_other)
{
    checked("entry: br label %outer\n"
            "outer: br i1 %c, label %a, label %b\n"
            "a: br i1 %c, label %a, label %x\n"
            "x: br i1 %c, label %y, label %b\n"
            "y: br i1 %c, label %x, label %latch\n"
            "b: switch i32 %n, label %a [i32 1, label %y i32 2, label %p i32 3, label %q]\n"
            "p: br i1 %c, label %q, label %done\n"
            "q: br i1 %c, label %p, label %latch\n"
            "latch: br i1 %c, label %outer, label %done\n"
            "done: ret void\n");
}

/* Above 128 edges, LLVM's order of splitting depends on whether a target repeats. */
Test(frequency, wide_switches_agree_to_the_last_bit)
{
    enum { TARGETS = 150 };
    for (unsigned variant = 0; variant < 4; variant++) {
        line_writer *text = lines_open();
        lines_print(text, "entry: switch i32 %%n, label %%done [\n");
        for (unsigned i = 0; i < TARGETS + variant % 2 * 40; i++)
            lines_print(text, "i32 %u, label %%b%u\n", i, i * 7 % TARGETS);
        lines_print(text, "]\n");
        for (unsigned i = 0; i < TARGETS; i++) {
            const char *next = variant < 2 ? "done" : format("b%u", (i + 1) % TARGETS);
            lines_print(text, "b%u: br i1 %%c, label %%%s, label %%done%s\n", i, next,
                        variant == 3 && i % 9 == 0 ? HEADER(77) : "");
        }
        checked(format("%sdone: ret void\n", lines_take(text)));
    }
}

/* Checks the module's edges against opt, and returns them as "caller callee count" lines. */
static const char *checked_edges(const char *path)
{
    require_tool("opt-22");
    graph_list graphs = graphs_of(path);
    line_writer *lines = lines_open();
    for (const ph_cfg *cfg = graphs.items; cfg < graphs.items + graphs.count; cfg++) {
        ph_callee_counts edges = {0};
        cr_assert(!cfg->has_entry_count ||
                  ph_callee_counts_sum(cfg, frequencies_of(cfg), cfg->entry_count, &edges));
        for (size_t i = 0; i < edges.count; i++)
            lines_print(lines, "%s %s %" PRId64 "\n", cfg->name, edges.items[i].callee,
                        (int64_t)edges.items[i].count);
        free(edges.items);
    }
    const char *ours = lines_take(lines);

    lines = lines_open();
    line_reader printed = {.rest = run_ok(ARGS("opt-22", "-S", "-passes=cg-profile", path)).out};
    for (char caller[64], callee[64], count[32]; line_next(&printed);) {
        if (sscanf(printed.line, "!%*[0-9] = !{ptr @%63[^,], ptr @%63[^,], i64 %31[^}]", caller,
                   callee, count) == 3)
            lines_print(lines, "%s %s %s\n", caller, callee, count);
    }
    cr_expect_str_eq(ours, lines_take(lines));
    return ours;
}

Test(call_edges, direct_calls_add_up_their_blocks_counts)
{
    const char *path =
        module_file("declare void @a()\n"
                    "declare void @b()\n"
                    "declare void @never()\n"
                    "declare dllimport void @imported()\n"
                    "declare void @llvm.donothing()\n"
                    "@other_name = alias void (), ptr @unprofiled\n"
                    "define internal void @sqrt() { ret void }\n"
                    "define void @unprofiled() { call void @a() ret void }\n"
                    "define void @idle() !prof !{!\"function_entry_count\", i64 0} {\n"
                    "  call void @a() ret void }\n"
                    "define void @busy() !prof !{!\"function_entry_count\", i64 -2} {\n"
                    "  call void @a() call void @a() ret void }\n"
                    "define void @f(i1 %c) personality ptr @never\n"
                    "  !prof !{!\"function_entry_count\", i64 10} {\n"
                    "entry: br label %loop\n"
                    "dead: call void @a() call void @never() ret void\n"
                    "loop: call void @b() call void @a() call void @b()\n"
                    "  call void @imported()\n"
                    "  call void @other_name() call void @never(i32 1) call void asm \"\", \"\"()\n"
                    "  br i1 %c, label %loop, label %last, !prof !31\n"
                    "last: call void @sqrt() call void @llvm.donothing()\n"
                    "  invoke void @a() to label %more unwind label %pad\n"
                    "more: invoke void @llvm.donothing() to label %done unwind label %pad\n"
                    "pad: landingpad i32 cleanup call void @never() ret void\n"
                    "done: ret void\n"
                    "}\n");
    cr_expect_str_eq(checked_edges(path), "busy a -1\nf b 80\nf a 50\nf sqrt 10\n");
}

Test(call_edges, library_calls_that_become_instructions_are_left_out)
{
    static const char *const stems[] = {
        "abs",  "acos",  "acosh", "asin", "atan",  "atan2", "cbrt",  "ceil", "copysign", "cos",
        "cosh", "exp",   "exp10", "exp2", "fabs",  "ffs",   "floor", "fma",  "fmax",     "fmin",
        "labs", "llabs", "log",   "pow",  "round", "sin",   "sinh",  "sqrt", "tan",      "tanh"};
    static const char *const suffixes[] = {"", "f", "l", "ll"};
    line_writer *declarations = lines_open();
    line_writer *calls = lines_open();
    for (size_t i = 0; i < PH_LENGTH(stems); i++) {
        for (size_t j = 0; j < PH_LENGTH(suffixes); j++) {
            lines_print(declarations, "declare void @%s%s()\n", stems[i], suffixes[j]);
            lines_print(calls, "call void @%s%s()\n", stems[i], suffixes[j]);
        }
    }
    const char *edges = checked_edges(module_file(
        format("%sdefine void @f() !prof !{!\"function_entry_count\", i64 3} {\n%sret void }\n",
               lines_take(declarations), lines_take(calls))));
    cr_expect_not_null(strstr(edges, "f log 3\n"));
    cr_expect_null(strstr(edges, "f fabs 3\n"));
}

static const char *target(const char *name, int count)
{
    return format(", i64 %" PRIu64 ", i64 %d", ph_guid_of(name, strlen(name)), count);
}

Test(call_edges, indirect_calls_add_the_first_eight_targets_of_their_value_profile)
{
    line_writer *text = lines_open();
    lines_print(text, "source_filename = \"src/a.c\"\n"
                      "declare void @a()\n"
                      "declare void @promoted()\n"
                      "declare void @ninth()\n"
                      "declare void @fabs()\n"
                      "declare void @renamed.llvm.7()\n"
                      "declare void @one.__uniq.5.llvm.7()\n"
                      "define internal void @local() { ret void }\n"
                      "define void @f(ptr %%p) !prof !{!\"function_entry_count\", i64 1} {\n"
                      "call void %%p()\n"
                      "call void %%p(), !prof !{!\"VP\", i32 0, i64 999");
    static const char *const names[] = {"a",       "src/a.c;local", "src/a.c:local",
                                        "local",   "unknown",       "fabs",
                                        "renamed", "one.__uniq.5",  "ninth"};
    lines_print(text, "%s", target("promoted", -1));
    for (size_t i = 0; i < PH_LENGTH(names); i++)
        lines_print(text, "%s", target(names[i], 90 - 10 * (int)i));
    lines_print(text,
                "}\n"
                "call void %%p(), !prof !{!\"VP\", i32 2, i64 5%s}\n"
                "call void @a(), !prof !{!\"VP\", i32 0, i64 5%s}\n"
                "ret void }\n",
                target("ninth", 5), target("ninth", 5));
    cr_expect_str_eq(checked_edges(module_file(lines_take(text))),
                     "f a 91\nf local 150\nf renamed.llvm.7 30\nf one.__uniq.5.llvm.7 20\n");
}

Test(call_edges, random_functions_agree)
{
    const char *path = temp_text("random.ll", random_cfg_module(1, 200, RANDOM_CFG_ENDING));
    cr_expect_str_not_empty(checked_edges(path));
}
