/* The programs call nothing that the oldest supported glibc lacks, whichever glibc built them. */
#include "install/installed.h"
#include "support/lines.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *symbols_of_glibc(void)
{
    const char *symbols = "";
    for (const char *const *name = ARGS("libc.so.6", "libm.so.6"); *name; name++) {
        const char *path = run_ok(ARGS("cc", format("-print-file-name=%s", *name))).out;
        path = blob_copy(path, strcspn(path, "\n")).data;
        symbols = format("%s\n%s", symbols, run_ok(ARGS("nm", "-D", "-j", path)).out);
    }
    return symbols;
}

/* A function that glibc has changed or moved is listed with each of its versions. */
static bool was_in_glibc(const char *symbols, const char *function, const char *release)
{
    const char *start = format("\n%s@", function);
    for (const char *at = symbols; (at = strstr(at, start)); at++) {
        const char *version = strstr(at, "GLIBC_") + strlen("GLIBC_");
        if (strverscmp(blob_copy(version, strcspn(version, "\n")).data, release) <= 0)
            return true;
    }
    return false;
}

static const char *functions_newer_than(const char *release, const char *file)
{
    const char *symbols = symbols_of_glibc();
    line_writer *newer = lines_open();
    for (line_reader used = {.rest = run_ok(ARGS("nm", "-D", "-u", "-j", file)).out};
         line_next(&used);) {
        char *name = format("%.*s", (int)used.length, used.line);
        char *version = strstr(name, "@GLIBC_");
        /* Names such as __isoc23_strtol come from glibc's own headers. */
        if (!version || *name == '_')
            continue;
        *version = '\0';
        if (!was_in_glibc(symbols, name, release))
            lines_print(newer, "%s\n", name);
    }
    return lines_take(newer);
}

Test(portability, nothing_needs_a_newer_glibc_than_the_build_states)
{
    const char *prefix = install_this_build();
    const char *const *files = args_join(files_matching(format("%s/bin/*", prefix)),
                                         ARGS(format("%s/" LIBRARY_DIR "/libprofhub.so", prefix)));
    for (; *files; files++) {
        const char *newer = functions_newer_than(OLDEST_GLIBC, *files);
        cr_expect_str_empty(newer, "glibc " OLDEST_GLIBC " lacks what %s calls:\n%s", *files,
                            newer);
    }
}

Test(portability, a_newer_function_is_noticed)
{
    expect_contains(functions_newer_than("2.24", program_path("profhub")), "getrandom\n");
    cr_expect_null(strstr(functions_newer_than("2.25", program_path("profhub")), "getrandom\n"));
}
