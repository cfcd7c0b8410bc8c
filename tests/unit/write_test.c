/* The writers: order, round trips, and what a format cannot hold. */
#include "crafted.h"
#include "samples.h"

#include "formats/shared/writer.h"
#include "support/sanitizers.h"

enum { SUMMARY_PARTIAL = 1, SUMMARY_FS = 4, NAMES_MD5_FIXED = 3, NAMES_UNIQUE = 4 };
enum { NAMES_ROW = 1 };

Test(write, text_is_in_llvm_order)
{
    expect_reads_as(blob_of("b:5:0\nab:5:0\na:5:0\nZ:5:0\nz:6:0\n"),
                    "z:6:0\nZ:5:0\na:5:0\nab:5:0\nb:5:0\n");
    expect_reads_as(
        blob_of("f:1:0\n 2: z:9\n 2: y:1\n 1: z:1\n 10: 1\n 9.10: 1\n 9.2: 1 c:1 b:2 a:1\n"),
        "f:1:0\n 9.2: 1 b:2 a:1 c:1\n 9.10: 1\n 10: 1\n 1: z:1\n 2: y:1\n 2: z:9\n");
    expect_reads_as(
        blob_of("[b]:1:0\n[a:10 @ a]:1:0\n[a:9 @ c:1 @ a]:1:0\n[a:9 @ c]:1:0\n[a:9 @ b]:1:0\n"
                "[a]:1:0\n"),
        "[a]:1:0\n[a:9 @ b]:1:0\n[a:9 @ c]:1:0\n[a:9 @ c:1 @ a]:1:0\n[a:10 @ a]:1:0\n[b]:1:0\n");
}

Test(write, text_repeats_vtables_after_a_line_and_after_its_inlinees)
{
    expect_reads_as(blob_of("f:1:0\n 1: vtables T:1\n 1: g:1\n 1: h:1\n 1: 1\n"),
                    "f:1:0\n 1: 1\n 1: vtables T:1 \n 1: g:1\n 1: h:1\n 1: vtables T:1 \n");
}

Test(write, split_text_marks_functions_without_inlinees)
{
    blob text = converted("f:2:0\n 1: 1\ng:1:0\n 1: f:1\n", PH_FORMAT_TEXT, PH_WRITE_SPLIT);
    cr_expect_str_eq(text.data, "f:2:0\n 1: 1\n !Flat\ng:1:0\n 1: f:1\n");
}

Test(write, raw_binary_comes_back)
{
    blob file = converted(line_sample, PH_FORMAT_BINARY, 0);
    expect_reads_as(file, line_sample);
}

Test(write, extbinary_comes_back_with_any_options)
{
    const unsigned all = PH_WRITE_MD5 | PH_WRITE_COMPRESSED | PH_WRITE_SYMBOL_LIST | PH_WRITE_SPLIT;
    for (size_t i = 0; i < COUNT_OF(all_samples); i++) {
        for (unsigned options = 0; options <= all; options++) {
            if (options & PH_WRITE_SPLIT && all_samples[i][0] == '[')
                continue;
            /* Merged with the text, hashes get their names back and all counts double. */
            blob file = converted(all_samples[i], PH_FORMAT_EXTBINARY, options);
            ph_profile *through_file = profile_of_blob(file);
            ph_profile *direct = profile_of(all_samples[i]);
            cr_expect_eq(ph_profile_flags(through_file), ph_profile_flags(direct));
            if (!(options & PH_WRITE_MD5))
                expect_profile(through_file, all_samples[i]);
            add_blob(through_file, blob_of(all_samples[i]));
            add_blob(direct, blob_of(all_samples[i]));
            blob doubled = written(direct, PH_FORMAT_TEXT, 0);
            expect_profile(through_file, doubled.data);
            ph_profile_free(direct);
            ph_profile_free(through_file);
        }
    }
}

Test(write, extbinary_keeps_attributes_of_a_profile_that_is_not_preinlined)
{
    static const char text[] = "f:1:0\n 1: g:1\n  !Attributes: 4\n !Attributes: 1\n";
    blob file = converted(text, PH_FORMAT_EXTBINARY, 0);
    expect_reads_as(file, text);
}

Test(write, a_profile_without_functions_comes_back)
{
    ph_profile *empty = ph_profile_new();
    blob files[] = {written(empty, PH_FORMAT_BINARY, 0), written(empty, PH_FORMAT_EXTBINARY, 0),
                    written(empty, PH_FORMAT_EXTBINARY, PH_WRITE_COMPRESSED | PH_WRITE_SPLIT)};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        expect_reads_as(files[i], "");
    ph_profile_free(empty);
}

Test(write, vtables_can_be_left_out)
{
    static const ph_format formats[] = {PH_FORMAT_TEXT, PH_FORMAT_BINARY, PH_FORMAT_EXTBINARY};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        blob with = converted("f:1:0\n 1: 1\n 1: vtables T:1\n", formats[i], PH_WRITE_NO_VTABLES);
        blob without = converted("f:1:0\n 1: 1\n", formats[i], 0);
        cr_expect(blobs_equal(with, without), "format %d", formats[i]);
    }
}

Test(write, the_unique_name_flag_survives_hashing)
{
    blob first = converted("f.__uniq.7:1:0\n", PH_FORMAT_EXTBINARY, PH_WRITE_MD5);
    ph_profile *hashed = profile_of_blob(first);
    blob second = written(hashed, PH_FORMAT_EXTBINARY, 0);
    cr_expect_eq(load_u64(first, table_position(NAMES_ROW, ROW_FLAGS)),
                 OWN_FLAG(NAMES_MD5_FIXED | NAMES_UNIQUE));
    cr_expect(blobs_equal(first, second));
    ph_profile_free(hashed);
}

Test(write, a_request_that_the_format_lacks_is_refused)
{
    static const struct {
        const char *text;
        ph_format format;
        unsigned options;
        const char *cause;
    } cases[] = {
        {line_sample, PH_FORMAT_TEXT, PH_WRITE_MD5, "no MD5 names"},
        {line_sample, PH_FORMAT_TEXT, PH_WRITE_COMPRESSED, "no compression"},
        {line_sample, PH_FORMAT_BINARY, PH_WRITE_SYMBOL_LIST, "no symbol list"},
        {line_sample, PH_FORMAT_BINARY, PH_WRITE_SPLIT, "no split layout"},
        {line_sample, PH_FORMAT_EXTBINARY, 1 << 20, "no such option"},
        {cs_line_sample, PH_FORMAT_EXTBINARY, PH_WRITE_SPLIT, "no split layout"},
        {cs_line_sample, PH_FORMAT_BINARY, 0, "line-based with contexts"},
        {probe_sample, PH_FORMAT_BINARY, 0, "probe-based without contexts"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_profile *profile = profile_of(cases[i].text);
        expect_unsupported(profile, cases[i].format, cases[i].options, cases[i].cause);
        ph_profile_free(profile);
    }
}

Test(write, only_extbinary_holds_hashed_names)
{
    blob file = converted(line_sample, PH_FORMAT_EXTBINARY, PH_WRITE_MD5);
    ph_profile *profile = profile_of_blob(file);
    expect_unsupported(profile, PH_FORMAT_TEXT, 0, "known only by their MD5 hash");
    expect_unsupported(profile, PH_FORMAT_BINARY, 0, "known only by their MD5 hash");
    ph_profile_free(profile);
}

/* Gets any name into a profile, by putting it in place of the Qs of an extbinary file. */
static ph_profile *profile_with_name(const char *before, const char *name, const char *after)
{
    char text[128];
    size_t length = strlen(name);
    snprintf(text, sizeof text, "%s%.*s%s", before, (int)length, "QQQQQQQQQQQQQQQQ", after);
    blob file = converted(text, PH_FORMAT_EXTBINARY, 0);
    char *place = writable(file) + load_u64(file, table_position(NAMES_ROW, ROW_OFFSET)) + 1;
    cr_assert_eq(strspn(place, "Q"), length);
    memcpy(place, name, length + 1);
    ph_profile *profile = profile_of_blob(file);
    return profile;
}

Test(write, text_refuses_a_name_that_would_come_back_as_something_else)
{
    static const char *const cases[][3] = {
        {"", " f", ":1:0\n"},
        {"", "#f", ":1:0\n"},
        {"", "[f]", ":1:0\n"},
        {"", "\xef\xbb\xbfz", ":1:0\n"},
        {"f:1:0\n 1: ", "3d", ":1\n"},
        {"f:1:0\n 1: ", " g", ":1\n"},
        {"f:1:0\n 1: ", "vtables T", ":1\n"},
        {"f:1:0\n 1: 1 ", "g:1 h", ":1\n"},
        {"f:1:0\n 1: 1 ", " g", ":1\n"},
        {"[f:1 @ ", "g @ h", "]:1:0\n"},
        {"[f:1 @ ", "g:7", "]:1:0\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_profile *profile = profile_with_name(cases[i][0], cases[i][1], cases[i][2]);
        expect_unsupported(profile, PH_FORMAT_TEXT, 0, "cannot hold the name");
        ph_profile_free(profile);
    }
}

Test(write, any_name_is_either_refused_by_text_or_comes_back)
{
    skip_under_tsan("slow, and has one thread");
    static const char alphabet[] = " :@1[]#!g";
    static const char *const places[][2] = {
        {"", ":1:0\n"},         {"f:1:0\n 1: ", ":1\n"},      {"f:1:0\n 1: 1 ", ":2 z:1\n"},
        {"[f:1 @ ", "]:1:0\n"}, {"[f:1 @ ", ":2 @ z]:1:0\n"},
    };
    const size_t letters = strlen(alphabet);
    for (size_t n = 1; n <= letters * (1 + letters * (1 + letters)); n++) {
        char name[4] = {0};
        for (size_t rest = n, at = 0; rest > 0; rest = (rest - 1) / letters)
            name[at++] = alphabet[(rest - 1) % letters];
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            ph_profile *profile = profile_with_name(places[i][0], name, places[i][1]);
            blob text;
            FILE *stream = start_blob(&text);
            ph_status status =
                ph_profile_write(profile, PH_FORMAT_TEXT, 0, write_to_stream, stream, NULL);
            finish_blob(stream, &text);
            if (status != PH_EUNSUPPORTED) {
                blob expected = written(profile, PH_FORMAT_EXTBINARY, 0);
                blob found = converted(text.data, PH_FORMAT_EXTBINARY, 0);
                cr_expect(blobs_equal(found, expected), "'%s' is lost in:\n%s", name, text.data);
            }
            ph_profile_free(profile);
        }
    }
}

Test(write, text_refuses_an_inlinee_at_an_offset_that_it_could_not_read)
{
    ph_profile *profile = profile_of_blob(BYTES(RAW_MAGIC, 103, EMPTY_SUMMARY, NAMES_F_G, 0, 0, 9,
                                                0, 1, /* 65536 */ 0x80, 0x80, 4, 0, 1, 7, 0, 0));
    expect_unsupported(profile, PH_FORMAT_TEXT, 0, "offset over 65535");
    ph_profile_free(profile);
}

static bool count_pieces(void *pieces, const void *data, size_t size)
{
    (void)data;
    (void)size;
    ++*(int *)pieces;
    return true;
}

Test(write, notes_what_the_file_goes_without)
{
    static const char text[] = "f:1:0\n 1: 1\n 1: vtables T:1\n !Attributes: 1\n";
    static const struct {
        const char *text;
        uint32_t summary_flags;
        ph_format format;
        unsigned options;
        unsigned lost;
    } cases[] = {
        {text, SUMMARY_FS | SUMMARY_PARTIAL, PH_FORMAT_EXTBINARY, 0, 0},
        {text, 0, PH_FORMAT_TEXT, 0, 0},
        {text, SUMMARY_FS, PH_FORMAT_TEXT, 0, PH_LOST_FLAGS},
        {text, 0, PH_FORMAT_BINARY, 0, PH_LOST_ATTRIBUTES | PH_LOST_VTABLES},
        {text, SUMMARY_PARTIAL, PH_FORMAT_BINARY, PH_WRITE_NO_VTABLES,
         PH_LOST_FLAGS | PH_LOST_ATTRIBUTES | PH_OMITTED_VTABLES},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        blob file = with_summary_flags(cases[i].text, cases[i].summary_flags);
        ph_profile *profile = profile_of_blob(file);
        int pieces = 0;
        unsigned lost = ~0U;
        cr_expect_eq(ph_profile_write_with_losses(profile, cases[i].format, cases[i].options,
                                                  count_pieces, &pieces, &lost, NULL),
                     PH_OK);
        cr_expect_eq(lost, cases[i].lost, "case %zu lost %u", i, lost);
        ph_profile_free(profile);
    }
}

static bool give_up(void *pieces, const void *data, size_t size)
{
    return !count_pieces(pieces, data, size);
}

Test(write, a_sink_that_gives_up_is_not_called_again)
{
    blob text;
    FILE *out = start_blob(&text);
    for (int i = 0; i < 20000; i++)
        fprintf(out, "function_%d:1:0\n", i);
    finish_blob(out, &text);
    ph_profile *profile = profile_of_blob(text);

    static const ph_format formats[] = {PH_FORMAT_TEXT, PH_FORMAT_BINARY, PH_FORMAT_EXTBINARY};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        int pieces = 0;
        cr_expect_eq(ph_profile_write(profile, formats[i], 0, give_up, &pieces, NULL), PH_EIO);
        cr_expect_eq(pieces, 1);
    }
    ph_profile_free(profile);
}
