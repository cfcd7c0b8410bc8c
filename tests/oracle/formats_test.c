/* We read each format as llvm-profdata writes it, and it reads each as we write it. */
#include "support/files.h"
#include "support/random_profile.h"
#include "support/run.h"
#include "unit/profiles.h"
#include "unit/samples.h"

#define PROFDATA "llvm-profdata-22"
#define WITH_VTABLES "--extbinary-write-vtable-type-prof"

static blob llvm_converts(blob input, const char *const *options)
{
    require_tool(PROFDATA);
    const char *output = temp_path("output");
    const char *const *command =
        ARGS(PROFDATA, "merge", "--sample", temp_file("input", input), "-o", output);
    run_ok(args_join(command, options));
    return file_read(output);
}

static blob llvm_text(blob input)
{
    return llvm_converts(input, ARGS("--text"));
}

static blob rewritten(blob file, ph_format as, unsigned options)
{
    ph_profile *profile = profile_of_blob(file);
    blob again = written(profile, as, options);
    ph_profile_free(profile);
    return again;
}

static const char *random_text(random_kind kind)
{
    random_source source = {kind};
    const char *text = "";
    for (int i = 0; i < 5; i++)
        text = format("%s%s", text,
                      (char *)keep_with(random_profile(&source, kind, RANDOM_AGREEING), free));
    return text;
}

typedef struct {
    const char *flags[4];
    ph_format format;
    unsigned options;
} encoding;

static const encoding extbinaries[] = {
    {{"--extbinary"}, PH_FORMAT_EXTBINARY, 0},
    {{"--use-md5"}, PH_FORMAT_EXTBINARY, PH_WRITE_MD5},
    {{"--compress-all-sections"}, PH_FORMAT_EXTBINARY, PH_WRITE_COMPRESSED},
    {{"--split-layout"}, PH_FORMAT_EXTBINARY, PH_WRITE_SPLIT},
    {{"--use-md5", "--compress-all-sections", "--split-layout"},
     PH_FORMAT_EXTBINARY,
     PH_WRITE_MD5 | PH_WRITE_COMPRESSED | PH_WRITE_SPLIT},
};

/* Many functions, and no metadata. */
static const char *plain_text(void)
{
    blob text;
    FILE *out = start_blob(&text);
    for (char *rest = format("%s%s", line_sample, random_text(RANDOM_LINE)), *line;
         (line = strsep(&rest, "\n"));) {
        if (!strchr(line, '!'))
            fprintf(out, "%s\n", line);
    }
    finish_blob(out, &text);
    return text.data;
}

static void expect_identical(const char *text, const encoding *as)
{
    expect_same(converted(text, as->format, as->options), llvm_converts(blob_of(text), as->flags));
}

Test(formats, without_metadata_our_files_are_identical)
{
    const char *text = plain_text();
    for (size_t i = 0; i < COUNT_OF(extbinaries); i++)
        expect_identical(text, &extbinaries[i]);
    expect_identical(text, &(encoding){{"--binary"}, PH_FORMAT_BINARY, 0});
    expect_identical(text,
                     &(encoding){{"--text", "--split-layout"}, PH_FORMAT_TEXT, PH_WRITE_SPLIT});
    expect_identical("f.__uniq.7:1:0\n", &extbinaries[0]);
}

/* llvm-profdata writes metadata in the order of its hash table, which one record cannot show. */
Test(formats, with_one_record_of_metadata_our_files_are_identical)
{
    expect_identical("f:9:1\n 1: g:4\n  !CFGChecksum: 2\n !CFGChecksum: 1\n", &extbinaries[0]);
    expect_identical("f:9:1\n 1: g:4\n  !Attributes: 2\n", &extbinaries[0]);
    expect_identical("[f:1.2 @ g]:9:1\n 1: 4 h:1\n !CFGChecksum: 1\n", &extbinaries[0]);
}

Test(formats, we_read_its_raw_binary)
{
    blob text = blob_of(plain_text());
    expect_reads_as(llvm_converts(text, ARGS("--binary")), llvm_text(text).data);
}

static void expect_both_read_the_other(random_kind kind)
{
    const char *text = random_text(kind);
    for (size_t i = 0; i < COUNT_OF(extbinaries); i++) {
        unsigned options = extbinaries[i].options;
        if (options & PH_WRITE_SPLIT && *text == '[')
            continue;
        blob ours = converted(text, PH_FORMAT_EXTBINARY, options);
        blob theirs = llvm_converts(blob_of(text), extbinaries[i].flags);
        expect_same(llvm_text(ours), llvm_text(theirs));
        expect_same(rewritten(theirs, PH_FORMAT_EXTBINARY, 0),
                    rewritten(ours, PH_FORMAT_EXTBINARY, 0));
    }
}

Test(formats, line_extbinary_goes_both_ways)
{
    expect_both_read_the_other(RANDOM_LINE);
}

Test(formats, probe_extbinary_goes_both_ways)
{
    expect_both_read_the_other(RANDOM_PROBE);
}

Test(formats, cs_line_extbinary_goes_both_ways)
{
    expect_both_read_the_other(RANDOM_CS_LINE);
}

Test(formats, cs_probe_extbinary_goes_both_ways)
{
    expect_both_read_the_other(RANDOM_CS_PROBE);
}

Test(formats, its_flags_are_read_and_written_again)
{
    static const struct {
        const char *option;
        unsigned flag;
    } cases[] = {{"--gen-partial-profile", PH_PARTIAL}, {"--profile-isfs", PH_FS_DISCRIMINATORS}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        blob theirs = llvm_converts(blob_of(line_sample), ARGS(cases[i].option));
        ph_profile *profile = profile_of_blob(theirs);
        expect_count(ph_profile_flags(profile), cases[i].flag);
        expect_same(written(profile, PH_FORMAT_EXTBINARY, 0), theirs);
        ph_profile_free(profile);
    }
}

Test(formats, its_symbol_list_is_read_and_written_again)
{
    const char *list = format("--prof-sym-list=%s", temp_text("symbols", "zeta\nalpha\nserve\n"));
    blob plain = llvm_converts(blob_of(line_sample), ARGS(list));
    blob packed = llvm_converts(blob_of(line_sample), ARGS(list, "--compress-all-sections"));
    cr_assert_not_null(memmem(plain.data, plain.size, "zeta", sizeof "zeta"));
    expect_same(rewritten(packed, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST), plain);
    expect_same(rewritten(plain, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST | PH_WRITE_COMPRESSED),
                packed);
}

Test(formats, vtables_go_both_ways)
{
    blob theirs = llvm_converts(blob_of(vtable_sample), ARGS(WITH_VTABLES));
    blob ours = converted(vtable_sample, PH_FORMAT_EXTBINARY, 0);
    expect_reads_as(theirs, vtable_sample);
    expect_text(llvm_text(ours).data, vtable_sample);
    expect_same(ours, theirs);

    expect_identical("f:1:0\n 1: 1\n 1: g:1\n 1: vtables U:1 T:2\n 2: vtables V:1\n",
                     &(encoding){{"--text"}, PH_FORMAT_TEXT, 0});
}

Test(formats, llvm_19_reads_extbinary_without_vtables)
{
    require_tool("llvm-profdata-19");
    const char *path =
        temp_file("ours", converted(vtable_sample, PH_FORMAT_EXTBINARY, PH_WRITE_NO_VTABLES));
    expect_text(
        run_ok(ARGS("llvm-profdata-19", "merge", "--sample", "--text", path, "-o", "-")).out,
        converted(vtable_sample, PH_FORMAT_TEXT, PH_WRITE_NO_VTABLES).data);
}
