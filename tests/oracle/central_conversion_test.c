/* Addresses from a stripped binary, converted by the daemon, against llvm-profgen and clang. */
#include "support/codec.h"
#include "support/comparison.h"
#include "support/lines.h"
#include "support/perf_events.h"
#include "support/sampled.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { PIECES = 10 };

typedef struct {
    const char *binary;
    const char *stripped;
    const char *recording;
    const char *reference; /* llvm-profgen's profile, as llvm-profdata's text */
} subject;

static subject record_and_convert(const char *const *flags)
{
    const char *binary = codec_build("codec", flags), *recording = codec_record(binary);
    const char *profile = temp_path("direct.prof");
    run_ok(ARGS("llvm-profgen-22", "--binary", binary, "--perfscript",
                temp_text("whole", recording), "--output", profile));
    return (subject){binary, stripped_copy(binary), recording, llvm_merged_text(ARGS(profile))};
}

static void collect(const test_daemon *daemon, const char *profile, const subject *s,
                    const char *recording)
{
    cli_ok(daemon, "collect", profile, "--addresses", "--binary", s->stripped, "--perf-data",
           temp_text("script", recording));
}

static void expect_reference(const test_daemon *daemon, const char *profile, const subject *s)
{
    const char *exported = temp_path("exported.prof");
    cli_ok(daemon, "export", profile, "--raw-counts", "-o", exported);
    expect_contains(s->reference, "escape");
    expect_contains(s->reference, "next_random");
    expect_text(llvm_merged_text(ARGS(exported)), s->reference);
}

static void expect_like_profgen(const char *const *flags, bool splits_debug_info)
{
    subject s = record_and_convert(flags);
    test_daemon *daemon = daemon_start(NULL);
    collect(daemon, "app", &s, s.recording);
    if (splits_debug_info)
        cli_ok(daemon, "push-binary", "app", s.binary, "--debug-file", split_debug_file(s.binary));
    else
        cli_ok(daemon, "push-binary", "app", s.binary);
    expect_reference(daemon, "app", &s);
    daemon_stop(daemon);
}

Test(central_conversion, lines_at_fixed_addresses_with_compressed_debug_info)
{
    expect_like_profgen(ARGS("-fno-pie", "-no-pie", "-gz=zlib"), false);
}

Test(central_conversion, lines_of_a_pie_with_split_debug_info)
{
    expect_like_profgen(ARGS("-fPIE", "-pie", "-fuse-ld=lld"), true);
}

Test(central_conversion, probes_at_fixed_addresses_with_split_debug_info)
{
    expect_like_profgen(ARGS("-fpseudo-probe-for-profiling", "-fno-pie", "-no-pie", "-fuse-ld=lld"),
                        true);
}

Test(central_conversion, probes_of_a_pie_with_compressed_debug_info)
{
    expect_like_profgen(ARGS("-fpseudo-probe-for-profiling", "-fPIE", "-pie", "-gz=zlib"), false);
}

Test(central_conversion, a_dwarf_package_serves_both_routes)
{
    require_tool("llvm-dwp-22");
    subject s =
        record_and_convert(ARGS("-g", "-gsplit-dwarf", "-fPIE", "-pie",
                                temp_text("first.c", "int first(int x) { return x + 1; }\n")));
    test_daemon *daemon = daemon_start(NULL);
    collect(daemon, "app", &s, s.recording);
    const char *package = format("%s.dwp", s.binary), *moved = temp_path("moved.dwp");
    expect_failure(run(cli_args(daemon, ARGS("push-binary", "app", s.binary))),
                   format("llvm-dwp -e %s -o %s", s.binary, package));
    run_ok(ARGS("llvm-dwp-22", "-e", s.binary, "-o", package));
    run_ok(ARGS("find", temp_dir(), "-name", "*.dwo", "-delete"));
    cli_ok(daemon, "push-binary", "app", s.binary);
    expect_reference(daemon, "app", &s);

    const char *script = temp_text("script", s.recording);
    cli_ok(daemon, "collect", "direct", "--binary", s.binary, "--perf-data", script);
    expect_reference(daemon, "direct", &s);

    run_ok(ARGS("mv", package, moved));
    collect(daemon, "three", &s, s.recording);
    cli_ok(daemon, "push-binary", "three", s.binary, "--debug-file", split_debug_file(s.binary),
           "--debug-file", moved);
    expect_reference(daemon, "three", &s);
    daemon_stop(daemon);
}

/* Each piece has all the mappings, and some of the samples. */
static void cut_and_shuffle(const char *recording, unsigned seed, const char *pieces[PIECES])
{
    line_writer *texts[PIECES];
    for (size_t i = 0; i < PIECES; i++)
        texts[i] = lines_open();
    size_t samples = 0;
    for (line_reader lines = {.rest = recording}; line_next(&lines);) {
        bool is_mapping = *lines.line == 'P';
        for (size_t i = 0; i < PIECES; i++) {
            if (is_mapping || i == samples % PIECES)
                lines_print(texts[i], "%.*s\n", (int)lines.length, lines.line);
        }
        samples += !is_mapping;
    }
    for (size_t i = 0; i < PIECES; i++) {
        size_t other = (size_t)rand_r(&seed) % (i + 1);
        pieces[i] = pieces[other];
        pieces[other] = lines_take(texts[i]);
    }
}

Test(central_conversion, ten_fragments_in_any_order_give_the_bytes_of_one)
{
    subject s = record_and_convert(ARGS("-fPIE", "-pie"));
    test_daemon *daemon = daemon_start(NULL);
    collect(daemon, "whole", &s, s.recording);
    cli_ok(daemon, "push-binary", "whole", s.binary);
    expect_reference(daemon, "whole", &s);

    for (unsigned binary_at = 0; binary_at <= PIECES; binary_at += PIECES / 2) {
        const char *profile = format("cut%u", binary_at), *pieces[PIECES] = {0};
        cut_and_shuffle(s.recording, binary_at + 1, pieces);
        for (unsigned i = 0; i <= PIECES; i++) {
            if (i == binary_at)
                cli_ok(daemon, "push-binary", profile, s.binary);
            /* A conversion of the first half must leave no trace. */
            if (i == binary_at && i)
                daemon_text(daemon, profile);
            if (i < PIECES)
                collect(daemon, profile, &s, pieces[i]);
        }
        expect_same(daemon_fetch(daemon, format("%s/export", profile)),
                    daemon_fetch(daemon, "whole/export"));
        expect_same(daemon_fetch(daemon, format("%s/export?format=bolt", profile)),
                    daemon_fetch(daemon, "whole/export?format=bolt"));
    }
    daemon_stop(daemon);
}

static const char *optimised_ir(const char *half, const char *profile)
{
    return run_ok(codec_compiler(ARGS(half, format("-fprofile-sample-use=%s", profile), "-S",
                                      "-emit-llvm", "-o", "-")))
        .out;
}

static uint64_t entry_count(const char *ir, const char *function)
{
    const char *definition = strstr(ir, format(" @%s(i32 noundef ", function));
    while (definition && strchr(definition, '\n')[-1] != '{')
        definition = strstr(definition + 1, format(" @%s(i32 noundef ", function));
    const char *label = definition ? strstr(definition, "!prof !") : NULL;
    cr_assert(label && label < strchr(definition, '\n'), "%s has no count in %s", function, ir);
    const char *start = format("\n!%lu = !{!\"function_entry_count\", i64 ",
                               strtoul(label + strlen("!prof !"), NULL, 10));
    const char *count = strstr(ir, start);
    cr_assert(count && count[strlen(start)] != '-', "%s has no count in %s", function, ir);
    return strtoull(count + strlen(start), NULL, 10);
}

Test(central_conversion, clang_applies_what_a_host_without_tools_has_sampled)
{
    require_tracer();
    require_sampling();
    const char *library = codec_build(
        "libcodec.so", ARGS("-DONLY_LIBRARY", "-fPIC", "-shared", "-Wl,-soname,libcodec.so"));
    const char *program = codec_build(
        "codec", ARGS("-DONLY_PROGRAM", "-fPIE", "-pie", library, "-Wl,-rpath,$ORIGIN"));
    const char *on_host = stripped_copy(program), *library_on_host = stripped_copy(library);
    test_daemon *daemon = daemon_start(NULL);
    run_ok(args_join(
        ARGS("env", format("PATH=%s", temp_path("host"))),
        cli_args(daemon, ARGS("collect", "app", "--method", "software", "--binary", on_host,
                              "--binary", library_on_host, "--", on_host, MANY_ROUNDS))));
    cli_ok(daemon, "push-binary", "app", program, library);
    const char *profile = temp_path("app.prof");
    cli_ok(daemon, "export", "app", "--raw-counts", "-o", profile);
    daemon_stop(daemon);

    /* One call of encode() in thirteen goes on to escape(). */
    const char *ir = optimised_ir("-DONLY_LIBRARY", profile);
    cr_expect_gt(entry_count(ir, "escape"), 1);
    cr_expect_gt(entry_count(ir, "encode"), 4 * entry_count(ir, "escape"));

    /* The indirect call is promoted: a comparison with its usual target comes first. */
    ir = optimised_ir("-DONLY_PROGRAM", profile);
    expect_contains(ir, "!\"branch_weights\"");
    expect_contains(ir, ", @twice, !dbg");
}
