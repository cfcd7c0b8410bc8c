/* What clang makes of code that a thin profile has missed. */
#include "support/daemon.h"

#include <criterion/criterion.h>
#include <string.h>

static const char program[] = "static int weigh(const int *v, int n)\n"
                              "{\n"
                              "    int sum = 0;\n"
                              "    for (int i = 0; i < n; i++)\n"
                              "        sum += v[i] * v[i] ^ v[i] >> 3;\n"
                              "    return sum;\n"
                              "}\n"
                              "int (*keep)(const int *, int) = weigh;\n"
                              "void seen(void);\n"
                              "int run(const int *v, int n, int mode)\n"
                              "{\n"
                              "    int result = 0;\n"
                              "    if (mode) {\n"
                              "        seen();\n"
                              "    } else {\n"
                              "        result = weigh(v, n);\n"
                              "    }\n"
                              "    return result;\n"
                              "}\n";

static const char missed_line[] = "run:2000:0\n 3: 500\n 4: 500\n 6: 0\n 8: 500\n";
static const char missed_inlinee[] =
    "run:2000:0\n 3: 500\n 4: 500\n 8: 500\n 6: weigh:0\n  3: 0\n  4: 0\n";

static const char *remarks_with(const test_daemon *daemon, const char *name,
                                const char *const *options)
{
    const char *profile = temp_path("app.afdo");
    run_ok(cli_args(daemon, args_join(ARGS("export", name, "-o", profile), options)));
    return run_ok(ARGS("clang-22", "-O2", "-g", "-c", "-o", temp_path("app.o"), "-Rpass=inline",
                       format("-fprofile-sample-use=%s", profile), temp_text("app.c", program)))
        .err;
}

/* The inliner's threshold is 45 at a cold call, 225 at a plain one, and 3000 at a hot one. */
Test(thin, clang_takes_a_missed_call_for_neither_cold_nor_hot)
{
    require_tool("clang-22");
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "line?method=timer&observations=627", missed_line);
    daemon_push(daemon, "inlinee?method=software&observations=627&weight=9", missed_inlinee);
    for (const char *const *name = ARGS("line", "inlinee"); *name; name++) {
        expect_contains(remarks_with(daemon, *name, ARGS("--raw-counts")), "threshold=45)");
        expect_contains(remarks_with(daemon, *name, NULL), "threshold=225)");
        expect_contains(remarks_with(daemon, *name, ARGS("--format", "text")), "threshold=225)");
    }
    daemon_stop(daemon);
}

Test(thin, only_a_thin_selection_of_known_methods_is_changed)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "unknown", missed_inlinee);
    expect_text(daemon_text(daemon, "unknown"), missed_inlinee);

    daemon_push(daemon, "app?method=timer&observations=4999", missed_inlinee);
    run_result thin = cli_ok(daemon, "export", "app", "--format", "text", "-o", "-");
    expect_text(thin.out, "run:64000:0\n 3: 16000\n 4: 16000\n 6: 16\n 8: 16000\n"
                          " 32768: 1\n 32769: 1\n 32770: 1\n");
    expect_contains(thin.err, "the profile is thin, with 4999 timer samples");
    expect_text(daemon_text(daemon, "app?raw_counts=1"), missed_inlinee);
    expect_same(daemon_fetch(daemon, "app/export?format=gcov"),
                daemon_fetch(daemon, "unknown/export?format=gcov"));

    daemon_push(daemon, "app?method=timer&observations=1", missed_inlinee);
    daemon_push(daemon, "unknown", missed_inlinee);
    expect_same(daemon_fetch(daemon, "app/export"), daemon_fetch(daemon, "unknown/export"));
    daemon_stop(daemon);
}
