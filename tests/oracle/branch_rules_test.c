/* Each rule on a function made for it: the classic ones from their definitions, and against opt
 * where the two sets coincide. */
#include "support/graphs.h"
#include "support/lines.h"
#include "support/opt_comparison.h"

#include <criterion/criterion.h>

enum { ALMOST_ALWAYS = (1 << 20) - 1 };

typedef enum { DIFFERS, COINCIDES } agreement;

/* The block `it` is the one in question. It goes on to blocks that print_example() adds. */
typedef struct {
    const char *code;
    ph_rule classic;
    uint32_t weights[4];
    ph_rule llvm22; /* of the first edge */
    agreement agreement;
} example;

#define BRANCH(yes, no) "br i1 %b, label %" #yes ", label %" #no
#define TEST(comparison) "%c = " comparison "\n br i1 %c, label %yes, label %no"
#define SWITCH(a, b, c, d)                                                                         \
    "switch i32 %x, label %" #a " [i32 1, label %" #b " i32 2, label %" #c " i32 3, label %" #d "]"
#define WEIGHTS(list) ", !prof !{!\"branch_weights\", " list "}"
#define INVOKE "invoke void @work() to label %yes unwind label %pad"
#define PAD "\npad: landingpad i8 cleanup\n ret void"
#define ORDERING "%o = call i32 @strcmp(ptr %p, ptr null)\n"

static const example examples[] = {
    {BRANCH(yes, no), PH_RULE_EVEN, {1, 1}, PH_RULE_EVEN, COINCIDES},

    {BRANCH(fatal, no), PH_RULE_UNREACHABLE, {1, ALMOST_ALWAYS}, PH_RULE_UNREACHABLE, COINCIDES},
    {BRANCH(never, no), PH_RULE_UNREACHABLE, {1, ALMOST_ALWAYS}, PH_RULE_UNREACHABLE, DIFFERS},
    {BRANCH(no, on) "\non: " BRANCH(fatal, never),
     PH_RULE_UNREACHABLE,
     {ALMOST_ALWAYS, 1},
     PH_RULE_UNREACHABLE,
     DIFFERS},
    {BRANCH(no, on) "\non: " BRANCH(fatal, yes), PH_RULE_EVEN, {1, 1}, PH_RULE_EVEN, COINCIDES},
    {SWITCH(yes, no, fatal, never),
     PH_RULE_UNREACHABLE,
     {ALMOST_ALWAYS / 2, ALMOST_ALWAYS / 2, 1, 1},
     PH_RULE_UNREACHABLE,
     DIFFERS},
    {BRANCH(fatal, no) WEIGHTS("i32 9, i32 1"),
     PH_RULE_UNREACHABLE,
     {1, ALMOST_ALWAYS},
     PH_RULE_METADATA,
     DIFFERS},
    {BRANCH(never, no) WEIGHTS("i32 9, i32 1"),
     PH_RULE_UNREACHABLE,
     {1, ALMOST_ALWAYS},
     PH_RULE_UNREACHABLE,
     DIFFERS},

    {BRANCH(cold, no) WEIGHTS("i32 7, i32 3"),
     PH_RULE_METADATA,
     {7, 3},
     PH_RULE_METADATA,
     COINCIDES},
    {BRANCH(yes, no) WEIGHTS("i32 0, i32 3"), PH_RULE_METADATA, {1, 3}, PH_RULE_METADATA, DIFFERS},
    {SWITCH(yes, no, yes, no) WEIGHTS("i32 -1, i32 1000000000, i32 5, i32 6"),
     PH_RULE_METADATA,
     {UINT32_MAX / 4, 1000000000, 5, 6},
     PH_RULE_METADATA,
     DIFFERS},

    {BRANCH(cold, no), PH_RULE_COLD_CALL, {4, 64}, PH_RULE_COLD_CALL, DIFFERS},
    {BRANCH(it, on) "\non: br label %cold", PH_RULE_COLD_CALL, {64, 4}, PH_RULE_COLD_CALL, DIFFERS},
    {SWITCH(cold, cold, cold, no), PH_RULE_COLD_CALL, {1, 1, 1, 64}, PH_RULE_COLD_CALL, DIFFERS},

    {BRANCH(it, no), PH_RULE_LOOP, {124, 4}, PH_RULE_LOOP, COINCIDES},
    {BRANCH(no, on) "\non: br label %it", PH_RULE_LOOP, {4, 124}, PH_RULE_LOOP, COINCIDES},
    {SWITCH(it, on, on, no) "\non: br label %it",
     PH_RULE_LOOP,
     {124, 62, 62, 4},
     PH_RULE_LOOP,
     DIFFERS},
    {"%c = icmp eq ptr %p, null\n br i1 %c, label %it, label %on\non: " BRANCH(it, no),
     PH_RULE_LOOP,
     {124, 124},
     PH_RULE_POINTER,
     DIFFERS},
    {"%n = phi i32 [0, %entry], [0, %reset], [%m, %on]\n %m = add i32 %n, 1\n"
     "%c = icmp eq i32 %m, 9\n br i1 %c, label %reset, label %on\n"
     "reset: br label %it\non: " BRANCH(it, no),
     PH_RULE_LOOP,
     {124, 124},
     PH_RULE_LOOP,
     DIFFERS},

    {TEST("icmp ne ptr %p, null"), PH_RULE_POINTER, {20, 12}, PH_RULE_POINTER, COINCIDES},
    {TEST("icmp eq ptr %p, @work"), PH_RULE_POINTER, {12, 20}, PH_RULE_POINTER, COINCIDES},
    {TEST("icmp ult ptr %p, @work"), PH_RULE_EVEN, {1, 1}, PH_RULE_EVEN, COINCIDES},

    {TEST("icmp ne i32 %x, 0"), PH_RULE_ZERO, {20, 12}, PH_RULE_ZERO, COINCIDES},
    {TEST("icmp sgt i32 %x, 0"), PH_RULE_ZERO, {20, 12}, PH_RULE_ZERO, COINCIDES},
    {TEST("icmp sgt i32 %x, -1"), PH_RULE_ZERO, {20, 12}, PH_RULE_ZERO, COINCIDES},
    {TEST("icmp eq i32 %x, 0"), PH_RULE_ZERO, {12, 20}, PH_RULE_ZERO, COINCIDES},
    {TEST("icmp slt i32 %x, 0"), PH_RULE_ZERO, {12, 20}, PH_RULE_ZERO, COINCIDES},
    {TEST("icmp slt i32 %x, 1"), PH_RULE_ZERO, {12, 20}, PH_RULE_ZERO, COINCIDES},
    {TEST("icmp sgt i128 %w, -1"), PH_RULE_ZERO, {20, 12}, PH_RULE_ZERO, COINCIDES},
    {TEST("icmp eq i128 %w, u0x10000000000000000"), PH_RULE_EVEN, {1, 1}, PH_RULE_EVEN, COINCIDES},
    {TEST("icmp sge i32 %x, 0"), PH_RULE_EVEN, {1, 1}, PH_RULE_EVEN, COINCIDES},
    {TEST("icmp eq i32 0, %x"), PH_RULE_EVEN, {1, 1}, PH_RULE_EVEN, COINCIDES},
    {TEST("icmp eq i32 %x, -1"), PH_RULE_EVEN, {1, 1}, PH_RULE_ZERO, DIFFERS},
    {"%a = and i32 %x, 8\n" TEST("icmp eq i32 %a, 0"),
     PH_RULE_ZERO,
     {12, 20},
     PH_RULE_EVEN,
     DIFFERS},
    {"%a = and i32 %x, -2147483647\n" TEST("icmp eq i32 %a, 0"),
     PH_RULE_ZERO,
     {12, 20},
     PH_RULE_ZERO,
     COINCIDES},
    {ORDERING TEST("icmp eq i32 %o, 0"), PH_RULE_ZERO, {12, 20}, PH_RULE_ZERO, COINCIDES},
    {ORDERING TEST("icmp slt i32 %o, 0"), PH_RULE_ZERO, {12, 20}, PH_RULE_EVEN, DIFFERS},
    {"%o = call i32 @bcmp(ptr %p)\n" TEST("icmp slt i32 %o, 0"),
     PH_RULE_ZERO,
     {12, 20},
     PH_RULE_EVEN,
     DIFFERS},

    {TEST("fcmp one double %d, 1.0"), PH_RULE_FLOAT, {20, 12}, PH_RULE_FLOAT, COINCIDES},
    {TEST("fcmp une double %d, 1.0"), PH_RULE_FLOAT, {20, 12}, PH_RULE_FLOAT, COINCIDES},
    {TEST("fcmp oeq double %d, 1.0"), PH_RULE_FLOAT, {20, 12}, PH_RULE_FLOAT, COINCIDES},
    {TEST("fcmp ueq double %d, 1.0"), PH_RULE_FLOAT, {12, 20}, PH_RULE_FLOAT, COINCIDES},
    {TEST("fcmp ord double %d, 1.0"), PH_RULE_FLOAT, {20, 12}, PH_RULE_FLOAT, DIFFERS},
    {TEST("fcmp uno double %d, 1.0"), PH_RULE_FLOAT, {12, 20}, PH_RULE_FLOAT, DIFFERS},
    {TEST("fcmp olt double %d, 1.0"), PH_RULE_EVEN, {1, 1}, PH_RULE_EVEN, COINCIDES},

    {INVOKE PAD, PH_RULE_INVOKE, {ALMOST_ALWAYS, 1}, PH_RULE_INVOKE, COINCIDES},
    {INVOKE WEIGHTS("i32 5") PAD, PH_RULE_INVOKE, {ALMOST_ALWAYS, 1}, PH_RULE_INVOKE, COINCIDES},
    {INVOKE WEIGHTS("i32 5, i32 4") PAD,
     PH_RULE_INVOKE,
     {ALMOST_ALWAYS, 1},
     PH_RULE_METADATA,
     DIFFERS},
};

static void print_example(line_writer *out, size_t number)
{
    lines_print(out,
                "define void @example%zu(i1 %%b, i32 %%x, i128 %%w, ptr %%p, double %%d)"
                " personality ptr @work {\n"
                "entry: br label %%it\n"
                "it: %s\n"
                "yes: ret void\n"
                "no: ret void\n"
                "never: unreachable\n"
                "fatal: call void @work() noreturn\n unreachable\n"
                "cold: call void @work() cold\n br label %%yes\n"
                "}\n",
                number, examples[number].code);
}

static const char *module_of_examples(bool only_coinciding)
{
    line_writer *out = lines_open();
    lines_print(out, "target triple = \"x86_64-unknown-linux-gnu\"\n"
                     "declare void @work()\n"
                     "declare i32 @strcmp(ptr, ptr)\n"
                     "declare i32 @bcmp(ptr)\n");
    for (size_t i = 0; i < PH_LENGTH(examples); i++) {
        if (!only_coinciding || examples[i].agreement == COINCIDES)
            print_example(out, i);
    }
    return temp_text("examples.ll", lines_take(out));
}

Test(branch_rules, classic_ones_give_the_weights_of_their_definitions)
{
    graph_list graphs = graphs_of(module_of_examples(false));
    cr_assert_eq(graphs.count, PH_LENGTH(examples));
    for (size_t i = 0; i < graphs.count; i++) {
        const uint32_t *weights = examples[i].weights;
        uint64_t sum = (uint64_t)weights[0] + weights[1] + weights[2] + weights[3];
        ph_run edges = graphs.items[i].blocks.items[1].edges;
        const ph_odds *odds = odds_of(&graphs.items[i], PH_RULES_CLASSIC) + edges.first;
        for (uint32_t e = 0; e < edges.count; e++) {
            cr_expect_eq(odds[e].rule, examples[i].classic, "%s", examples[i].code);
            cr_expect_eq(odds[e].probability, (((uint64_t)weights[e] << 31) + sum / 2) / sum,
                         "edge %u of %s", e, examples[i].code);
        }
    }
}

Test(branch_rules, classic_ones_agree_with_opt_where_they_should)
{
    opt_verdict verdict = {0};
    compare_with_opt(module_of_examples(true), PH_RULES_CLASSIC, &verdict);
    cr_expect_gt(verdict.compared, 0);
    cr_expect_null(verdict.differences, "%.900s", verdict.differences);
}

Test(branch_rules, those_of_llvm22_agree_with_opt_and_name_the_cause)
{
    const char *path = module_of_examples(false);
    opt_verdict verdict = {0};
    compare_with_opt(path, PH_RULES_LLVM22, &verdict);
    cr_expect_null(verdict.differences, "%.900s", verdict.differences);
    graph_list graphs = graphs_of(path);
    for (size_t i = 0; i < graphs.count; i++) {
        uint32_t edge = graphs.items[i].blocks.items[1].edges.first;
        cr_expect_eq(odds_of(&graphs.items[i], PH_RULES_LLVM22)[edge].rule, examples[i].llvm22,
                     "%s", examples[i].code);
    }
}
