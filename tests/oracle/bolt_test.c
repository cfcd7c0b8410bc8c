/* export --format bolt, against perf2bolt and llvm-bolt. */
#include "support/codec.h"
#include "support/perf_events.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define KEEP_RELOCATIONS "-Wl,--emit-relocs"

/* Rewrites the binary in place, with the export of the profile. Returns perf2bolt's output file. */
static const char *optimise(const test_daemon *daemon, const char *profile, const char *binary)
{
    require_tool("llvm-bolt-22");
    const char *exported = temp_path("branches"), *converted = temp_path("fdata");
    const char *rewritten = temp_path("rewritten");
    cli_ok(daemon, "export", profile, "--format", "bolt", "--binary", binary, "-o", exported);
    const char *said =
        run_ok(ARGS("perf2bolt-22", binary, "--pa", "-p", exported, "-o", converted)).out;
    expect_contains(said, "mismatching disassembled function contents: 0 (");
    expect_contains(said, "out of range traces involving unknown regions: 0 (");

    run_result bolt = run_ok(ARGS("llvm-bolt-22", binary, "--data", converted, "-o", rewritten,
                                  "--reorder-blocks=ext-tsp", "--reorder-functions=cdsort",
                                  "--split-functions", "--split-all-cold"));
    said = format("%s%s", bolt.out, bolt.err);
    expect_contains(said, "have non-empty execution profile");
    cr_expect_null(strstr(said, "BOLT-INFO: 0 out of"), "%s", said);
    cr_expect_null(strstr(said, "stale"), "%s", said);
    run_ok(ARGS("mv", rewritten, binary));
    return file_read(converted).data;
}

/* A line of perf2bolt's ends with a branch's target, its offset, the mispredictions and the count.
 */
static uint64_t entries_into(const char *fdata, const char *function)
{
    const char *target = format(" 1 %s 0 0 ", function);
    uint64_t sum = 0;
    for (const char *at = fdata; (at = strstr(at, target)); at++)
        sum += strtoull(at + strlen(target), NULL, 10);
    return sum;
}

/* `binary` is the program, or its library. */
static void expect_exact_counts_by_both_routes(const char *program, const char *binary)
{
    const char *output = run_ok(ARGS(program, FEW_ROUNDS)).out;
    const char *recording = temp_text("script", codec_record(program));
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "collect", "direct", "--binary", binary, "--perf-data", recording);
    cli_ok(daemon, "collect", "waiting", "--binary", stripped_copy(binary), "--addresses",
           "--perf-data", recording);
    expect_same(daemon_fetch(daemon, "direct/export?format=bolt"),
                daemon_fetch(daemon, "waiting/export?format=bolt"));

    /* The calls that the program makes in FEW_ROUNDS. */
    const char *fdata = optimise(daemon, "waiting", binary);
    expect_count(entries_into(fdata, "encode"), 264);
    expect_count(entries_into(fdata, "escape/1"), 19);
    expect_text(run_ok(ARGS(program, FEW_ROUNDS)).out, output);
    daemon_stop(daemon);
}

Test(bolt, a_program_at_fixed_addresses)
{
    const char *program = codec_build("codec", ARGS(KEEP_RELOCATIONS, "-fno-pie", "-no-pie"));
    expect_exact_counts_by_both_routes(program, program);
}

Test(bolt, a_pie_with_an_image_base)
{
    const char *program = codec_build("codec", ARGS(KEEP_RELOCATIONS, "-fPIE", "-pie",
                                                    "-fuse-ld=lld", "-Wl,--image-base=0x700000"));
    expect_exact_counts_by_both_routes(program, program);
}

Test(bolt, a_shared_library)
{
    const char *library = codec_build("libcodec.so", ARGS(KEEP_RELOCATIONS, "-DONLY_LIBRARY",
                                                          "-fPIC", "-shared", "-fuse-ld=lld"));
    expect_exact_counts_by_both_routes(codec_build("codec", ARGS("-DONLY_PROGRAM", library)),
                                       library);
}

Test(bolt, branches_of_the_tracer)
{
    require_tracer();
    require_sampling();
    const char *program = codec_build("codec", ARGS(KEEP_RELOCATIONS, "-fPIE", "-pie"));
    const char *output = run_ok(ARGS(program, FEW_ROUNDS)).out;
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "collect", "app", "--method", "software", "--", stripped_copy(program),
           MANY_ROUNDS);
    cr_expect_gt(entries_into(optimise(daemon, "app", program), "encode"), 0);
    expect_text(run_ok(ARGS(program, FEW_ROUNDS)).out, output);
    daemon_stop(daemon);
}
