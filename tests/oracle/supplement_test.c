/* The llvm22 rule and the instrumentation text format, against llvm-profdata 22. */
#include "predict/supplement.h"
#include "support/bodies.h"
#include "support/comparison.h"
#include "support/lines.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

#define PROFDATA "llvm-profdata-22"

/* `options` may be NULL. */
static blob llvm_text(const char *instr, const char *const *options)
{
    const char *out = temp_path("theirs");
    run_ok(args_join(ARGS(PROFDATA, "merge", "--text", instr, "-o", out), options));
    return file_read(out);
}

static blob llvm_supplemented(const char *samples, const char *instr, const char *const *options)
{
    return llvm_text(
        instr, args_join(ARGS(format("--supplement-instr-with-sample=%s", samples)), options));
}

/* Returns how many functions changed. */
static uint64_t expect_like_llvm(const test_daemon *daemon, const char *profile,
                                 const char *samples, const char *instr, const char *const *options)
{
    const char *out = temp_path("ours");
    const char *const *args = ARGS("supplement", profile, instr, "-o", out, "--json");
    json_object *reply = parse_json(run_ok(cli_args(daemon, args_join(args, options))).out);
    expect_same(file_read(out), llvm_supplemented(samples, instr, options));
    return field_count(reply, "/changed_functions");
}

Test(supplement, corpus_equals_llvm)
{
    require_tool(PROFDATA);
    const char *const *instrs = files_matching(corpus_path("lua/instr/*.proftext"));
    const char *const *other_thresholds =
        ARGS("--suppl-min-size-threshold=3", "--zero-counter-threshold=0.5",
             "--instr-prof-cold-threshold=2000");
    const char *const *folders =
        ARGS("line", "probe", "cs-line", "cs-probe", "default-line", "default-probe");
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; folders[i]; i++) {
        const char *const *files =
            files_matching(corpus_path(format("lua/%s/s[ot]r*.[te]xt*", folders[i])));
        run_ok(cli_args(daemon, args_join(ARGS("push", folders[i]), files)));
        const char *samples = llvm_merged_file(22, args_join(ARGS("--extbinary"), files));
        uint64_t changed = 0;
        for (size_t j = 0; instrs[j]; j++)
            changed += expect_like_llvm(daemon, folders[i], samples, instrs[j],
                                        (i + j) % 2 ? other_thresholds : NULL);
        cr_expect_geq(changed, 50, "%s changed only %" PRIu64, folders[i], changed);
    }
    daemon_stop(daemon);
}

Test(supplement, an_indexed_profile_comes_back_indexed)
{
    require_tool(PROFDATA);
    const char *samples = corpus_path("lua/line/strings.txt");
    const char *instr = temp_file("@odd, name", file_read(corpus_path("lua/instr/math.profdata")));
    test_daemon *daemon = daemon_start(NULL);
    cli_ok(daemon, "push", "lua", samples);
    blob before = llvm_text(instr, NULL);
    blob wanted = llvm_supplemented(samples, instr, NULL);
    cr_assert_str_neq(before.data, wanted.data);

    cli_ok(daemon, "supplement", "lua", instr, "-o", instr, "--llvm-profdata", PROFDATA);
    cr_expect_eq(memcmp(file_read(instr).data, "\xfflprofi\x81", 8), 0);
    expect_same(llvm_text(instr, NULL), wanted);
    daemon_stop(daemon);
}

static void print_random_values(line_writer *out, random_source *source)
{
    lines_print(out, "2\n1\n1\n3\n");
    for (int size = 0; size < 3; size++)
        lines_print(out, "%d:%" PRIu64 "\n", 8 - size, random_below(source, 4));
    lines_print(out, "0\n2\n0\n2\nbusy:%" PRIu64 "\n** External Symbol **:2\n",
                random_below(source, 4));
}

static void print_random_record(line_writer *out, random_source *source, const char *name,
                                unsigned hash)
{
    uint64_t counters = 1 + random_below(source, 12);
    uint64_t zeros_in_ten = random_below(source, 11);
    uint64_t bound = random_below(source, 4) ? 20 : 5000;
    uint64_t copies = random_below(source, 5) ? 1 : 2;
    /* llvm-profdata hands the bitmap of a repeated record on to the next function. */
    bool has_bitmap = copies == 1 && random_below(source, 3) == 0;
    bool has_values = random_below(source, 2);
    for (; copies; copies--) {
        lines_print(out, "%s\n0x%x\n%" PRIu64 "\n", name, hash, counters);
        for (uint64_t i = 0; i < counters; i++)
            lines_print(out, "%" PRIu64 "\n",
                        random_below(source, 10) < zeros_in_ten ? 0 : random_below(source, bound));
        if (has_bitmap)
            lines_print(out, "$2\n0x%" PRIx64 "\n7\n", random_below(source, 256));
        if (has_values)
            print_random_values(out, source);
    }
}

/* The functions of random_profile() are in it as globals, statics, both, twice or not at all. */
static const char *random_instr(random_source *source)
{
    const char *const *names =
        ARGS("main", "a", "ab", "_Z5parsePKc", "Zeta", "emit.llvm.42", "ns::get<char *>");
    static const char *const files[] = {"", "x.c;", "dir/y.CPP;", "z.cc;", "w.rs;"};
    line_writer *out = lines_open();
    lines_print(out, ":ir\nmarked\n1\n2\n%" PRIu64 "\n900000\n", PH_INSTR_WARM);
    lines_print(out, "busy\n1\n3\n%" PRIu64 "\n4000\n50\n", random_below(source, 1000000));
    for (size_t i = 0; names[i]; i++) {
        for (size_t j = 0; j < PH_LENGTH(files); j++) {
            if (random_below(source, j ? 4 : 2))
                continue;
            const char *suffix = j && !random_below(source, 4) ? ".__uniq.77" : "";
            const char *name = format("%s%s%s", files[j], names[i], suffix);
            print_random_record(out, source, name, 26);
            if (!random_below(source, 8))
                print_random_record(out, source, name, 3);
        }
    }
    return lines_take(out);
}

static blob our_supplemented(const char *samples, const char *text,
                             const ph_supplement_options *options, size_t seen[2][2])
{
    ph_profile *profile = body_parse(blob_of(samples));
    ph_summary summary;
    ph_instr_profile instr;
    ph_supplement result;
    ph_error err;
    cr_assert_eq(ph_summary_compute(profile, &summary, &err), PH_OK);
    cr_assert_eq(ph_instr_read(text, strlen(text), &instr, &err), PH_OK, "%s", err.message);
    cr_assert_eq(ph_supplement_apply(profile, &summary, options, &instr, &result, &err), PH_OK);
    for (size_t i = 0; i < result.corrections.count; i++)
        seen[result.corrections.items[i].hot][result.corrections.items[i].marked]++;
    ph_buffer out = {0};
    ph_instr_write(&instr, &out);
    free(result.corrections.items);
    ph_instr_clear(&instr);
    return keep_buffer(&out);
}

Test(supplement, random_profiles_equal_llvm)
{
    require_tool(PROFDATA);
    size_t seen[2][2] = {0};
    for (uint64_t seed = 0; seed < 60; seed++) {
        random_source source = {seed};
        const char *samples = keep_with(
            random_profile(&source, (random_kind)(seed % RANDOM_KINDS), RANDOM_AGREEING), free);
        const char *instr = random_instr(&source);
        uint64_t tenths = random_below(&source, 10);
        ph_supplement_options options = {PH_RULE_LLVM22, random_below(&source, 6),
                                         (float)((double)tenths / 10), seed % 3 * 1500};
        expect_same(
            our_supplemented(samples, instr, &options, seen),
            llvm_supplemented(
                temp_text("samples", samples), temp_text("instr", instr),
                ARGS(format("--suppl-min-size-threshold=%" PRIu64, options.min_counters),
                     format("--zero-counter-threshold=0.%" PRIu64, tenths),
                     format("--instr-prof-cold-threshold=%" PRIu64, options.cold_threshold))));
    }
    for (int i = 0; i < 4; i++)
        cr_expect_gt(seen[i / 2][i % 2], 0, "never hot = %d and marked = %d", i / 2, i % 2);
}

Test(supplement, unique_linkage_names_in_the_samples_are_matched_as_in_llvm)
{
    require_tool(PROFDATA);
    /* The long number is the MD5 of "x.c". */
    const char *samples = "f.__uniq.176051901587257422469659723581592367047:90:0\n 1: 90\n"
                          "g.__uniq.5:90:0\n 1: 90\nh:90:0\n 1: 90\n";
    const char *instr = ":ir\nx.c;f\n1\n1\n0\nx.c;g.__uniq.5\n1\n1\n0\nx.c;h\n1\n1\n0\n";
    ph_supplement_options options = PH_SUPPLEMENT_DEFAULTS;
    options.min_counters = 1;
    size_t seen[2][2] = {0};
    expect_same(our_supplemented(samples, instr, &options, seen),
                llvm_supplemented(temp_text("samples", samples), temp_text("instr", instr),
                                  ARGS("--suppl-min-size-threshold=1")));
    expect_count(seen[true][true], 2);
}

Test(supplement, every_header_and_traces_are_written_as_llvm_merges_them)
{
    require_tool(PROFDATA);
    const char *const *headers =
        ARGS("", ":fe\n", ":IR\n:entry_first\n", ":csir\n:entry_first\n:not_entry_first\n",
             ":ir\n:single_byte_coverage\n:instrument_loop_entries\n",
             ":ir\n:temporal_prof_traces\n2\n5\n1\nf, g,\n3\ng,f\n");
    line_writer *out = lines_open();
    lines_print(out, "g\n010\n1\n18446744073709551000\ng\n8\n1\n1000\n"
                     "f\n1\n1\n5\n2\n2\n1\n1\n** External Symbol **:4\n1\n1\n300\n");
    for (int size = 0; size < 300; size++)
        lines_print(out, "%d:%d\n", size, size % 7);
    lines_print(out, "h\n1\n1\n1\n$1\n0x3\nh\n1\n1\n1\n$1\n0x6\n");
    const char *records = lines_take(out);
    for (size_t i = 0; headers[i]; i++) {
        const char *instr = format("%s%s", headers[i], records);
        size_t seen[2][2] = {0};
        expect_same(our_supplemented("other:1:1\n 1: 1\n", instr, &PH_SUPPLEMENT_DEFAULTS, seen),
                    llvm_text(temp_text("instr", instr), NULL));
    }
}
