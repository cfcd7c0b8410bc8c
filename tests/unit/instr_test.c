/* The text format of instrumentation profiles. */
#include "formats/instr/instr.h"
#include "support/expect.h"

#include <criterion/criterion.h>

static const char everything[] =
    ":csir\n:temporal_prof_traces\n1\n4\n2\nf,$sMain\n"
    "f\n0x10\n2\n5\n0\n$1\n0xa\n"
    "3\n0\n1\n2\nelsewhere:1\na.c:g:2\n1\n1\n1\n8:3\n2\n1\n1\n_ZTV1A:4\n"
    "g\n1\n1\n1\n$sMain\n1\n1\n1\n";

static const char *rewritten(const char *text)
{
    ph_instr_profile instr;
    ph_error err;
    cr_assert_eq(ph_instr_read(text, strlen(text), &instr, &err), PH_OK, "%s", err.message);
    ph_buffer out = {0};
    ph_instr_write(&instr, &out);
    ph_instr_clear(&instr);
    return keep_buffer(&out).data;
}

Test(instr, text_round_trips_with_names_that_have_no_record)
{
    const char *once = rewritten(everything);
    expect_text(rewritten(once), once);
    expect_contains(once, "2\na.c:g:2\nelsewhere:1\n");
    expect_contains(once, "1\n_ZTV1A:4\n");
    expect_contains(once, "2\nf,$sMain,\n\n$sMain\n");
}

Test(instr, line_ends_spaces_comments_and_a_byte_order_mark_change_nothing)
{
    ph_buffer noisy = {0};
    ph_put_string(&noisy, "\xef\xbb\xbf");
    for (const char *at = everything; *at; at++) {
        if (*at == '\n')
            ph_put_string(&noisy, " \t\r\n\r\n# note\r");
        ph_put_bytes(&noisy, at, 1);
    }
    expect_text(rewritten(keep_buffer(&noisy).data), rewritten(everything));
}

Test(instr, a_byte_order_mark_on_a_later_line_is_no_part_of_a_name)
{
    expect_text(rewritten("g\n1\n1\n1\n\xef\xbb\xbfmain\n1\n1\n1\n"),
                rewritten("g\n1\n1\n1\nmain\n1\n1\n1\n"));
}

Test(instr, bad_text_is_refused_with_its_line)
{
    static const struct {
        const char *text;
        size_t line;
        const char *cause;
    } cases[] = {
        {":ir\n:fancy\n", 2, "unknown header ':fancy'"},
        {"f\n1\n1\n1\n:ir\n", 5, "comes after a function"},
        {"main:10:1\n 1: 10\n", 2, "expected a function's hash, not '1: 10'"},
        {"f\n1\n0\n", 3, "at least 1"},
        {"f\n1\n99999999999\n1\n", 3, "the file ends before that many"},
        {"f\n1\n2\n100\n", 4, "expected a counter, but the file ends"},
        {"f\n1\n1\n-1\n", 4, "expected a counter"},
        {"f\n1\n1\n18446744073709551616\n", 4, "expected a counter"},
        {"f\n1\n1\n1\n$1\n0x100\n", 6, "a bitmap byte"},
        {"f\n1\n1\n1\n7\n", 5, "1 to 3 value kinds"},
        {"f\n1\n1\n1\n1\n3\n", 6, "a value kind"},
        {"f\n1\n1\n1\n2\n0\n1\n0\n0\n1\n0\n", 9, "given twice"},
        {"f\n1\n1\n1\n1\n1\n1\n1\ng:1\n", 9, "SIZE:COUNT"},
        {"f\n1\n1\n1\n1\n0\n1\n1\ng\n", 9, "NAME:COUNT"},
        {"f\x1b[0m\n1\n1\n1\n", 1, "control characters"},
        {"f\n1\n1\n1\nf\n1\n2\n1\n1\n", 5, "line 1, but differs in the number of counters"},
        {":temporal_prof_traces\n1\n1\n1\n", 4, "the functions of a trace"},
        {":temporal_prof_traces\n1\n1\n1\n,#f\n", 5, "would be a comment"},
    };
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        ph_instr_profile instr;
        ph_error err;
        cr_assert_eq(ph_instr_read(cases[i].text, strlen(cases[i].text), &instr, &err), PH_EFORMAT,
                     "%s", cases[i].text);
        expect_count(err.line, cases[i].line);
        expect_contains(err.message, cases[i].cause);
        expect_count(instr.records.count, 0);
    }
}

Test(instr, cut_or_damaged_text_is_refused_or_round_trips)
{
    static const char damage[] = {'\0', '\n', '9', ':', ',', '$', '\xff'};
    for (size_t at = 0; at < strlen(everything); at++) {
        for (size_t i = 0; i <= sizeof damage; i++) {
            char *text = format("%s", everything);
            if (i < sizeof damage)
                text[at] = damage[i];
            ph_instr_profile instr;
            ph_error err;
            ph_status status =
                ph_instr_read(text, i < sizeof damage ? strlen(everything) : at, &instr, &err);
            ph_buffer out = {0};
            ph_instr_write(&instr, &out);
            ph_instr_clear(&instr);
            const char *written = keep_buffer(&out).data;
            if (status == PH_OK)
                expect_text(rewritten(written), written);
            else
                cr_expect(status == PH_EFORMAT && err.line > 0, "%s", err.message);
        }
    }
}
