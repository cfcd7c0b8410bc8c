/* The text reader: what it accepts, and how it says what it does not. */
#include "samples.h"

#include "profiles.h"

typedef struct {
    const char *input;
    const char *canonical;
} reading;

static void expect_readings(const reading *readings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        expect_reads_as(blob_of(readings[i].input), readings[i].canonical);
}

Test(text_read, canonical_text_comes_back_unchanged)
{
    for (size_t i = 0; i < COUNT_OF(all_samples); i++)
        expect_reads_as(blob_of(all_samples[i]), all_samples[i]);
}

Test(text_read, line_ends_blanks_and_comments_change_nothing)
{
    static const struct {
        const char *start;
        const char *line_end;
    } styles[] = {
        {"", "\r\n"},           {"\xef\xbb\xbf", "\n"}, {"\xef\xbb\xbf", "\r\n"},
        {"\n\n", "\n\n"},       {"  \n", "\n   \n"},    {"", "  \n"},
        {"", "\t \r\n"},        {"# top\n", "\n# a\n"}, {" # top\n", "\n   # 1: 2\n"},
        {"", "\n\xef\xbb\xbf"},
    };
    for (size_t i = 0; i < COUNT_OF(styles) * COUNT_OF(all_samples); i++) {
        const char *sample = all_samples[i / COUNT_OF(styles)];
        blob styled;
        FILE *out = start_blob(&styled);
        fputs(styles[i % COUNT_OF(styles)].start, out);
        for (const char *at = sample; *at; at++) {
            if (*at == '\n')
                fputs(styles[i % COUNT_OF(styles)].line_end, out);
            else
                fputc(*at, out);
        }
        finish_blob(out, &styled);
        expect_reads_as(styled, sample);
    }
}

Test(text_read, numbers_and_spacing)
{
    static const reading readings[] = {
        {"f:1:0\n 1: 1", "f:1:0\n 1: 1\n"},
        {"f:007:00\n 01.02: 03 g:04\n", "f:7:0\n 1.2: 3 g:4\n"},
        {"f:0:0\n 1.0: 0 g:0\n", "f:0:0\n 1: 0 g:0\n"},
        {"f:1:0\n 65535.4294967295: " LARGEST "\n", "f:1:0\n 65535.4294967295: " LARGEST "\n"},
        {"f:1:0\n 1:33\n", "f:1:0\n 1: 33\n"},
        {"f:1:0\n 1:   3   g:2   h:1\n", "f:1:0\n 1: 3 g:2 h:1\n"},
        {"f:1:0\n    1: g:1\n        2: 1\n 3: 1\n", "f:1:0\n 3: 1\n 1: g:1\n  2: 1\n"},
    };
    expect_readings(readings, COUNT_OF(readings));
}

Test(text_read, names_may_hold_colons_spaces_and_digits)
{
    static const char *const texts[] = {
        "ns::f(int, char):1:0\n",
        "12:1:0\n",
        "file.c:helper:1:0\n 1: file.c:inner:1\n",
        "f:1:0\n 1: 9 s<a<b> >:437 x::y<char *>:10 a:1b:2\n",
        "größe:1:0\n",
        "f:4:0\nf.cold.1:3:0\nf.llvm.9:2:0\nf.part.0:1:0\n",
        "[ns::f:3 @ ns::g]:1:0\n",
        "[a@b:1 @ c@d]:1:0\n",
        "PERFILE2_open:1:0\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect_reads_as(blob_of(texts[i]), texts[i]);
}

Test(text_read, repeats_add_up)
{
    static const reading readings[] = {
        {"f:1:2\n 1: 3\ng:1:0\nf:10:20\n 1: 30\n", "f:11:22\n 1: 33\ng:1:0\n"},
        {"f:1:0\n 2: 1 g:1\n 1: 5\n 2: 2 g:2 h:9\n", "f:1:0\n 1: 5\n 2: 3 h:9 g:3\n"},
        {"f:1:0\n 1: g:1\n  1: h:1\n   1: 1\n 1: g:2\n  1: h:2\n   1: 2\n",
         "f:1:0\n 1: g:3\n  1: h:3\n   1: 3\n"},
        {"f:1:0\n 1: 1\n 1: vtables T:1\n 1: vtables U:5 T:2\n",
         "f:1:0\n 1: 1\n 1: vtables T:3 U:5 \n"},
        {"f:" LARGEST ":0\n 1: " LARGEST "\n 1: 1\nf:1:0\n", "f:" LARGEST ":0\n 1: " LARGEST "\n"},
    };
    expect_readings(readings, COUNT_OF(readings));
}

Test(text_read, the_last_of_a_target_repeated_on_one_line_wins)
{
    expect_reads_as(blob_of("f:1:0\n 1: 1 g:5 h:3 g:2\n"), "f:1:0\n 1: 1 h:3 g:2\n");
}

Test(text_read, metadata)
{
    static const reading readings[] = {
        {"f:1:0\n !Attributes: 1\n !CFGChecksum:  7 \n !Attributes: 4\n !Flat\n",
         "f:1:0\n !CFGChecksum: 7\n !Attributes: 5\n"},
        {"f:1:0\n !Attributes: 0\n !CFGChecksum: 0\n", "f:1:0\n"},
        {"f:1:0\n 1: g:1\n  !Attributes: 1\n 2: 1\n", "f:1:0\n 2: 1\n 1: g:1\n  !Attributes: 1\n"},
        {"f:1:0\n 1: g:1\n !CFGChecksum: 7\n",
         "f:1:0\n 1: g:1\n  !CFGChecksum: 0\n !CFGChecksum: 7\n"},
        /* Without a checksum at the top level, nested ones make no versions. */
        {"f:1:0\n 1: g:1\n  !CFGChecksum: 7\n 1: g:2\n  !CFGChecksum: 8\n", "f:1:0\n 1: g:3\n"},
    };
    expect_readings(readings, COUNT_OF(readings));
}

Test(text_read, contexts)
{
    static const reading readings[] = {
        {"[f:3.0 @ g]:1:0\n", "[f:3 @ g]:1:0\n"},
        {"[f @ g]:1:0\n", "[f:0 @ g]:1:0\n"},
        {"[f:-1 @ g]:1:0\n[f:4294967295 @ g]:1:0\n", "[f:4294967295 @ g]:2:0\n"},
        {"[f:1 @ g:7]:1:0\n[f:1 @ g]:1:0\n", "[f:1 @ g]:2:0\n"},
    };
    expect_readings(readings, COUNT_OF(readings));
}

Test(text_read, the_content_sets_the_flags)
{
    static const struct {
        const char *text;
        unsigned flags;
    } cases[] = {
        {line_sample, 0},
        {probe_sample, PH_PROBES | PH_PREINLINED},
        {cs_line_sample, PH_CONTEXTS},
        {cs_probe_sample, PH_CONTEXTS | PH_PROBES | PH_PREINLINED},
        {"f:1:0\n 1: g:1\n  !CFGChecksum: 7\n", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_profile *profile = profile_of(cases[i].text);
        cr_expect_eq(ph_profile_flags(profile), cases[i].flags, "%s", cases[i].text);
        ph_profile_free(profile);
    }
}

Test(text_read, an_error_names_its_line_and_cause)
{
    static const struct {
        const char *text;
        size_t line;
        const char *cause;
    } cases[] = {
        {"", 1, "empty"},
        {"\n# nothing\n\n", 1, "empty"},
        {"hello\n", 1, "header"},
        {"12:1\n", 1, "header"},
        {"f:1:-1\n", 1, "header"},
        {"f:0x10:0\n", 1, "header"},
        {"f:18446744073709551616:0\n", 1, "header"},
        {"f:1:0 # comment\n", 1, "header"},
        {" f:1:0\n", 1, "no space before it"},
        {"f:1:0\n\n:1:0\n", 3, "a name is empty"},
        {"f:1:0\n 1: :1\n", 2, "a name is empty"},
        {"f:1:0\n 1: 1 :1\n", 2, "a name is empty"},
        {"f\xff:1:0\n", 1, "'f\\xff' is not UTF-8"},
        {"f:1:0\n 1: 1 a_long_name\x1b[2J:1\n", 2, "\\x1b[2J' is not UTF-8 without control"},
        {"delete\x7f_it:1:0\n", 1, "control"},
        {"next\xc2\x85line:1:0\n", 1, "control"},
        {"f:1:0\r 1: 1\r", 1, "lone carriage return"},
        {"f:1:0\n\t1: 1\n", 2, "tabs"},
        {"f:1:0\n x: 1\n", 2, "'OFFSET:'"},
        {"f:1:0\n -1: 1\n", 2, "'OFFSET:'"},
        {"f:1:0\n 1.: 1\n", 2, "'OFFSET:'"},
        {"f:1:0\n 1", 2, "'OFFSET:'"},
        {"f:1:0\n 65536: 1\n", 2, "at most 65535"},
        {"f:1:0\n 65536.1: 1\n", 2, "at most 65535"},
        {"f:1:0\n 65536: g:1\n", 2, "at most 65535"},
        {"f:1:0\n 1.4294967296: 1\n", 2, "discriminator"},
        {"f:1:0\n 1:\n", 2, "the end of the line"},
        {"f:1:0\r\n 1: 1\r\n 2: twenty\r\n", 3, "found 'twenty'"},
        {"f:1:0\n 1: 5x\n", 2, "a count of at most 64 bits"},
        {"f:1:0\n 1: 18446744073709551616\n", 2, "a count of at most 64 bits"},
        {"f:1:0\n 1: 5 g\n", 2, "'name:COUNT', found 'g'"},
        {"f:1:0\n 1: 5 g:1 h:\n", 2, "'name:COUNT', found 'h:'"},
        {"f:1:0\n 1: vtables T:1 T:2\n", 2, "'T' is listed twice"},
        {"f:1:0\n !Colour: 1\n", 2, "!CFGChecksum, !Attributes or !Flat"},
        {"f:1:0\n !Flatter\n", 2, "!CFGChecksum, !Attributes or !Flat"},
        {"f:1:0\n !CFGChecksum: x\n", 2, "checksum"},
        {"f:1:0\n !Attributes:\n", 2, "attributes"},
        {"f:1:0\n !Attributes: 4294967296\n", 2, "attributes"},
        {"f:1:0\n !Attributes: 1\n 1: 1\n", 3, "samples come after"},
        {"[]:1:0\n", 1, "a name is empty"},
        {"[f:1 @ ]:1:0\n", 1, "a name is empty"},
        {"[:1:0\n", 1, "a context such as"},
        {"[f:1 @ g:1:0\n", 1, "a context such as"},
        {"[f:x @ g]:1:0\n", 1, "a frame such as"},
        {"[f:4294967296 @ g]:1:0\n", 1, "a frame such as"},
        {"[f]:1:0\n 1: 1\n 2: g:1\n", 3, "cannot hold an inlinee"},
        {"[f]:1:0\ng:1:0\n", 2, "mixes contexts"},
        {"g:1:0\n[f]:1:0\n", 2, "mixes contexts"},
        {"f:1:0\n !CFGChecksum: 7\ng:1:0\n 1: 1\n", 3, "mixes probe-based and line-based"},
        {"g:1:0\n 1: 1\nf:1:0\n !CFGChecksum: 7\n", 1, "mixes probe-based and line-based"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ph_error err = expect_refused(blob_of(cases[i].text), NULL, PH_EFORMAT, cases[i].cause);
        cr_expect_eq(err.line, cases[i].line, "blamed line %zu of:\n%s", err.line, cases[i].text);
        cr_expect_not(err.has_offset);
    }
}

Test(text_read, a_nul_does_not_end_the_file)
{
    static char text[] = "f:1:0\n 1: 1\n\0\0\0";
    cr_expect_eq(expect_refused((blob){text, sizeof text}, NULL, PH_EFORMAT, "\\x00").line, 3);
}

Test(text_read, a_long_bad_line_is_quoted_in_part)
{
    char line[5000];
    memset(line, 'x', sizeof line);
    ph_error err = expect_refused((blob){line, sizeof line}, NULL, PH_EFORMAT, "xxx...'");
    cr_expect_lt(strlen(err.message), 300);
}
