/* Replay files in the hands of clang, and ordering files in those of lld. */
#include "support/bodies.h"
#include "support/daemon.h"

#include <criterion/criterion.h>
#include <string.h>

/* Both callees are too large for either inliner to take of its own accord. The second call on a
 * line has discriminator 1, and the last call is two lines above its function. */
static const char program[] = "void sink(int);\n"
                              "#define TEN(x) x x x x x x x x x x\n"
                              "#define BULK(n) TEN(TEN(sink(n); sink(-n);))\n"
                              "void inner(int n) { BULK(n) }\n"
                              "void outer(int n) {\n"
                              "    BULK(n)\n"
                              "    inner(n);\n"
                              "}\n"
                              "void top(int n) {\n"
                              "    sink(n); outer(n);\n"
                              "    outer(n + 1);\n"
                              "#line 7\n"
                              "    inner(n + 2);\n"
                              "}\n";

static const char nested[] = "top:4000:900\n"
                             " 1: 900 sink:9\n"
                             " 2: 1 outer:1\n"
                             " 65534: 900 inner:900\n"
                             " 1.1: outer:2000\n"
                             "  1: 900\n"
                             "  2: inner:900\n"
                             "   0: 900\n";

static const char contexts[] = "[start:1 @ top]:1800:1\n"
                               " 1.1: 900 outer:900\n"
                               " 65534: 900 inner:900\n"
                               "[start:1 @ top:65534 @ inner]:900:900\n"
                               " 0: 900\n"
                               "[start:1 @ top:1.1 @ outer]:1800:900\n"
                               " 1: 900\n"
                               " 2: 900 inner:900\n"
                               "[start:1 @ top:1.1 @ outer:2 @ inner]:900:900\n"
                               " 0: 900\n";

static const char *remarks(const char *const *first, const char *const *second)
{
    return run_ok(args_join(ARGS("clang-22", "-O2", "-g", "-fdebug-info-for-profiling", "-S",
                                 "-emit-llvm", "-Rpass=inline", "-fno-caret-diagnostics",
                                 "-fno-crash-diagnostics", "-o", temp_path("program.ll"),
                                 temp_text("program.c", program)),
                            first ? args_join(first, second) : second))
        .err;
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Runs a command that writes `file` from the fragment, and returns what it tells the user. */
static const char *write_file(blob fragment, const char *file, const char *const *command)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push_blob(daemon, "app", fragment);
    const char *advice = run_ok(cli_args(daemon, args_join(command, ARGS("app", "-o", file)))).out;
    daemon_stop(daemon);
    return advice;
}

static void expect_replayed(blob fragment, const char *inliner, const char *const *options)
{
    require_tool("clang-22");
    const char *file = temp_path("replay.txt");
    const char *advice = write_file(fragment, file, ARGS("replay", "--hot-threshold", "100"));
    const char *flag = format("-%s-inline-replay", inliner);
    const char *format_flag = format("%s-format=LineDiscriminator", flag);
    expect_contains(advice, format("-mllvm %s=FILE -mllvm %s", flag, format_flag));

    expect_count(occurrences(remarks(options, NULL), "inlined into"), 0);
    const char *guided =
        remarks(options, ARGS("-mllvm", format("%s=%s", flag, file), "-mllvm", format_flag));
    expect_count(occurrences(guided, "inlined into 'top'"), 3);
    expect_count(occurrences(guided, "inlined into"), 3);
    expect_contains(guided, "previously inlined at callsite top:1:14.1;");
    expect_contains(guided, "previously inlined at callsite outer:2:5 @ top:1:14.1;");
    expect_contains(guided, "previously inlined at callsite top:4294967294:5;");
}

static const char *const *with_profile(const char *text)
{
    return args_join(ARGS(format("-fprofile-sample-use=%s", temp_text("app.prof", text))), NULL);
}

Test(replay, the_cgscc_inliner_follows_nested_inlinees)
{
    expect_replayed(blob_of(nested), "cgscc", NULL);
}

Test(replay, the_cgscc_inliner_follows_contexts)
{
    expect_replayed(blob_of(contexts), "cgscc", NULL);
}

Test(replay, the_sample_loader_follows_nested_inlinees)
{
    expect_replayed(blob_of(nested), "sample-profile", with_profile(nested));
}

Test(replay, the_sample_loader_follows_contexts)
{
    expect_replayed(blob_of(contexts), "sample-profile", with_profile(contexts));
}

Test(replay, clang_follows_a_profile_with_fs_discriminators)
{
    const char *text = "top:4000:900\n"
                       " 65534.512: 900 inner:900\n"
                       " 1.257: outer:2000\n"
                       "  2.16384: 900 inner:900\n";
    expect_replayed(body_extbinary(text, PH_FS_DISCRIMINATORS, 0), "cgscc",
                    ARGS("-mllvm", "-enable-fs-discriminator"));
}

static const char five_functions[] = "volatile int state;\n"
                                     "void a(void) { state = 1; }\n"
                                     "void b(void) { state = 2; }\n"
                                     "void c(void) { state = 3; }\n"
                                     "void d(void) { state = 4; }\n"
                                     "void e(void) { state = 5; }\n";

/* b is only an inlinee, so its call belongs to e. */
static const char five_profiles[] = "e:900:1\n"
                                    " 1: b:900\n"
                                    "  1: 900 a:900\n"
                                    "c:5000:1\n"
                                    " 1: 5000\n"
                                    "a:800:900\n"
                                    " 1: 800\n";

/* The functions by address, a letter each. */
static const char *layout(const char *option)
{
    const char *object = temp_path("five.o"), *linked = temp_path("five");
    if (!file_exists(object))
        run_ok(ARGS("clang-22", "-O1", "-ffunction-sections", "-c", "-o", object,
                    temp_text("five.c", five_functions)));
    run_ok(ARGS("ld.lld-22", "--fatal-warnings", "--entry=a", "-o", linked, object, option));
    const char *symbols = run_ok(ARGS("llvm-nm-22", "-n", linked)).out;
    char *letters = keep_new(strlen(symbols) + 1);
    for (size_t count = 0; (symbols = strstr(symbols, " T ")); symbols++)
        letters[count++] = symbols[strlen(" T ")];
    return letters;
}

static const char *layout_by(const char *order_format, const char *flag)
{
    require_tool("clang-22");
    require_tool("ld.lld-22");
    require_tool("llvm-nm-22");
    const char *file = temp_path("order.txt");
    expect_contains(
        write_file(blob_of(five_profiles), file, ARGS("order", "--format", order_format)), flag);
    expect_text(layout(NULL), "abcde");
    return layout(format("%s=%s", flag, file));
}

Test(link_order, lld_puts_the_hottest_symbols_first)
{
    expect_text(layout_by("symbols", "--symbol-ordering-file"), "ceabd");
}

Test(link_order, lld_puts_a_callee_after_the_symbol_that_calls_it)
{
    expect_text(layout_by("call-graph", "--call-graph-ordering-file"), "eabcd");
}
