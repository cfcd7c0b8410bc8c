#include "support/random_cfg.h"

#include "base/array.h"
#include "support/lines.h"
#include "support/random_profile.h"

#include <inttypes.h>

enum { MAX_BLOCKS = 40, MAX_EDGES = MAX_BLOCKS + 4 };

typedef struct {
    unsigned edges;
    unsigned to[MAX_EDGES];
    bool invokes; /* and its second edge goes through a landing pad of its own */
    uint64_t dominators;
} block;

typedef struct {
    random_source random;
    random_cfg_mode mode;
    line_writer *out;
    unsigned count;
    block blocks[MAX_BLOCKS];
} generator;

static unsigned below(generator *g, size_t bound)
{
    return (unsigned)random_below(&g->random, bound);
}

static bool one_in(generator *g, unsigned times)
{
    return below(g, times) == 0;
}

#define PICK(g, choices) (choices)[below(g, PH_LENGTH(choices))]

static uint64_t bit(unsigned number)
{
    return (uint64_t)1 << number;
}

static void add_edge(generator *g, unsigned from, unsigned to)
{
    block *b = &g->blocks[from];
    unsigned place = below(g, ++b->edges);
    b->to[b->edges - 1] = b->to[place];
    b->to[place] = to;
}

/* A dead block keeps every bit. */
static void find_dominators(generator *g)
{
    for (unsigned i = 0; i < g->count; i++)
        g->blocks[i].dominators = i ? UINT64_MAX : bit(0);
    for (bool changed = true; changed;) {
        changed = false;
        for (const block *from = g->blocks; from < g->blocks + g->count; from++) {
            for (unsigned e = 0; e < from->edges; e++) {
                uint64_t *set = &g->blocks[from->to[e]].dominators;
                uint64_t common = *set & (from->dominators | bit(from->to[e]));
                changed |= common != *set;
                *set = common;
            }
        }
    }
}

static void add_forward_edges(generator *g)
{
    for (unsigned i = 1; i < g->count; i++) {
        if (!one_in(g, 60))
            add_edge(g, i - 1 - below(g, i < 2 ? i : 2 + (i > 5 && one_in(g, 4) ? 4 : 0)), i);
    }
    for (unsigned i = 0; i + 1 < g->count; i++) {
        unsigned later = g->count - 1 - i;
        if (g->blocks[i].edges ? one_in(g, 4) : !one_in(g, 4))
            add_edge(g, i, i + 1 + below(g, later > 4 && !one_in(g, 4) ? 4 : later));
    }
}

/* Along forward edges. */
static bool reaches(const generator *g, unsigned from, unsigned to)
{
    uint64_t reached = bit(from);
    for (unsigned i = from; i < to; i++) {
        for (unsigned e = 0; reached & bit(i) && e < g->blocks[i].edges; e++)
            reached |= bit(g->blocks[i].to[e]);
    }
    return reached & bit(to);
}

/* Returns whether one of them made the graph irreducible. */
static bool add_back_edges(generator *g, bool anywhere)
{
    bool irreducible = false;
    unsigned rarity = 2 + below(g, 4);
    for (unsigned i = g->count; i-- > 1;) {
        const block *b = &g->blocks[i];
        if (b->edges ? !one_in(g, rarity) : g->mode == RANDOM_CFG_ENDING || one_in(g, 4))
            continue;
        unsigned to = i - below(g, i > 6 && one_in(g, 2) ? 6 : i);
        while (!anywhere && !(b->dominators & bit(to)))
            to++;
        irreducible |= !(b->dominators & bit(to)) && g->blocks[to].dominators != UINT64_MAX &&
                       reaches(g, to, i);
        add_edge(g, i, to);
    }
    return irreducible;
}

static void make_graph(generator *g, bool irreducible)
{
    do {
        memset(g->blocks, 0, sizeof g->blocks);
        g->count = 2 + below(g, one_in(g, 3) ? MAX_BLOCKS - 1 : 14);
        add_forward_edges(g);
        find_dominators(g);
    } while (add_back_edges(g, irreducible) != irreducible);
    find_dominators(g);
    for (unsigned i = 0; i < g->count; i++)
        g->blocks[i].invokes = g->blocks[i].edges == 2 && one_in(g, 12);
}

/* Every block defines %vN, as a phi if it has predecessors. */
static void print_value(generator *g, unsigned number)
{
    bool any = false;
    lines_print(g->out, "  %%v%u = ", number);
    for (unsigned i = 0; i < g->count; i++) {
        const block *from = &g->blocks[i];
        for (unsigned e = 0; e < from->edges; e++) {
            if (from->to[e] != number)
                continue;
            unsigned choice = (i + number + g->count) % 5;
            lines_print(g->out, "%s[%s%u, %%%c%u]", any ? ", " : "phi i32 ", choice < 3 ? "" : "%v",
                        choice < 3 ? choice : i, from->invokes && e == 1 ? 'p' : 'b', i);
            any = true;
        }
    }
    lines_print(g->out, "%s\n", any ? "" : "freeze i32 %x");
}

static void print_condition(generator *g, unsigned number)
{
    static const char *const integer[] = {"eq",  "ne",  "sgt", "slt", "eq",  "ne",  "sgt",
                                          "slt", "sge", "sle", "ugt", "ult", "uge", "ule"};
    static const char *const real[] = {"oeq", "ueq", "one", "une", "ord", "uno", "olt", "uge"};
    static const int constants[] = {0, 0, 1, -1, 2, 8};
    static const char *const operations[] = {"and", "and", "add", "sub", "shl", "udiv"};
    static const char *const calls[] = {"strcmp(ptr %p, ptr %q)", "memcmp(ptr %p, ptr %q, i64 4)",
                                        "compare(ptr %p, ptr %q)"};
    unsigned source = below(g, g->count);
    if (g->blocks[number].dominators == UINT64_MAX || !(g->blocks[number].dominators & bit(source)))
        source = number;
    const char *predicate = PICK(g, integer);
    int constant = PICK(g, constants);
    unsigned kind = below(g, 10);
    if (kind == 0) {
        lines_print(g->out, "  %%c%u = icmp %s ptr %%p, %s\n", number, predicate,
                    constant ? "%q" : "null");
    } else if (kind == 1) {
        lines_print(g->out, "  %%c%u = fcmp %s double %%d, 1.0\n", number, PICK(g, real));
    } else if (kind == 2) {
        lines_print(g->out, "  %%c%u = icmp %s i32 %d, %%x\n", number, predicate, constant);
    } else if (kind == 3) {
        lines_print(g->out, "  %%c%u = trunc i32 %%x to i1\n", number);
    } else if (kind < 7) {
        lines_print(g->out, "  %%c%u = icmp %s i32 %%v%u, %d\n", number, predicate, source,
                    constant);
    } else {
        int operand = PICK(g, constants);
        if (kind == 7)
            lines_print(g->out, "  %%t%u = call i32 @%s\n", number, PICK(g, calls));
        else
            lines_print(g->out, "  %%t%u = %s i32 %%v%u, %d\n", number, PICK(g, operations), source,
                        operand);
        lines_print(g->out, "  %%c%u = icmp %s i32 %%t%u, %d\n", number, predicate, number,
                    constant);
    }
}

static void print_terminator(generator *g, unsigned number)
{
    const block *b = &g->blocks[number];
    if (b->edges == 0) {
        static const char *const exits[] = {"ret void", "ret void", "ret void", "unreachable",
                                            "call void @stop()\n  unreachable"};
        lines_print(g->out, "  %s", PICK(g, exits));
    } else if (b->edges == 1) {
        lines_print(g->out, "  br label %%b%u", b->to[0]);
    } else if (b->invokes) {
        lines_print(g->out, "  invoke void @%s() to label %%b%u unwind label %%p%u",
                    one_in(g, 4) ? "rare" : "work", b->to[0], number);
    } else if (b->edges == 2 && !one_in(g, 12)) {
        print_condition(g, number);
        lines_print(g->out, "  br i1 %%c%u, label %%b%u, label %%b%u", number, b->to[0], b->to[1]);
    } else {
        lines_print(g->out, "  switch i32 %%x, label %%b%u [", b->to[0]);
        for (unsigned e = 1; e < b->edges; e++)
            lines_print(g->out, " i32 %u, label %%b%u", e, b->to[e]);
        lines_print(g->out, " ]");
    }
}

static void print_block(generator *g, unsigned number, bool has_header_weights)
{
    static const uint32_t weight_bounds[] = {1, 3, 100, 100000, UINT32_MAX};
    const block *b = &g->blocks[number];
    lines_print(g->out, "b%u:\n", number);
    print_value(g, number);
    if (one_in(g, 12))
        lines_print(g->out, "  call void %s\n", one_in(g, 2) ? "@rare()" : "@work() cold");
    else if (one_in(g, 4))
        lines_print(g->out, "  call void @%s()\n", one_in(g, 10) ? "stop" : "work");
    print_terminator(g, number);
    if (b->edges > 1 && one_in(g, 5)) {
        uint32_t bound = PICK(g, weight_bounds);
        lines_print(g->out, ", !prof !{!\"branch_weights\"%s",
                    one_in(g, 5) ? ", !\"expected\"" : "");
        for (unsigned e = 0; e < b->edges; e++)
            lines_print(g->out, ", i32 %u", below(g, bound));
        lines_print(g->out, "}");
    }
    if (has_header_weights && !one_in(g, 3))
        lines_print(g->out, ", !irr_loop !{!\"loop_header_weight\", i64 %u}",
                    below(g, PICK(g, weight_bounds)));
    lines_print(g->out, "\n");
    if (b->invokes)
        lines_print(g->out, "p%u:\n  landingpad {ptr, i32} cleanup\n  br label %%b%u\n", number,
                    b->to[1]);
}

static void print_function(generator *g, size_t number)
{
    static const uint64_t count_bounds[] = {1, 10, 1000, 1000000, 1000000000, UINT64_MAX};
    lines_print(g->out,
                "define void @f%zu(i32 %%x, ptr %%p, ptr %%q, double %%d) personality ptr @unwind",
                number);
    if (!one_in(g, 4)) {
        uint64_t count = random_below(&g->random, PICK(g, count_bounds));
        lines_print(g->out, " !prof !{!\"function_entry_count\", i64 %" PRId64 "}",
                    one_in(g, 20) ? -1 : (int64_t)count);
    }
    lines_print(g->out, " {\n");
    size_t order[MAX_BLOCKS];
    random_order(&g->random, order, g->count - 1);
    bool has_header_weights = number % 2 && one_in(g, 3);
    for (unsigned i = 0; i < g->count; i++)
        print_block(g, i ? 1 + (unsigned)order[i - 1] : 0, has_header_weights);
    lines_print(g->out, "}\n");
}

const char *random_cfg_module(uint64_t seed, size_t functions, random_cfg_mode mode)
{
    generator g = {.random = {seed}, .mode = mode, .out = lines_open()};
    lines_print(g.out, "target triple = \"x86_64-unknown-linux-gnu\"\n"
                       "declare void @work()\n"
                       "declare void @rare() cold\n"
                       "declare void @stop() noreturn\n"
                       "declare i32 @unwind(...)\n"
                       "declare i32 @compare(ptr, ptr)\n"
                       "declare i32 @strcmp(ptr, ptr)\n"
                       "declare i32 @memcmp(ptr, ptr, i64)\n");
    for (size_t i = 0; i < functions; i++) {
        make_graph(&g, i % 2);
        print_function(&g, i);
    }
    return lines_take(g.out);
}
