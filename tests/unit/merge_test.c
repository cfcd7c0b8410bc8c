/* The merge rules, each in both orders. */
#include "crafted.h"
#include "samples.h"

#include "model/merge.h"

enum { SUMMARY_PARTIAL = 1, SUMMARY_FS = 4, SUMMARY_PREINLINED = 0x10, SYMBOLS_ROW = 5 };

/* Checks that the other order gives the same profile. */
static ph_profile *merged(blob first, blob second)
{
    ph_profile *forwards = profile_of_blob(first);
    ph_profile *backwards = profile_of_blob(second);
    add_blob(forwards, second);
    add_blob(backwards, first);
    blob a = written(forwards, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
    blob b = written(backwards, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
    cr_expect(blobs_equal(a, b), "the order matters");
    cr_expect_eq(ph_profile_left_out(forwards), ph_profile_left_out(backwards));
    ph_profile_free(backwards);
    return forwards;
}

static void expect_merge(const char *first, const char *second, const char *result,
                         uint64_t left_out)
{
    ph_profile *profile = merged(blob_of(first), blob_of(second));
    expect_profile(profile, result);
    cr_expect_eq(ph_profile_left_out(profile), left_out, "%s", result);
    ph_profile_free(profile);
}

Test(merge, raw_counts_add)
{
    expect_merge("f:10:1\n 1: 2 g:3\n 1: vtables T:1\n 2: g:4\n  1: 5\nh:1:1\n",
                 "f:20:2\n 1: 3 k:9 g:4\n 1: vtables T:2\n 1.1: 7\n 2: g:5\n  1: 6\n 2: k:1\n",
                 "f:30:3\n 1: 5 k:9 g:7\n 1: vtables T:3 \n 1.1: 7\n 2: g:9\n  1: 11\n 2: k:1\n"
                 "h:1:1\n",
                 0);
    expect_merge("[f:1 @ g]:1:1\n[f:2 @ g]:5:0\n", "[f:1 @ g]:2:2\n[g]:1:0\n",
                 "[f:2 @ g]:5:0\n[f:1 @ g]:3:3\n[g]:1:0\n", 0);
}

Test(merge, counts_saturate)
{
#define EVERY_COUNT(n) "f:" n ":" n "\n 1: " n " g:" n "\n 2: g:" n "\n"
    blob half = blob_of(EVERY_COUNT("9223372036854775808"));
    ph_profile *profile = profile_of_blob(half);
    cr_expect_not(profile->saturated);
    add_blob(profile, half);
    expect_profile(profile, EVERY_COUNT(LARGEST));
    cr_expect(profile->saturated);
    ph_profile_free(profile);
}

Test(merge, the_version_with_the_most_samples_is_used)
{
    expect_merge("f:100:1\n 1: 100\n !CFGChecksum: 9\n !Attributes: 1\n",
                 "f:9000:2\n 2: 9000\n !CFGChecksum: 1\n", "f:9000:2\n 2: 9000\n !CFGChecksum: 1\n",
                 100);
    expect_merge("[f:1 @ g]:5:0\n !CFGChecksum: 1\n[g]:2:0\n !CFGChecksum: 1\n",
                 "[f:1 @ g]:3:0\n !CFGChecksum: 2\n[g]:4:0\n !CFGChecksum: 2\n",
                 "[f:1 @ g]:5:0\n !CFGChecksum: 1\n[g]:4:0\n !CFGChecksum: 2\n", 5);
}

Test(merge, the_larger_checksum_wins_a_tie)
{
    expect_merge("f:5:1\n !CFGChecksum: " LARGEST "\n", "f:5:2\n !CFGChecksum: 1\n",
                 "f:5:1\n !CFGChecksum: " LARGEST "\n", 5);
}

Test(merge, an_outvoted_version_is_kept_and_can_win_later)
{
    ph_profile *profile = profile_of("f:3:0\n 1: 3\n !CFGChecksum: 1\n");
    add_blob(profile, blob_of("f:5:0\n 2: 5\n !CFGChecksum: 2\n"));
    add_blob(profile, blob_of("f:3:0\n 1: 3\n !CFGChecksum: 1\n"));
    expect_profile(profile, "f:6:0\n 1: 6\n !CFGChecksum: 1\n");
    cr_expect_eq(ph_profile_left_out(profile), 5);
    ph_profile_free(profile);
}

Test(merge, inlinees_have_versions_of_their_own)
{
    expect_merge("f:10:0\n 1: g:7\n  1: 7\n  !CFGChecksum: 2\n !CFGChecksum: 1\n",
                 "f:10:0\n 1: g:4\n  2: 4\n  !CFGChecksum: 3\n !CFGChecksum: 1\n",
                 "f:20:0\n 1: g:7\n  1: 7\n  !CFGChecksum: 2\n !CFGChecksum: 1\n", 4);
}

Test(merge, checksum_0_is_a_version)
{
    expect_merge("f:10:0\n 1: g:7\n !CFGChecksum: 1\n",
                 "f:10:0\n 1: g:4\n  !CFGChecksum: 3\n !CFGChecksum: 1\n",
                 "f:20:0\n 1: g:7\n  !CFGChecksum: 0\n !CFGChecksum: 1\n", 4);
}

Test(merge, samples_inside_an_outvoted_version_are_left_out_once)
{
    expect_merge("f:10:0\n 1: g:7\n  !CFGChecksum: 2\n 1: g:3\n  !CFGChecksum: 3\n"
                 " !CFGChecksum: 1\n",
                 "f:50:0\n !CFGChecksum: 4\n", "f:50:0\n !CFGChecksum: 4\n", 10);
}

Test(merge, attributes_are_ored)
{
    expect_merge("f:1:0\n 1: g:1\n  !Attributes: 1\n",
                 "f:1:0\n 1: g:1\n  !Attributes: 4\n !Attributes: 2\n",
                 "f:2:0\n 1: g:2\n  !Attributes: 5\n !Attributes: 2\n", 0);
}

Test(merge, flags_are_ored_and_written)
{
    blob first = with_summary_flags("f:1:0\n", SUMMARY_FS);
    blob second = with_summary_flags("g:1:0\n", SUMMARY_PARTIAL | SUMMARY_PREINLINED);
    ph_profile *profile = merged(first, second);
    add_blob(profile, blob_of("h:1:0\n"));
    blob file = written(profile, PH_FORMAT_EXTBINARY, 0);
    ph_profile *again = profile_of_blob(file);
    cr_expect_eq(ph_profile_flags(again), PH_FS_DISCRIMINATORS | PH_PARTIAL | PH_PREINLINED);
    ph_profile_free(again);
    ph_profile_free(profile);
}

Test(merge, a_hash_joins_its_name_in_every_role)
{
    blob hashed = converted("f:1:0\n 1: 1 g:1\n 2: h:1\n", PH_FORMAT_EXTBINARY, PH_WRITE_MD5);
    ph_profile *profile = merged(hashed, blob_of("h:5:0\n 1: 5 f:5\n 2: g:5\nf:2:0\n 2: h:2\n"));
    expect_profile(profile, "h:5:0\n 1: 5 f:5\n 2: g:5\nf:3:0\n 1: 1 g:1\n 2: h:3\n");
    ph_profile_free(profile);
}

static blob with_symbols(blob symbols)
{
    return craft_extbinary((crafted_section[]){{NAMES, 0, BYTES(NAMES_F_G)},
                                               {PROFILES, 0, BYTES(FUNCTION_F)},
                                               {SYMBOLS, 0, symbols},
                                               {0}});
}

static blob symbols_in(blob file)
{
    return (blob){file.data + load_u64(file, table_position(SYMBOLS_ROW, ROW_OFFSET)),
                  load_u64(file, table_position(SYMBOLS_ROW, ROW_SIZE))};
}

Test(merge, symbol_lists_are_united_and_written_on_request)
{
    blob first = with_symbols(BYTES('z', 0, 'b', 0));
    blob second = with_symbols(BYTES(0, 'a', 0, 'z', 0));
    ph_profile *profile = merged(first, second);
    blob with = written(profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
    blob without = written(profile, PH_FORMAT_EXTBINARY, 0);
    cr_expect(blobs_equal(symbols_in(with), BYTES('a', 0, 'b', 0, 'z', 0)));
    cr_expect_eq(symbols_in(without).size, 0);
    ph_profile_free(profile);
}

Test(merge, another_kind_is_refused_and_changes_nothing)
{
    static const char *const kinds[][2] = {
        {line_sample, "line-based without contexts"},
        {probe_sample, "probe-based without contexts"},
        {cs_line_sample, "line-based with contexts"},
        {cs_probe_sample, "probe-based with contexts"},
    };
    for (size_t first = 0; first < COUNT_OF(kinds); first++) {
        ph_profile *profile = profile_of(kinds[first][0]);
        unsigned flags = ph_profile_flags(profile);
        for (size_t second = 0; second < COUNT_OF(kinds); second++) {
            if (second == first)
                continue;
            ph_error err = {0};
            cr_expect_eq(try_add(profile, blob_of(kinds[second][0]), NULL, &err), PH_EKIND);
            cr_expect(strstr(err.message, kinds[first][1]) && strstr(err.message, kinds[second][1]),
                      "%s", err.message);
        }
        expect_profile(profile, kinds[first][0]);
        cr_expect_eq(ph_profile_flags(profile), flags);
        ph_profile_free(profile);
    }
}

Test(merge, a_file_without_functions_has_no_kind)
{
    blob empty = craft_extbinary(
        (crafted_section[]){{SUMMARY, OWN_FLAG(2), BYTES(EMPTY_SUMMARY)}, {PROFILES, 0, {0}}, {0}});
    ph_profile *profile = merged(empty, blob_of(probe_sample));
    expect_profile(profile, probe_sample);
    ph_profile_free(profile);
}

Test(merge, a_copy_has_every_version_and_is_independent)
{
    ph_profile *profile = profile_of("f:3:0\n !CFGChecksum: 1\nf:5:0\n !CFGChecksum: 2\n");
    ph_profile *copy = ph_profile_copy(profile);
    add_blob(copy, blob_of("f:3:0\n !CFGChecksum: 1\n"));
    expect_profile(profile, "f:5:0\n !CFGChecksum: 2\n");
    ph_profile_free(profile);
    expect_profile(copy, "f:6:0\n !CFGChecksum: 1\n");
    ph_profile_free(copy);
}

Test(merge, a_weight_rounds_to_nearest_and_saturates)
{
    ph_profile *profile = profile_of("f:" LARGEST ":1\n 1: 3 g:2\n 2: g:5\n  1: 0\n");
    ph_profile_scale(profile, (ph_weight){3, 2});
    expect_profile(profile, "f:" LARGEST ":2\n 1: 5 g:3\n 2: g:8\n  1: 0\n");
    ph_profile_free(profile);
}
