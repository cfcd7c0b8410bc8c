/* pprof files against Go's own tools. */
#include "support/bodies.h"
#include "support/daemon.h"
#include "support/lines.h"
#include "support/random_profile.h"
#include "support/sanitizers.h"

#include <profhub/analysis.h>

#include <criterion/criterion.h>
#include <stdlib.h>

static void require_go(void)
{
    require_tool("go");
    /* Only this file turns telemetry off. */
    run_ok(ARGS("mkdir", "-p", temp_path(".config/go/telemetry")));
    temp_text(".config/go/telemetry/mode", "off");
    setenv("GOTOOLCHAIN", "local", 1);
    setenv("GOFLAGS", "-mod=mod", 1);
    setenv("GOPROXY", "off", 1);
    setenv("CGO_ENABLED", "0", 1);
    setenv("GOCACHE", source_path("build-tools/go-cache"), 1);
}

/* "FLAT CUMULATIVE NAME" for each function, as a set. */
static const char *pprof_top(const char *path)
{
    line_reader lines = {.rest = run_ok(ARGS("go", "tool", "pprof", "-top", "-symbolize=none",
                                             "-sample_index=samples", "-nodefraction=0", path))
                                     .out};
    line_writer *rows = lines_open();
    while (line_next(&lines)) {
        char *row = format("%.*s", (int)lines.length, lines.line);
        char flat[32];
        char cumulative[32];
        int name = 0;
        if (sscanf(row, " %31[0-9] %*s %*s %31[0-9] %*s %n", flat, cumulative, &name) != 2 || !name)
            continue;
        static const char *const notes[] = {" (inline)", " (partial-inline)"};
        for (size_t i = 0; i < sizeof notes / sizeof *notes; i++) {
            char *note = strstr(row, notes[i]);
            if (note)
                *note = '\0';
        }
        lines_print(rows, "%s %s %s\n", flat, cumulative, row + name);
    }
    return lines_as_set(lines_take(rows));
}

static const char *export_as(const test_daemon *daemon, const char *name, const char *as)
{
    const char *path = temp_path(format("%s.%s", name, as));
    cli_ok(daemon, "export", name, "--format", as, "-o", path);
    return path;
}

SKIP_SUITE(go, under_sanitizers, "slow, and the time is spent in Go");

Test(go, the_compilers_profile_has_the_totals_that_pprof_shows)
{
    const char *original = corpus_path("pprof/go-compile-default.pgo");
    require_go();
    test_daemon *daemon = daemon_start(NULL);
    /* One of its samples has no stack, which pprof leaves out of the list. */
    expect_contains(
        field_json(daemon_push_blob(daemon, "compile", file_read(original)), "/warnings"),
        "1 samples have a frame without a symbol");
    const char *top = pprof_top(original);
    expect_text(lines_without(pprof_top(export_as(daemon, "compile", "pprof")), "1 1 <unknown>"),
                top);

    const ph_profile *profile = body_parse(file_read(export_as(daemon, "compile", "extbinary")));
    size_t functions = 0;
    size_t asked = 0;
    for (line_reader rows = {.rest = top}; line_next(&rows); functions++) {
        char *rest;
        uint64_t flat = strtoull(format("%.*s", (int)rows.length, rows.line), &rest, 10);
        const char *name = strchr(rest + 1, ' ') + 1;
        ph_head head;
        cr_assert_eq(ph_head_find(profile, name, &head, NULL), PH_OK, "%s", name);
        cr_expect_eq(head.all_contexts.total_samples, flat, "%s", name);
        ph_head_free(&head);
        if (flat > 100 || (flat > 3 && strchr(name, '['))) {
            json_object *answer = parse_json(cli_ok(daemon, "head", "compile", name, "--json").out);
            expect_count(field_count(answer, "/functions/0/all_contexts/total_samples"), flat);
            asked++;
        }
    }
    cr_expect(functions > 1000 && asked > 10, "%zu functions, %zu asked", functions, asked);

    const char *old = corpus_path("pprof/pprof-sample.cpu");
    expect_contains(cli(daemon, "push", "old", old).err, "has no start lines");
    daemon_stop(daemon);
}

/* `mix` is too large for the inliner unless its call is hot. */
static const char program[] =
    "package main\n"
    "func mix(x uint64) uint64 {\n"
    "  for i := uint64(0); i < 50; i++ {\n"
    "    x ^= x << 13; x ^= x >> 7; x ^= x << 17; x += x*i + 1; x ^= x >> 9; x += x*i + 3\n"
    "    x ^= x << 11; x ^= x >> 5; x ^= x << 19; x += x*i + 5; x ^= x >> 3; x += x*i + 7\n"
    "    x ^= x << 21; x ^= x >> 6; x ^= x << 23; x += x*i + 9; x ^= x >> 4; x += x*i + 2\n"
    "  }\n"
    "  return x\n"
    "}\n"
    "func main() {\n"
    "  x := mix(1)\n"
    "  for i := 0; i < 1000; i++ {\n"
    "    x = mix(x)\n"
    "  }\n"
    "  println(x != 0)\n"
    "}\n";

/* A profile recompiles all that the program imports. So it imports nothing, the runtime is not
 * optimised, and the profile is the same each time, which lets Go's cache serve the next run. */
Test(go, pgo_inlines_the_hot_call_alone)
{
    require_go();
    const char *source = temp_text("main.go", program);
    const char *binary = temp_path("program");
    run_result plain = run_ok(ARGS("go", "tool", "compile", "-p=main", "-m", "-o", binary, source));
    cr_expect_null(strstr(plain.out, "inlining call to mix"));

    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app",
                "[main.main:3 @ main.mix]:900:900\n 2: 500\n 3: 400\n"
                "[main.main:1 @ main.mix]:1:1\n 2: 1\n");
    const char *pgo = format("-pgo=%s", export_as(daemon, "app", "pprof"));

    run_result guided = run_ok(ARGS("go", "build", pgo, "-gcflags=all=-N -l -dwarf=false",
                                    "-gcflags=-m", "-o", binary, source));
    expect_contains(guided.err, "main.go:13:12: inlining call to mix");
    cr_expect_null(strstr(guided.err, "main.go:11:11: inlining call to mix"));
    expect_text(run_ok(ARGS(binary)).err, "true\n");
    run_result match = cli(daemon, "match", "app", binary);
    expect_count(match.status, 1);
    expect_contains(match.err, "is built by Go");
    daemon_stop(daemon);
}

Test(go, takes_an_export_of_any_kind)
{
    require_go();
    const char *source = temp_text("p.go", "package p\nfunc F() {}\n");
    for (int kind = 0; kind < RANDOM_KINDS; kind++) {
        random_source seed = {(uint64_t)kind};
        char *text = keep_with(random_profile(&seed, (random_kind)kind, RANDOM_AGREEING), free);
        const char *path =
            temp_file("any.pprof", body_write(body_parse(blob_of(text)), PH_FORMAT_PPROF, 0));
        cr_expect_str_not_empty(pprof_top(path));
        run_ok(ARGS("go", "build", format("-pgo=%s", path), source));
    }
}

/* The calls that Go's compiler sees: a caller, a callee, then the offset and the weight. */
static const char *edges(const char *path)
{
    return strchr(run_ok(ARGS("go", "tool", "preprofile", "-i", path)).out, '\n') + 1;
}

static const char *field_file(const char *name)
{
    require_go();
    return corpus_path(format("field/%s", name));
}

Test(go, files_of_different_periods_weigh_by_their_time)
{
    const char *slow = field_file("pprof-mixed-period/ebpf-19hz.pprof");
    const char *usual = field_file("pprof-mixed-period/runtime-100hz.pprof");
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "one", slow);
    cli_ok(daemon, "push", "one", usual);
    cli_ok(daemon, "push", "other", usual);
    cli_ok(daemon, "push", "other", slow);
    const char *path = export_as(daemon, "one", "pprof");
    expect_text(edges(path), "main.main\nmain.decode\n5 1000\nmain.main\nmain.encode\n4 1000\n");
    expect_same(file_read(export_as(daemon, "other", "pprof")), file_read(path));
    daemon_stop(daemon);
}

Test(go, the_flat_layout_keeps_the_edges)
{
    const char *const *files = ARGS(field_file("pprof-flat-loses-calls/cpu.pprof"),
                                    field_file("pprof-self-recursion/cpu.pprof"));
    const char *path = temp_path("flat.pprof");
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; files[i]; i++) {
        const char *name = format("p%zu", i), *wanted = edges(files[i]);
        cli_ok(daemon, "push", name, files[i]);
        cli_ok(daemon, "export", name, "--format=pprof", "--layout=flat", "--infer-callers", "-o",
               path);
        expect_text(edges(path), wanted);
        cli_ok(daemon, "export", name, "--format=pprof", "--layout=flat", "-o", path);
        expect_text(edges(path), wanted);
    }
    cli_ok(daemon, "export", "p0", "--format=pprof", "--layout=nested", "-o", path);
    expect_text(edges(path), "main.main\nmain.encode\n4 30\nmain.main\nmain.decode\n5 10\n");
    expect_contains(cli_ok(daemon, "export", "p0", "--format=text", "--layout=flat",
                           "--infer-callers", "-o", "-")
                        .out,
                    "main.main:40:0\n 4: 30 main.encode:30\n 5: 10 main.decode:10\n");
    daemon_stop(daemon);
}

Test(go, a_real_profile_keeps_every_edge_with_its_stacks_or_flat)
{
    require_go();
    const char *original = corpus_path("pprof/go-compile-default.pgo");
    const char *path = temp_path("flat.pprof"), *wanted = edges(original);
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "compile", original);
    cli_ok(daemon, "export", "compile", "--format=pprof", "--layout=flat", "-o", path);
    expect_text(edges(path), wanted);
    expect_text(edges(export_as(daemon, "compile", "pprof")), wanted);
    daemon_stop(daemon);
}

Test(go, a_function_that_calls_itself_keeps_that_edge)
{
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "fib", field_file("pprof-self-recursion/cpu.pprof"));
    expect_text(edges(export_as(daemon, "fib", "pprof")),
                "main.fib\nmain.fib\n4 500\nmain.main\nmain.encode\n4 20\n");

    cli_ok(daemon, "push", "flip", field_file("pprof-self-recursion/flip.pprof"));
    const char *pgo = format("-pgo=%s", export_as(daemon, "flip", "pprof"));
    daemon_stop(daemon);
    run_result built =
        run_ok(ARGS("go", "build", pgo, "-gcflags=all=-N -l -dwarf=false", "-gcflags=-m", "-o",
                    temp_path("program"), field_file("pprof-self-recursion/main.go")));
    expect_contains(built.err, "PGO devirtualizing interface call p.a.Size to (*Pair).Size");
    cr_expect_null(strstr(built.err, "Size to (*Leaf).Size"));
}

static const char *merged_by_pprof(const char *name, const char *first, const char *second)
{
    const char *path = temp_path(name);
    run_ok(ARGS("go", "tool", "pprof", "-proto", "-output", path, first, second));
    return path;
}

Test(go, pprof_merges_an_export_with_a_fresh_profile)
{
    const char *old = field_file("pprof-export-not-mergeable/old.pprof");
    const char *fresh = field_file("pprof-export-not-mergeable/fresh.pprof");
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "app", old);
    const char *ours = merged_by_pprof("ours", export_as(daemon, "app", "pprof"), fresh);
    const char *theirs = merged_by_pprof("theirs", old, fresh);
    daemon_stop(daemon);
    expect_text(edges(ours), edges(theirs));
    expect_text(run_ok(ARGS("go", "tool", "pprof", "-top", ours)).out,
                run_ok(ARGS("go", "tool", "pprof", "-top", theirs)).out);
}

Test(go, a_tab_in_a_frame_costs_no_samples)
{
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "app", field_file("pprof-tab-in-frame/cpu.pprof"));
    expect_text(edges(export_as(daemon, "app", "pprof")),
                "main.main\nmain.encode\n4 90\ndo_softirq\nnic_poll [e1000e]\n0 1\n");
    daemon_stop(daemon);
}
