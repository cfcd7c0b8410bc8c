#include "install/installed.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *install_this_build(void)
{
    const char *prefix = temp_path("a prefix");
    run_ok(ARGS("cmake", "--install", BUILD_DIR, "--prefix", prefix));
    return prefix;
}

static const char *example(const char *prefix, const char *name)
{
    return format("%s/share/doc/profhub/examples/%s", prefix, name);
}

void expect_main_job_to_run(const char *prefix)
{
    require_tool("clang-22");
    cr_assert_eq(chdir(temp_dir()), 0);
    setenv("PROFHUB_PROGRAMS", format("%s/bin", prefix), 1);
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "wordfreq", example(prefix, "fragments"));
    json_object *ranking = parse_json(cli_ok(daemon, "inline", "wordfreq", "--json").out);
    expect_field(ranking, "/candidates/0/callee", "'stem'");
    cli_ok(daemon, "export", "wordfreq", "-o", "wordfreq.afdo");
    /* The daemon checks a binary with the profhub-convert beside it. */
    run_ok(
        ARGS("clang-22", "-g", "-Wl,--build-id", example(prefix, "wordfreq.c"), "-o", "wordfreq"));
    cli_ok(daemon, "push-binary", "wordfreq", "wordfreq");
    daemon_stop(daemon);

    run_result compiled =
        run_ok(ARGS("clang-22", "-O2", "-g", "-c", "-Rpass=inline",
                    "-fprofile-sample-use=wordfreq.afdo", example(prefix, "wordfreq.c")));
    expect_contains(compiled.err, "'stem' inlined into 'main'");
}

static void expect_ranking_from(const char *program, const char *prefix)
{
    const char *const *command = ARGS_KEPT(program, temp_path("merged.afdo"));
    for (const char *const *file = files_matching(example(prefix, "fragments/*")); *file; file++)
        command = args_join(command, ARGS("1", *file));
    expect_contains(run_ok(command).out, "9677 stem into main\n");
}

const char *build_library_example(const char *prefix)
{
    const char *script = "cc -std=c11 -Wall -Werror \"$1\" $(pkg-config --cflags --libs profhub) "
                         "-Wl,-rpath,\"$(pkg-config --variable=libdir profhub)\" -o \"$2\"";
    const char *program = temp_path("weighted_merge");
    setenv("PKG_CONFIG_LIBDIR", format("%s/" LIBRARY_DIR "/pkgconfig", prefix), 1);
    run_ok(ARGS("sh", "-c", script, "sh", example(prefix, "library/weighted_merge.c"), program));
    return program;
}

void expect_library_to_link(const char *prefix)
{
    expect_ranking_from(build_library_example(prefix), prefix);

    run_ok(ARGS("cmake", "-S", example(prefix, "library"), "-B", temp_path("found"), "-G", "Ninja",
                format("-DCMAKE_PREFIX_PATH=%s", prefix)));
    run_ok(ARGS("cmake", "--build", temp_path("found")));
    expect_ranking_from(temp_path("found/weighted_merge"), prefix);
}
