/* The imports that `imports` predicts, against those that clang records for ThinLTO. */
#include "model/names.h"
#include "support/daemon.h"
#include "support/lines.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

/* The program is COPIES times a chain of functions, `own0` to `own2`. Line 1 of each calls the
 * next, or `outside` for the last; line 2 calls `outside`, and line 3 calls a pointer. */
enum { COPIES = 40, CHAIN = 3, OUTSIDE = -1, MAX_DEPTH = 4, HOT = 1000 };

typedef struct {
    line_writer *out;
    random_source source;
    bool contexts;
    bool preinlined;
    size_t copy;
    size_t fresh_names;
} generator;

static const char *own_name(size_t copy, int link)
{
    return format("own%d_%zu", link, copy);
}

/* Sums of two fall on both sides of the threshold too. */
static uint64_t pick_count(generator *g)
{
    static const uint64_t counts[] = {1, 499, 500, 501, HOT - 1, HOT, HOT + 1, HOT + 1, 4000, 4000};
    return counts[random_below(&g->source, PH_LENGTH(counts))];
}

static const char *pick_external(generator *g)
{
    return format("far%" PRIu64, random_below(&g->source, 3));
}

typedef struct {
    const char *name;
    int link;         /* in the chain, or OUTSIDE */
    const char *path; /* up to the name */
    int line;         /* of the call */
    int depth;
} instance;

static void print_instance(generator *g, instance at);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it */
static void maybe_print_callee(generator *g, instance caller, int line, int link, const char *name)
{
    if (caller.depth < MAX_DEPTH && random_below(&g->source, link == OUTSIDE ? 2 : 5))
        print_instance(g, (instance){link == OUTSIDE ? name : own_name(g->copy, link), link,
                                     format("%s%s:%d @ ", caller.path, caller.name, line), line,
                                     caller.depth + 1});
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void print_instance(generator *g, instance at)
{
    int indent = g->contexts ? 1 : at.depth + 1;
    uint64_t count = pick_count(g);
    uint64_t total = count + random_below(&g->source, 2);
    if (g->contexts)
        lines_print(g->out, "[%s%s]:%" PRIu64 ":%" PRIu64 "\n", at.path, at.name, total, count);
    else if (at.depth)
        lines_print(g->out, "%*s%d: %s:%" PRIu64 "\n", at.depth, "", at.line, at.name, total);
    else
        lines_print(g->out, "%s:%" PRIu64 ":%" PRIu64 "\n", at.name, total, count);
    lines_print(g->out, "%*s0: %" PRIu64 "\n", indent, "", count);
    lines_print(g->out, "%*s3: 9 shared:%" PRIu64, indent, "", pick_count(g));
    lines_print(g->out, " once%zu:%" PRIu64 "\n", g->fresh_names++, pick_count(g));
    const char *attributes =
        g->preinlined && at.depth && !random_below(&g->source, 3) ? "!Attributes: 2" : NULL;
    if (attributes && g->contexts)
        lines_print(g->out, " %s\n", attributes);

    bool has_next = at.link != OUTSIDE && at.link + 1 < CHAIN;
    maybe_print_callee(g, at, 1, has_next ? at.link + 1 : OUTSIDE, "outside");
    if (at.link != OUTSIDE)
        maybe_print_callee(g, at, 2, OUTSIDE, "outside");
    if (has_next && !random_below(&g->source, 3))
        maybe_print_callee(g, at, 3, CHAIN - 1, NULL);
    else
        maybe_print_callee(g, at, 3, OUTSIDE, pick_external(g));
    if (attributes && !g->contexts)
        lines_print(g->out, "%*s%s\n", indent, "", attributes);
}

static const char *profile_text(bool contexts, bool preinlined)
{
    generator g = {lines_open(), {11}, contexts, preinlined, 0, 0};
    for (; g.copy < COPIES; g.copy++) {
        for (int link = 0; link < CHAIN; link++)
            print_instance(&g, (instance){own_name(g.copy, link), link, "", 0, 0});
        /* Samples under a caller in another module. */
        if (!contexts)
            lines_print(g.out, "elsewhere:9000:1\n");
        print_instance(&g, (instance){own_name(g.copy, 1), 1, "elsewhere:1 @ ", 1, 1});
    }
    return lines_take(g.out);
}

/* Nothing cold gets inlined: the padding makes each function too large for that, and no call shares
 * its block with a hot one. */
static const char *program_source(void)
{
    line_writer *out = lines_open();
    lines_print(out, "void outside(void), pad(void), (*pointer)(void);\nvolatile int flag;\n");
    for (size_t copy = 0; copy < COPIES; copy++) {
        for (int link = CHAIN - 1; link >= 0; link--)
            lines_print(out,
                        "void %s(void) { if (flag)\n%s(); if (flag)\noutside(); if (flag)\n"
                        "pointer();\npad(); pad(); pad(); }\n",
                        own_name(copy, link),
                        link + 1 < CHAIN ? own_name(copy, link + 1) : "outside");
    }
    return temp_text("module.c", lines_take(out));
}

/* "IMPORTER GUID" for each GUID that follows a function's entry count. */
static const char *recorded_imports(const char *ir)
{
    line_writer *out = lines_open();
    for (const char *at = ir; (at = strstr(at, "\ndefine "));) {
        at = strchr(at, '@') + 1;
        unsigned long node = strtoul(strstr(at, "!prof !") + strlen("!prof !"), NULL, 10);
        const char *start = format("\n!%lu = !{!\"function_entry_count\", i64 ", node);
        const char *rest = strpbrk(strstr(at, start) + strlen(start), ",}");
        for (; *rest == ','; rest = strpbrk(rest + 1, ",}"))
            lines_print(out, "%.*s %" PRIu64 "\n", (int)strcspn(at, "("), at,
                        (uint64_t)strtoll(rest + strlen(", i64 "), NULL, 10));
    }
    return lines_as_set(lines_take(out));
}

static const char *predicted_imports(json_object *reply)
{
    line_writer *out = lines_open();
    for (size_t i = 0; i < field_length(reply, "/imports"); i++) {
        json_object *import = field(reply, format("/imports/%zu", i));
        const char *name = field_text(import, "/function"), *guid = field_text(import, "/guid");
        expect_text(guid, format("%" PRIu64, ph_guid_of(name, strlen(name))));
        for (size_t j = 0; j < field_length(import, "/importers"); j++)
            lines_print(out, "%s %s\n", field_text(import, format("/importers/%zu", j)), guid);
    }
    return lines_as_set(lines_take(out));
}

static void expect_like_clang(bool contexts, bool preinlined)
{
    require_tool("clang-22");
    const char *functions = "";
    for (size_t i = 0; i < (size_t)COPIES * CHAIN; i++)
        functions = format("%s&function=%s", functions, own_name(i / CHAIN, (int)(i % CHAIN)));
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", profile_text(contexts, preinlined));
    const char *profile = temp_file("app.prof", daemon_fetch(daemon, "app/export"));
    json_object *reply =
        daemon_query(daemon, format("app/imports?hot_threshold=%d%s", HOT, functions));
    daemon_stop(daemon);

    const char *ir =
        run_ok(ARGS("clang-22", "-O1", "-gline-tables-only", "-flto=thin", "-S", "-emit-llvm", "-o",
                    "-", format("-fprofile-sample-use=%s", profile), "-mllvm",
                    format("-profile-summary-hot-count=%d", HOT), program_source()))
            .out;
    cr_expect_gt(field_length(reply, "/imports"), COPIES);
    expect_text(predicted_imports(reply), recorded_imports(ir));
}

Test(thinlto, imports_without_contexts)
{
    expect_like_clang(false, false);
}

Test(thinlto, imports_with_contexts)
{
    expect_like_clang(true, false);
}

Test(thinlto, imports_preinlined_without_contexts)
{
    expect_like_clang(false, true);
}

Test(thinlto, imports_preinlined_with_contexts)
{
    expect_like_clang(true, true);
}
