/* The installed library: its symbols and its headers. */
#include "install/installed.h"
#include "support/lines.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *library_in(const char *prefix)
{
    return format("%s/" LIBRARY_DIR "/libprofhub.so", prefix);
}

static const char *const *headers_in(const char *prefix)
{
    return files_matching(format("%s/include/profhub/*.h", prefix));
}

/* The exported functions whose version matches the pattern, one on each line. */
static const char *exported(const char *prefix, const char *version)
{
    const char *script = "nm -D --defined-only --with-symbol-versions \"$0\" | "
                         "awk '$2 != \"A\" { print $3 }' | sed -n \"s/$1\\$//p\"";
    return lines_as_set(run_ok(ARGS("sh", "-c", script, library_in(prefix), version)).out);
}

Test(library, exports_what_its_headers_declare_and_no_more)
{
    const char *prefix = install_this_build();
    const char *script =
        "cat \"$@\" | grep -Pzo '(?m)^PH_API [^(]*?\\Kph_\\w+(?=\\()' | tr '\\0' '\\n'";
    const char *declared =
        run_ok(args_join(ARGS("sh", "-c", script, "sh"), headers_in(prefix))).out;
    expect_contains(declared, "ph_profile_new\n");
    expect_contains(declared, "ph_version\n");
    expect_text(exported(prefix, "\\(@.*\\)*"), lines_as_set(declared));
    expect_text(exported(prefix, "@@PROFHUB_[0-9]*"), lines_as_set(declared));
    expect_contains(run_ok(ARGS("readelf", "-d", library_in(prefix))).out, "[libprofhub.so.0]");
}

Test(library, the_first_release_keeps_its_symbol_version)
{
    expect_text(
        exported(install_this_build(), "@@PROFHUB_1"),
        lines_as_set("ph_call_list_free\nph_callees_find\nph_candidates_rank\nph_head_find\nph_"
                     "head_free\nph_hot_list_compute\nph_hot_list_free\nph_profile_add\nph_profile_"
                     "flags\nph_profile_free\nph_profile_left_out\nph_profile_merge\nph_profile_"
                     "new\nph_profile_write\nph_summary_compute\n"));
}

Test(library, each_header_compiles_alone_as_c_and_as_cpp)
{
    require_tool("clang-22");
    const char *prefix = install_this_build();
    const char *const *strict =
        ARGS("-fsyntax-only", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wpedantic",
             "-Werror", format("-I%s/include", prefix));
    for (const char *const *header = headers_in(prefix); *header; header++) {
        const char *user =
            temp_text("user", format("#include <profhub%s>\n", strrchr(*header, '/')));
        run_ok(args_join(ARGS("cc", "-std=c99", "-xc", user), strict));
        run_ok(
            args_join(ARGS("clang-22", "-std=c++11", "-Wold-style-cast", "-xc++", user), strict));
        expect_contains(file_read(*header).data,
                        strstr(*header, "/analysis.h") ? "<profhub/query.h>" : "extern \"C\" {");
    }
}
