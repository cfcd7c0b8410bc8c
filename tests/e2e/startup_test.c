/* startup_test.c: profhub loads most libraries only for the commands that call them. */
#include "support/daemon.h"

#include <criterion/criterion.h>
#include <string.h>

static const char fragment[] = "main:10:1\n 1: 10\n";

/* The dynamic linker names each library on standard error as it loads it. */
static const char *libraries_of(const char *const *argv)
{
    return run(args_join(ARGS("env", "LD_DEBUG=files"), argv)).err;
}

static void expect_few_libraries(const char *const *argv)
{
    const char *loaded = run_ok(args_join(ARGS("env", "LD_DEBUG=files"), argv)).err;
    expect_contains(loaded, "file=libc.so");
    for (const char *const *name =
             ARGS("curl", "microhttpd", "archive", "dw", "elf", "Zydis", "z.", "zstd", "pcre2",
                  "protobuf", "gnutls", "ssl", "xml2", "sqlite3");
         *name; name++)
        cr_expect_null(strstr(loaded, format("file=lib%s", *name)),
                       "lib%s was loaded: does cli/loader/ lack one of its functions?", *name);
}

Test(startup, common_commands_load_few_libraries)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *file = temp_text("a.prof", fragment);
    expect_few_libraries(cli_args(daemon, ARGS("push", "app", file)));
    expect_few_libraries(cli_args(daemon, ARGS("head", "app", "main")));
    expect_few_libraries(cli_args(daemon, ARGS("hot", "app")));
    expect_few_libraries(cli_args(daemon, ARGS("export", "app", "-o", temp_path("out"))));
    expect_few_libraries(ARGS(program_path("profhub"), "merge", file, "-o", temp_path("out")));
    daemon_stop(daemon);
}

Test(startup, a_library_that_cannot_be_loaded_is_named_and_harms_no_other_command)
{
    test_daemon *daemon = daemon_start(NULL);
    const char *file = temp_text("a.prof", fragment);
    run_ok(ARGS("tar", "-C", temp_dir(), "-cf", temp_path("a.tar"), "a.prof"));
    const char *const *push = cli_args(daemon, ARGS("push", "app", temp_path("a.tar")));
    const char *start = strstr(libraries_of(push), "libarchive.so");
    cr_assert_not_null(start);
    const char *soname = blob_copy(start, strcspn(start, " ")).data;

    temp_text(soname, "");
    const char *const *broken = ARGS("env", format("LD_LIBRARY_PATH=%s", temp_dir()));
    run_result result = run(args_join(broken, push));
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, format("profhub: this command needs the library %s;", soname));
    run_ok(args_join(broken, cli_args(daemon, ARGS("push", "other", file))));
    daemon_stop(daemon);
}
