/* Fragments that merge in a way that is easy to get wrong. */
#include "model/profile.h"
#include "support/bodies.h"
#include "support/daemon.h"

#include <criterion/criterion.h>

static const char lex[] = "lex:80:8\n 1: 8\n 3: 72\n";
static const char lex_twice[] = "lex:160:16\n 1: 16\n 3: 144\n";

/* Pushes a then b to the profile "ab", and b then a to "ba". */
static test_daemon *start_with_both_orders(blob a, blob b)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push_blob(daemon, "ab", a);
    daemon_push_blob(daemon, "ab", b);
    daemon_push_blob(daemon, "ba", b);
    daemon_push_blob(daemon, "ba", a);
    expect_same(daemon_fetch(daemon, "ab/export"), daemon_fetch(daemon, "ba/export"));
    return daemon;
}

static unsigned exported_flags(const test_daemon *daemon, const char *profile)
{
    return ph_profile_flags(body_parse(daemon_fetch(daemon, format("%s/export", profile))));
}

Test(merging, the_checksum_with_more_samples_wins_and_the_other_is_kept)
{
    const char *small = "lex:400:4\n 1: 400\n !CFGChecksum: 9\n";
    const char *large = "lex:700:7\n 2: 700\n !CFGChecksum: 5\n";
    test_daemon *daemon = start_with_both_orders(blob_of(small), blob_of(large));
    expect_text(daemon_text(daemon, "ab"), large);
    expect_field(daemon_query(daemon, "ab/summary"), "/selection/left_out_samples", "400");
    expect_field(daemon_query(daemon, "ba/summary"), "/selection/left_out_samples", "400");

    daemon_restart(daemon);
    daemon_push(daemon, "ab", small);
    expect_text(daemon_text(daemon, "ab"), "lex:800:8\n 1: 800\n !CFGChecksum: 9\n");
    expect_field(daemon_query(daemon, "ab/summary"), "/selection/left_out_samples", "700");
    daemon_stop(daemon);
}

Test(merging, attributes_are_ored)
{
    test_daemon *daemon =
        start_with_both_orders(blob_of("lex:5:1\n 1: 5\n !CFGChecksum: 3\n !Attributes: 2\n"),
                               blob_of("lex:5:1\n 1: 5\n !CFGChecksum: 3\n"));
    expect_text(daemon_text(daemon, "ba"), "lex:10:2\n 1: 10\n !CFGChecksum: 3\n !Attributes: 2\n");
    daemon_stop(daemon);
}

Test(merging, the_fs_flag_is_kept_and_mixing_warns)
{
    blob with_fs = body_extbinary("emit:9:1\n 2.268435457: 9\n", PH_FS_DISCRIMINATORS, 0);
    test_daemon *daemon = start_with_both_orders(with_fs, blob_of(lex));
    expect_count(exported_flags(daemon, "ab"), PH_FS_DISCRIMINATORS);
    expect_field(daemon_query(daemon, "ab/hot"), "/selection/flags", "['fs_discriminators']");

    expect_field(daemon_push_blob(daemon, "fs-first", with_fs), "/warnings", "[]");
    expect_contains(field_json(daemon_push(daemon, "fs-first", lex), "/warnings"), "discriminator");
    expect_field(daemon_push(daemon, "fs-last", lex), "/warnings", "[]");
    expect_contains(field_json(daemon_push_blob(daemon, "fs-last", with_fs), "/warnings"),
                    "discriminator");
    daemon_stop(daemon);
}

Test(merging, the_partial_flag_is_kept)
{
    test_daemon *daemon = start_with_both_orders(body_extbinary(lex, PH_PARTIAL, 0), blob_of(lex));
    expect_count(exported_flags(daemon, "ab"), PH_PARTIAL);
    expect_field(daemon_query(daemon, "ab"), "/builds/0/flags", "['partial']");
    daemon_stop(daemon);
}

Test(merging, hashed_names_are_exported_hashed_and_never_as_text)
{
    test_daemon *daemon = daemon_start(NULL);
    blob hashed = body_extbinary(lex, 0, PH_WRITE_MD5);
    daemon_push_blob(daemon, "app", hashed);
    expect_same(daemon_fetch(daemon, "app/export"), hashed);
    expect_error(daemon_get(daemon, "/v1/profiles/app/export?format=text"), 400, "unsupported",
                 "MD5");
    daemon_stop(daemon);
}

Test(merging, a_hash_and_its_name_are_one_function)
{
    blob hashed = body_extbinary(lex, 0, PH_WRITE_MD5);
    test_daemon *daemon = start_with_both_orders(hashed, blob_of(lex));
    expect_text(daemon_text(daemon, "ab"), lex_twice);

    /* The name also reaches a view that was cached without it, and the store. */
    daemon_push_blob(daemon, "late", hashed);
    daemon_query(daemon, "late/hot");
    daemon_push(daemon, "late", lex);
    expect_text(daemon_text(daemon, "late"), lex_twice);
    daemon_restart(daemon);
    expect_text(daemon_text(daemon, "late"), lex_twice);
    daemon_stop(daemon);
}

Test(merging, new_names_beside_hashes_are_spelled_before_they_are_folded)
{
    test_daemon *daemon = daemon_start("journal: {fold_after: 1h}\n");
    const char *many = "";
    for (int i = 100; i < 200; i++)
        many = format("%s[caller%d:1 @ f%d]:1:1\n 1: 1\n", many, i, i);
    daemon_push(daemon, "alone", many);
    daemon_push(daemon, "app?build=v1", many);
    daemon_push(daemon, "app?build=v2", many);
    daemon_push_blob(daemon, "app?build=v1", body_extbinary("[g]:1:1\n 1: 1\n", 0, PH_WRITE_MD5));
    expect_text(daemon_text(daemon, "app?build=v2"), daemon_text(daemon, "alone"));
    daemon_stop(daemon);
}

static blob lex_with_symbol(const char *symbol)
{
    ph_profile *profile = body_parse(blob_of(lex));
    ph_names_intern(&profile->symbols, symbol, strlen(symbol));
    return body_write(profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
}

Test(merging, symbol_lists_are_united_and_exported_on_request)
{
    blob first = lex_with_symbol("unused_a"), second = lex_with_symbol("unused_b");
    test_daemon *daemon = start_with_both_orders(first, second);
    daemon_restart(daemon);
    expect_same(daemon_fetch(daemon, "ab/export"), body_extbinary(lex_twice, 0, 0));
    blob listed = daemon_fetch(daemon, "ab/export?symbol_list");
    static const char both[] = "unused_a\0unused_b";
    cr_expect_not_null(memmem(listed.data, listed.size, both, sizeof both));
    daemon_stop(daemon);
}

Test(merging, odd_but_valid_text_is_accepted)
{
    static const struct {
        const char *name, *pushed, *exported; /* NULL if as pushed */
    } cases[] = {
        {"zero-counts", "nap:0:0\n 1: 0\n", NULL},
        {"negative-offset", "lex:30:3\n 1: 3\n 65530: 27\n", NULL},
        {"crlf", "lex:80:8\r\n 1: 8\r\n 3: 72\r\n", lex},
        {"byte-order-mark", "\xef\xbb\xbflex:80:8\n 1: 8\n 3: 72\n", lex},
        {"cut-in-a-number", "lex:80:8\n 1: 8\n 3: 7", "lex:80:8\n 1: 8\n 3: 7\n"},
        {"torn-line", "lex:80:8\n 3: emit:20:2\n 1: 20\n", "lex:80:8\n 1: 20\n 3: emit:20:2\n"},
        {"suffixes",
         "run.llvm.7:4:1\n 1: 4\nrun.llvm.8:3:1\n 1: 3\nrun.__uniq.9:2:1\n 1: 2\nrun:1:1\n 1: 1\n",
         NULL},
    };
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        daemon_push(daemon, cases[i].name, cases[i].pushed);
        expect_same_at(cases[i].name, blob_of(daemon_text(daemon, cases[i].name)),
                       blob_of(cases[i].exported ? cases[i].exported : cases[i].pushed));
    }
    daemon_stop(daemon);
}

Test(merging, a_file_without_functions_is_accepted_and_sets_no_kind)
{
    test_daemon *daemon = daemon_start(NULL);
    ph_profile *nothing = ph_profile_new();
    blob empty = body_write(nothing, PH_FORMAT_EXTBINARY, 0);
    ph_profile_free(nothing);

    json_object *reply = daemon_push_blob(daemon, "app", empty);
    expect_field(reply, "/records", "0");
    expect_field(reply, "/kind", "null");
    expect_error(daemon_get(daemon, "/v1/profiles/app/export"), 404, "empty_selection", "");
    expect_same(daemon_fetch(daemon, "app/export?allow_empty"), empty);
    expect_field(daemon_push(daemon, "app", "[main:1 @ lex]:5:1\n 1: 5\n"), "/kind", "'cs-line'");
    daemon_stop(daemon);
}

Test(merging, counts_saturate_with_a_warning)
{
    const char *half = "loop:9223372036854775808:1\n 1: 9223372036854775808\n";
    test_daemon *daemon = daemon_start(NULL);
    expect_field(daemon_push(daemon, "app", half), "/warnings", "[]");
    expect_contains(field_json(daemon_push(daemon, "app", half), "/warnings"), "saturat");
    for (int life = 0; life < 2; life++) {
        expect_contains(daemon_fetch(daemon, "app/head?function=loop").data,
                        "18446744073709551615");
        json_object *answer = daemon_query(daemon, "app/head?function=loop");
        expect_count(field_count(answer, "/functions/0/total_samples"), UINT64_MAX);
        expect_contains(field_json(answer, "/warnings"), "saturat");
        expect_text(daemon_text(daemon, "app"),
                    "loop:18446744073709551615:2\n 1: 18446744073709551615\n");
        daemon_restart(daemon);
    }
    daemon_stop(daemon);
}

Test(merging, a_push_weight_multiplies_every_count)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?weight=3", "lex:7:1\n 1: 2 emit:2\n 2: peek:5\n  1: 5\n");
    expect_text(daemon_text(daemon, "app"), "lex:21:3\n 1: 6 emit:6\n 2: peek:15\n  1: 15\n");
    daemon_stop(daemon);
}
