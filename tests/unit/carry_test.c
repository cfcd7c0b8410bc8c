/* carry_test.c: applying line moves to a profile, and their encoding. */
#include "profiles.h"
#include "samples.h"

#include "model/profile.h"
#include "support/moves.h"
#include "transform/carry.h"

static ph_carry_report expect_carried(const char *text, const ph_function_move *moves,
                                      const char *expected)
{
    ph_profile *profile = profile_of(text);
    ph_profile *carried;
    ph_carry_report report = {0};
    cr_assert_eq(ph_profile_carry(profile, moves_of(moves), &carried, &report, NULL), PH_OK);
    expect_profile(carried, expected);
    expect_count(ph_carry_report_total(&report), ph_profile_samples(profile));
    ph_profile_free(carried);
    ph_profile_free(profile);
    return report;
}

Test(carry, moves_lines_targets_vtables_and_inlinees_each_by_its_own_function)
{
    ph_carry_report report = expect_carried(
        "main:100:1\n 1: 10\n 2.3: 20 puts:20\n 2.3: vtables _ZTV1A:20\n 3: g:70\n  1: 30\n  2: "
        "40\n"
        "libc:5:0\n 1: 5\n",
        MOVES(EDITED("main", {0, 0, 2}, {2, 6, 2}), EDITED("g", {1, 1, 1}, {2, 3, 1})),
        "main:100:1\n 1: 10\n 6.3: 20 puts:20\n 6.3: vtables _ZTV1A:20 \n 7: g:70\n  1: 30\n  3: "
        "40\n"
        "libc:5:0\n 1: 5\n");
    expect_count(report.stayed, 10);
    expect_count(report.moved, 90);
    expect_count(report.unmapped, 5);
}

Test(carry, drops_a_gone_line_with_its_part_of_each_total)
{
    /* As in llvm-profgen's output, the totals are not the sums of the lines. */
    ph_carry_report report =
        expect_carried("main:500:1\n 1: 10\n 2: g:400\n  1: 10 puts:10\n  2: 30\n  3: 0\n",
                       MOVES(KEPT("main"), EDITED("g", {2, 2, 2})),
                       "main:400:1\n 1: 10\n 2: g:300\n  2: 30\n  3: 0\n");
    expect_count(report.dropped, 100);
    expect_count(report.stayed, 400);
}

Test(carry, leaves_nothing_of_a_function_that_keeps_only_zeros)
{
    expect_carried("main:60:1\n 1: 10\n 2: g:50\n  1: 50\n  2: 0\ng:9:3\n 1: 9\n 2: 0\n",
                   MOVES(EDITED("g", {2, 2, 1})), "main:10:1\n 1: 10\n");
}

Test(carry, wraps_line_0_and_lines_above_the_first)
{
    ph_function_move edited = EDITED("g", {-2, -3, 1}), kept = KEPT("f");
    edited.old_first_line = kept.old_first_line = 36;
    edited.new_first_line = kept.new_first_line = 136;
    expect_carried("f:9:0\n 1: 4\n 65500: 5\ng:3:0\n 65500: 1\n 65534: 2\n", MOVES(kept, edited),
                   "f:9:0\n 1: 4\n 65400: 5\ng:3:0\n 65400: 1\n 65533: 2\n");
}

Test(carry, renames_everywhere_and_keeps_the_suffix_of_a_clone)
{
    expect_carried(
        "main:30:1\n 1: 10 f:6 g:4\n 2: f:20\n  1: 20\nf.cold:7:0\n 1: 7\ng:4:4\n 1: 4\n",
        MOVES(RENAMED("f", "g"), RENAMED("g", "f")),
        "main:30:1\n 1: 10 g:6 f:4\n 2: g:20\n  1: 20\ng.cold:7:0\n 1: 7\nf:4:4\n 1: 4\n");
}

Test(carry, gives_an_inlinee_whose_call_is_gone_to_its_own_record)
{
    ph_carry_report report = expect_carried(
        "main:70:1\n 1: 10 old:10\n 2: g:40\n  1: 40\n 3: old:20\n  1: 5\n  2: g:15\n   1: 15\n"
        "g:2:2\n 1: 2\n",
        MOVES(EDITED("main", {1, 1, 1}, {3, 3, 1}), KEPT("g"), GONE("old")),
        "g:57:57\n 1: 57\nmain:10:1\n 1: 10\n");
    expect_count(report.moved, 55);
    expect_count(report.dropped, 5);
}

Test(carry, moves_frames_and_shortens_a_context_whose_call_is_gone)
{
    expect_carried("[main:1 @ f:2 @ g]:50:5\n 1: 50\n[main:2 @ f:2 @ g]:30:3\n 1: 30\n"
                   "[f:2 @ g]:1:1\n 1: 1\n[old:1 @ g]:9:1\n 1: 9\n[old]:8:1\n 1: 8\n",
                   MOVES(EDITED("main", {1, 4, 1}), EDITED("f", {2, 3, 1}), GONE("old")),
                   "[main:4 @ f:3 @ g]:50:5\n 1: 50\n[f:3 @ g]:31:4\n 1: 31\n[g]:9:1\n 1: 9\n");
}

Test(carry, leaves_probes_to_their_checksums)
{
    const char *probes = "f:9:1\n 1: 9\n !CFGChecksum: 7\n";
    expect_count(expect_carried(probes, MOVES(EDITED("f", {1, 2, 1})), probes).probes, 9);
}

static blob carried_file(ph_profile *profile, const ph_function_move *moves, unsigned options)
{
    ph_profile *carried;
    cr_assert_eq(ph_profile_carry(profile, moves_of(moves), &carried, &(ph_carry_report){0}, NULL),
                 PH_OK);
    blob file = written(carried, PH_FORMAT_EXTBINARY, options);
    ph_profile_free(carried);
    ph_profile_free(profile);
    return file;
}

Test(carry, finds_hashed_names_by_guid_and_keeps_them_hashed)
{
    blob hashed = converted("f:9:1\n 1: 9\n", PH_FORMAT_EXTBINARY, PH_WRITE_MD5);
    ph_function_move move = EDITED("f", {1, 2, 1});
    move.new_symbol = "g";
    ph_profile *expected =
        profile_of_blob(converted("g:9:1\n 2: 9\n", PH_FORMAT_EXTBINARY, PH_WRITE_MD5));
    expect_same(carried_file(profile_of_blob(hashed), MOVES(move), 0),
                written(expected, PH_FORMAT_EXTBINARY, 0));
    ph_profile_free(expected);
}

static ph_profile *with_symbols(const char *text, const char *const *symbols)
{
    ph_profile *profile = profile_of(text);
    for (; *symbols; symbols++)
        cr_assert_neq(ph_names_intern(&profile->symbols, *symbols, strlen(*symbols)), PH_NONE);
    return profile;
}

Test(carry, lists_no_symbol_that_lost_its_samples)
{
    ph_profile *before = with_symbols("f:9:1\n 1: 9\nrewritten:5:1\n 1: 5\n",
                                      (const char *[]){"f", "rewritten", "old", "cold", NULL});
    ph_profile *after = with_symbols("g:9:1\n 1: 9\n", (const char *[]){"g", "cold", NULL});
    expect_same(carried_file(before,
                             MOVES(RENAMED("f", "g"), EDITED("rewritten", {0, 0, 1}), GONE("old")),
                             PH_WRITE_SYMBOL_LIST),
                written(after, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST));
    ph_profile_free(after);
}

Test(carry, changes_no_byte_without_moves)
{
    for (size_t i = 0; i < COUNT_OF(all_samples); i++)
        expect_same(carried_file(profile_of(all_samples[i]), MOVES(KEPT("main")), 0),
                    converted(all_samples[i], PH_FORMAT_EXTBINARY, 0));
}

static const char *refusal_of(const ph_function_move *moves, size_t cut)
{
    ph_buffer bytes = {0};
    ph_line_moves read;
    ph_error err = {0};
    ph_line_moves_put(&bytes, moves_of(moves));
    ph_line_moves_read(ph_cursor_over(bytes.data, bytes.size - cut), &read, &err);
    ph_line_moves_clear(&read);
    ph_buffer_clear(&bytes);
    return format("%s", err.message);
}

Test(carry, refuses_moves_that_are_malformed)
{
    expect_text(refusal_of(MOVES(EDITED("f", {-4, 0, 2}, {-2, 5, 1}), RENAMED("g", "h")), 0), "");
    expect_contains(refusal_of(MOVES(EDITED("f", {1, 1, 2})), 1), "cut short");
    expect_contains(refusal_of(MOVES(EDITED("f", {1, 1, 2}, {2, 5, 1})), 0), "overlap");
    expect_contains(refusal_of(MOVES(EDITED("f", {1, 1, 0})), 0), "empty");
    expect_contains(refusal_of(MOVES(KEPT("f"), GONE("f")), 0), "twice");
    expect_contains(refusal_of(MOVES(RENAMED("f", "g:1:1\nh")), 0), "not printable");
}
