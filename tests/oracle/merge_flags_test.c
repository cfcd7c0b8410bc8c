/* `profhub merge` and `llvm-profdata merge` on the same command lines. */
#include "model/profile.h"
#include "support/comparison.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <profhub/io.h>
#include <unistd.h>

#define LINE_A "lua/line/calls.txt"
#define LINE_B "lua/line/math.txt"
#define CONTEXTS "lua/cs-line/calls.extbin"
#define MERGE "--sample-merge-cold-context"
#define TRIM "--sample-trim-cold-context"

static void start(void)
{
    require_tool("llvm-profdata-22");
    cr_assert_eq(chdir(temp_dir()), 0);
    for (const char *const *name = ARGS("lua", "cases", "llvm-tests"); *name; name++)
        cr_assert_eq(symlink(corpus_path(*name), *name), 0);
    temp_text("list", "# two of them\n\n  " LINE_A " \n7," LINE_B "\n");
    temp_text("symbols", "never_ran\n\n luaV_execute \nnever_ran\n");
    temp_text("renames", "# two become one\nluaV_execute run\nluaD_precall run\nrun again\n"
                         "luaH_getshortstr luaH_get\nluaV_execute other\n");
}

static blob merged_by(const char *program, const char *const *args)
{
    run_ok(args_join(ARGS(program, "merge", "--sample", "-o", "out"), args));
    return file_read("out");
}

static bool add_text(void *buffer, const void *data, size_t size)
{
    ph_put_bytes(buffer, data, size);
    return true;
}

static uint64_t word_at(blob file, size_t offset)
{
    ph_cursor cursor = ph_cursor_over(file.data + offset, file.size - offset);
    return ph_get_u64(&cursor);
}

/* The flags of each section that has content: compression, MD5, the split layout and the like. */
static void put_sections(ph_buffer *out, blob file)
{
    enum { TABLE = 10, ROW = 32, NAMES = 2, METADATA = 5 };
    const uint64_t unique_names = (uint64_t)4 << 32;
    for (size_t i = 0; i < word_at(file, TABLE); i++) {
        size_t row = TABLE + 8 + i * ROW;
        uint64_t type = word_at(file, row), flags = word_at(file, row + 8);
        /* Only profhub writes attributes without contexts, and this flag with MD5 names. */
        flags &= type == NAMES ? ~unique_names : UINT64_MAX;
        if (word_at(file, row + 24) && type != METADATA)
            ph_put_string(out, format("section %" PRIu64 ": %" PRIx64 "\n", type, flags));
    }
}

static void drop_what_llvm_leaves_out(ph_profile *profile)
{
    profile->flags &= ~(unsigned)PH_UNIQUE_HASHES;
    if (profile->flags & (PH_CONTEXTS | PH_PREINLINED))
        return;
    for (size_t i = 0; i < profile->names.count; i++) {
        for (ph_node *node = profile->names.items[i].instances; node; node = node->next_instance)
            node->attributes = 0;
    }
}

/* Two binary files of one profile may differ in the order of their tables. So each is read and
 * written again, with its symbol list and flags. */
static blob meaning_of(blob file)
{
    ph_file_type type = {.size = sizeof type};
    cr_assert_eq(ph_format_detect(file.data, file.size, NULL, &type, NULL), PH_OK);
    if (type.format->is_text)
        return file;
    ph_buffer meaning = {0};
    ph_put_string(&meaning, format("%s\n", type.format->name));
    if (type.format->format == PH_FORMAT_EXTBINARY)
        put_sections(&meaning, file);
    ph_profile *profile = ph_profile_new();
    cr_assert_eq(ph_profile_add(profile, file.data, file.size, NULL, NULL), PH_OK);
    drop_what_llvm_leaves_out(profile);
    cr_assert_eq(ph_profile_write(profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST, add_text,
                                  &meaning, NULL),
                 PH_OK);
    ph_profile_free(profile);
    return keep_buffer(&meaning);
}

static const char *joined(const char *const *args)
{
    const char *text = "";
    for (; *args; args++)
        text = format("%s %s", text, *args);
    return text;
}

static blob expect_like_llvm(const char *const *args)
{
    blob theirs = meaning_of(merged_by("llvm-profdata-22", args));
    expect_same_at(joined(args), meaning_of(merged_by(program_path("profhub"), args)), theirs);
    return theirs;
}

/* The flags must also change the result, or the comparison would say nothing of them. */
static void expect_each_like_llvm(const char *const *inputs, const char *const *const *flags)
{
    blob plain = expect_like_llvm(inputs);
    for (; *flags; flags++)
        cr_expect_not(blobs_equal(expect_like_llvm(args_join(inputs, *flags)), plain),
                      "no effect:%s", joined(*flags));
}

#define EACH(...) ((const char *const *const[]){__VA_ARGS__, NULL})

Test(merge_flags, of_the_format, .init = start)
{
    expect_each_like_llvm(
        ARGS(LINE_A, LINE_B),
        EACH(ARGS("--text"), ARGS("-binary"), ARGS("--use-md5"), ARGS("-compress-all-sections"),
             ARGS("--split-layout=true"), ARGS("--gen-partial-profile=1"),
             ARGS("-prof-sym-list", "symbols"), ARGS("--text", "--split-layout"),
             ARGS("--text", "--binary", "-text"), ARGS("--text", "--extbinary", "-use-md5=True"),
             ARGS("--binary", "--use-md5", "--compress-all-sections", "--gen-partial-profile",
                  "--split-layout", "--prof-sym-list=symbols")));
    expect_like_llvm(ARGS(LINE_A, "--use-md5", "--use-md5=false", "-split-layout=0"));
}

Test(merge_flags, of_the_inputs, .init = start)
{
    expect_each_like_llvm(
        ARGS("--text", LINE_A),
        EACH(ARGS(LINE_A), ARGS("--weighted-input=3," LINE_B, "-weighted-input", "2," LINE_A),
             ARGS("-f", "list"), ARGS("--input-files=list", "-j", "3"),
             ARGS("-remapping-file=renames", "--num-threads=0"), ARGS("-r", "renames", LINE_B),
             ARGS("--failure-mode=warn", "list", LINE_B),
             ARGS("-failure-mode", "all", "symbols", "--", LINE_B)));
}

Test(merge_flags, of_the_steps, .init = start)
{
    expect_each_like_llvm(
        ARGS("--text", CONTEXTS, "lua/cs-line/math.extbin"),
        EACH(ARGS("--convert-sample-profile-layout=flat"),
             ARGS("-convert-sample-profile-layout", "nest"), ARGS(MERGE), ARGS(TRIM),
             ARGS(MERGE, "--sample-frame-depth-for-cold-context=2"),
             ARGS(MERGE, TRIM, "--profile-summary-cutoff-cold=985000"),
             ARGS(TRIM, "-profile-summary-cutoff-cold=10000", "-profile-summary-cold-count=900")));
    expect_each_like_llvm(ARGS(LINE_A), EACH(ARGS(TRIM, "--profile-summary-cutoff-cold=990000")));
    expect_like_llvm(ARGS(LINE_A, TRIM, "--convert-sample-profile-layout=nest",
                          "--sample-frame-depth-for-cold-context=2", "--output-size-limit=0"));
}

Test(merge_flags, that_choose_functions, .init = start)
{
    expect_each_like_llvm(
        ARGS("--text", CONTEXTS),
        EACH(ARGS("--function=^main:[0-9.]+ @ .*luaV_[a-z]{7}$"),
             ARGS("-no-function", "lua[DH]_|[[:digit:]]{2}"),
             ARGS("--function=luaV", "--function=lua\\D", "--no-function=x{2,}|throw"),
             ARGS("--function=nothing")));
    expect_each_like_llvm(ARGS("lua/md5/strings.default-line.extbin", "--use-md5"),
                          EACH(ARGS("--function=luaV_execute"), ARGS("--no-function=luaV_execute"),
                               ARGS("--function=luaV_.*")));
}

Test(merge_flags, and_the_defaults_that_sample_selects, .init = start)
{
    expect_each_like_llvm(ARGS("cases/symlist.afdo"),
                          EACH(ARGS("--drop-profile-symbol-list"), ARGS("--prof-sym-list=symbols"),
                               ARGS("--drop-profile-symbol-list", "--prof-sym-list=symbols")));
    const char *vtables = corpus_path("field/vtables-break-old-llvm/p.txt");
    expect_contains(expect_like_llvm(ARGS(vtables, "--text")).data, "vtables");
    for (const char *const *file =
             ARGS(vtables, "cases/partial.afdo", "cases/fs-disc.afdo", "cases/no-functions.afdo");
         *file; file++)
        expect_like_llvm(ARGS(*file));

    const char *const *to_stdout = ARGS("merge", "-sample", "-text", LINE_A);
    expect_text(run_ok(args_join(ARGS(program_path("profhub")), to_stdout)).out,
                run_ok(args_join(ARGS("llvm-profdata-22"), to_stdout)).out);
    run_ok(ARGS(program_path("profhub"), "merge", "-sample", "-text", LINE_A, "-output=named"));
    expect_text(file_read("named").data, llvm_merged_text(ARGS(LINE_A)));
}

Test(merge_flags, a_size_limit_keeps_the_hottest_and_no_fewer_than_llvm, .init = start)
{
    const char *const *args = ARGS("--text", LINE_A, LINE_B, "--output-size-limit=15000");
    blob ours = merged_by(program_path("profhub"), args);
    cr_expect(merged_by("llvm-profdata-22", args).size <= ours.size && ours.size <= 15000);
    expect_same(ours, blob_copy(llvm_merged_text(ARGS(LINE_A, LINE_B)), ours.size));
}

Test(merge_flags, that_fail_in_llvm_fail_here, .init = start)
{
    const char *const *const *failing =
        EACH(ARGS("cases/bad-line.prof"), ARGS("--failure-mode=any", "cases/bad-line.prof"),
             ARGS("--failure-mode=warn", "missing"), ARGS("--failure-mode=warn", CONTEXTS),
             ARGS("--weighted-input=0," LINE_B), ARGS("--use-md5=maybe"), ARGS("--function=("),
             ARGS("-r", "symbols"), ARGS("--failure-mode=never"));
    for (; *failing; failing++) {
        const char *const *args =
            args_join(ARGS("merge", "--sample", "-o", "out", LINE_A), *failing);
        cr_expect_neq(run(args_join(ARGS("llvm-profdata-22"), args)).status, 0, "%s", joined(args));
        cr_expect_neq(run(args_join(ARGS(program_path("profhub")), args)).status, 0, "%s",
                      joined(args));
    }
}

/* With one dash or two, and with a value after "=" or as the next word. */
static const char *const *spelled(random_source *source, const char *name, const char *value)
{
    const char *flag = format("%s%s", random_below(source, 2) ? "-" : "--", name);
    if (!value)
        return ARGS_KEPT(
            format("%s%s", flag, ARGS("", "", "=1", "=true", "=0")[random_below(source, 5)]));
    return random_below(source, 2) ? ARGS_KEPT(flag, value)
                                   : ARGS_KEPT(format("%s=%s", flag, value));
}

static const char *const *random_flags(random_source *source, bool is_plain)
{
    /* llvm-profdata fails, or loses contexts and checksums, with the other kind. */
    enum { ANY, PLAIN, WITH_CONTEXTS };
    static const struct {
        const char *name;
        const char *value;
        int needs;
    } flags[] = {{.name = "use-md5"},
                 {.name = "compress-all-sections"},
                 {.name = "gen-partial-profile"},
                 {.name = "drop-profile-symbol-list"},
                 {"sample-merge-cold-context", .needs = WITH_CONTEXTS},
                 {.name = "sample-trim-cold-context"},
                 {"split-layout", .needs = PLAIN},
                 {"remapping-file", .value = "renames", PLAIN},
                 {"prof-sym-list", .value = "symbols"},
                 {"convert-sample-profile-layout", .value = "flat"},
                 {"convert-sample-profile-layout", .value = "nest"},
                 {"sample-frame-depth-for-cold-context", .value = "3"},
                 {"profile-summary-cutoff-cold", .value = "990000"},
                 {"function", .value = "main|lua|run"},
                 {"no-function", .value = "lua[HC]_"},
                 {"failure-mode", .value = "all"},
                 {"num-threads", .value = "3"},
                 {"output-size-limit", .value = "1000000", PLAIN}};
    size_t order[PH_LENGTH(flags)];
    random_order(source, order, PH_LENGTH(flags));
    const char *const *args =
        ARGS_KEPT(ARGS("--text", "-extbinary", "-binary")[random_below(source, 2 + is_plain)]);
    for (size_t i = 0; i < PH_LENGTH(flags) / 3; i++) {
        if (flags[order[i]].needs != (is_plain ? WITH_CONTEXTS : PLAIN))
            args = args_join(args, spelled(source, flags[order[i]].name, flags[order[i]].value));
    }
    return args;
}

Test(merge_flags, in_random_combinations, .init = start)
{
    for (unsigned seed = 0; seed < 30; seed++) {
        random_source source = {seed};
        const char *kind = ARGS("line", "cs-line", "cs-probe")[seed % 3];
        const char *const *inputs = args_join(
            ARGS(format("lua/%s/calls.txt", kind)),
            spelled(&source, "weighted-input", format("%u,lua/%s/math.txt", 1 + seed % 5, kind)));
        expect_like_llvm(args_join(inputs, random_flags(&source, seed % 3 == 0)));
    }
}
