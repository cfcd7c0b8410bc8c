/* The address file, and addresses as records. */
#include "addresses/file.h"
#include "addresses/records.h"
#include "formats/read.h"
#include "support/bodies.h"
#include "support/expect.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>

#define START "profhub addresses 1\n"
#define APP START "binary ab12 app\n"

/* Clears the addresses. */
static const char *text_of(ph_addresses *addresses)
{
    ph_buffer text = {0};
    ph_addresses_sort(addresses);
    ph_address_file_put(&text, addresses, ph_cursor_over(NULL, 0));
    ph_addresses_clear(addresses);
    return keep_buffer(&text).data;
}

static ph_status read_text(const char *text, ph_addresses *out, ph_error *err)
{
    ph_cursor converted;
    return ph_address_file_read(ph_cursor_over(text, strlen(text)), out, &converted, err);
}

static const char *rewritten(const char *text)
{
    ph_addresses addresses = {0};
    ph_error err;
    cr_assert(ph_is_address_file(text, strlen(text)));
    cr_assert_eq(read_text(text, &addresses, &err), PH_OK, "%s", err.message);
    return text_of(&addresses);
}

Test(addresses, equal_traces_add_up_and_all_is_sorted)
{
    expect_text(rewritten(START "binary cd lib z.so\nS 9 1\nS 8 2\nS 9 18446744073709551615\n"
                                "binary ab12 copy\nT 5 20 30 1\nT 0 10 0 2\nT 1 2 3 0\n"
                                "binary ab12 app\nT 5 20 30 4\nend\n"),
                APP "T 0 10 0 2\nT 5 20 30 5\n"
                    "binary cd lib z.so\nS 8 2\nS 9 18446744073709551615\nend\n");
}

Test(addresses, text_from_other_systems_is_taken)
{
    expect_text(rewritten("\xef\xbb\xbf\r\nprofhub addresses 1\r\n\r\nbinary  AB12\tapp \r\n"
                          "  T 0 1aB 00001FF  3\r\n\n \nend"),
                APP "T 0 1ab 1ff 3\nend\n");
}

Test(addresses, what_cannot_have_run_is_taken_as_unknown)
{
    expect_text(rewritten(APP "T 1 10 f 1\nT 1 20 1001e 1\nT 1 30 1002f 1\n"
                              "T 8000003f 40 40 1\nT 80000050 50 50 1\nend\n"),
                APP
                "T 1 10 0 1\nT 1 20 1001e 1\nT 1 30 0 1\nT 8000003f 40 40 1\nT 0 50 50 1\nend\n");
}

Test(addresses, an_error_has_its_line_and_cause)
{
    const struct {
        const char *text;
        size_t line;
        const char *cause;
    } cases[] = {
        {"profhub addresses 2\nend\n", 1, "the only version"},
        {START "T 1 2 3 4\nend\n", 2, "before the first addresses"},
        {START "\r\n\nbinary abc app\nend\n", 4, "'binary BUILD-ID NAME'"},
        {START "binary xy app\nend\n", 2, "in hex"},
        {START "binary ab\nend\n", 2, "printable name"},
        {START "binary ab a\033b\nend\n", 2, "printable name"},
        {format(START "binary %0130d app\nend\n", 0), 2, "up to 64 bytes"},
        {format(START "binary ab %0256d\nend\n", 0), 2, "up to 255 bytes"},
        {APP "T 1 2 3\nend\n", 3, "'T FROM TO END COUNT'"},
        {APP "T 1 2 3 4 5\nend\n", 3, "'T FROM TO END COUNT'"},
        {APP "T 1 0 3 4\nend\n", 3, "a TO that is not 0"},
        {APP "T 0x1 2 3 4\nend\n", 3, "in hex"},
        {APP "S 10000000000000001 4\nend\n", 3, "'S ADDRESS COUNT'"},
        {APP "S 1 -4\nend\n", 3, "'S ADDRESS COUNT'"},
        {APP "S 1 18446744073709551616\nend\n", 3, "'S ADDRESS COUNT'"},
        {APP "B 1 2 3\nend\n", 3, "a line that starts with"},
        {APP "S 1 2\n", 3, "cut off"},
        {APP "end\n\nS 1 2\n", 5, "after its 'end'"},
        {APP "converted 9\nf:1:1\n", 3, "exactly that many bytes"},
        {APP "S 1 2\nconverted 6\nf:1:1\n", 4, "no 'S' lines"},
    };
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        ph_addresses addresses = {0};
        ph_error err = {0};
        cr_expect_eq(read_text(cases[i].text, &addresses, &err), PH_EFORMAT, "%s", cases[i].text);
        cr_expect_eq(err.line, cases[i].line, "line %zu of %s", err.line, cases[i].text);
        expect_contains(err.message, cases[i].cause);
        ph_addresses_clear(&addresses);
    }
}

static ph_status read_pushed(const char *text, ph_fragment *out, ph_error *err)
{
    return ph_fragment_read_with_addresses(text, strlen(text), NULL, out, err);
}

Test(addresses, only_the_profile_of_a_converted_file_counts)
{
    ph_fragment fragment;
    cr_assert_eq(read_pushed(APP "T 1 2 3 40\nconverted 12\nf:7:1\n 1: 7\n", &fragment, NULL),
                 PH_OK);
    expect_count(ph_profile_samples(fragment.profile), 7);
    ph_addresses kept = {0};
    cr_assert_eq(ph_addresses_from_records(fragment.profile, &kept), PH_OK);
    cr_assert_eq(kept.count, 1);
    expect_count(kept.items->traces[PH_TRACES].count, 0);
    cr_assert_eq(kept.items->traces[PH_CONVERTED_TRACES].count, 1);
    expect_count(kept.items->traces[PH_CONVERTED_TRACES].items->count, 40);
    ph_addresses_clear(&kept);
    ph_profile_free(fragment.profile);
}

Test(addresses, no_pushed_function_may_pass_for_addresses)
{
    const char *record = PH_ADDRESS_PREFIX "T ab12 0 app:7:1\n 1: 7\n";
    const char *const texts[] = {record, "f:7:1\n 1: " PH_ADDRESS_PREFIX "g:7\n  1: 7\n",
                                 format(APP "converted %zu\n%s", strlen(record), record)};
    for (size_t i = 0; i < PH_LENGTH(texts); i++) {
        ph_fragment fragment;
        ph_error err = {0};
        cr_expect_eq(read_pushed(texts[i], &fragment, &err), PH_EFORMAT, "%s", texts[i]);
        expect_contains(err.message, "which is reserved");
    }
}

Test(addresses, a_profile_does_not_take_an_address_file)
{
    static const char text[] = APP "S 1 2\nend\n";
    ph_profile *profile = ph_profile_new();
    ph_error err;
    cr_expect_eq(ph_profile_add(profile, text, strlen(text), NULL, &err), PH_EFORMAT);
    expect_contains(err.message, "push both to a daemon");
    ph_profile_free(profile);
}

/* Close to the edges of pages and of what a record can hold, and few enough to repeat. */
static ph_trace random_trace(random_source *random, ph_trace_kind kind)
{
    static const uint64_t starts[] = {1, 0xfffe, 0x7fffffff, UINT64_MAX - 3};
    static const uint64_t lengths[] = {0, 7, 0xfffe, 0xffff};
    static const int64_t distances[] = {0, -9, INT32_MAX, -INT32_MAX, INT32_MIN};
    uint64_t to = starts[random_below(random, PH_LENGTH(starts))] + random_below(random, 4);
    uint64_t count = random_below(random, 50) ? 1 + random_below(random, 9) : UINT64_MAX - 5;
    if (kind == PH_HITS)
        return (ph_trace){0, to, to, count};
    uint64_t from = to + (uint64_t)distances[random_below(random, PH_LENGTH(distances))];
    uint64_t end = to + lengths[random_below(random, PH_LENGTH(lengths))];
    return (ph_trace){random_below(random, 4) ? from : 0, to, random_below(random, 4) ? end : 0,
                      count};
}

static void add_random_traces(random_source *random, ph_addresses *part, ph_addresses *whole)
{
    for (uint64_t left = random_below(random, 60); left; left--) {
        const char *id = random_below(random, 2) ? "ab12" : "00";
        const char *name = random_below(random, 9) ? "my app" : "copy";
        ph_trace_kind kind = random_below(random, 3) ? PH_TRACES : PH_HITS;
        ph_trace trace = random_trace(random, kind);
        cr_assert(ph_traces_add(&ph_addresses_binary(part, id, name)->traces[kind], trace));
        cr_assert(ph_traces_add(&ph_addresses_binary(whole, id, name)->traces[kind], trace));
    }
}

Test(addresses, parts_that_are_merged_as_records_in_any_order_give_their_sum)
{
    enum { ROUNDS = 100, PARTS = 6 };
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        random_source random = {seed};
        ph_addresses whole = {0}, merged = {0};
        ph_fragment parts[PARTS];
        for (size_t i = 0; i < PARTS; i++) {
            ph_addresses part = {0};
            add_random_traces(&random, &part, &whole);
            cr_assert_eq(read_pushed(text_of(&part), &parts[i], NULL), PH_OK);
        }
        size_t order[PARTS];
        random_order(&random, order, PARTS);
        ph_profile *sum = ph_profile_new();
        for (size_t i = 0; i < PARTS; i++) {
            cr_assert_eq(ph_profile_merge(sum, parts[order[i]].profile, NULL), PH_OK);
            ph_profile_free(parts[order[i]].profile);
        }
        cr_assert_eq(ph_addresses_from_records(sum, &merged), PH_OK);
        cr_assert_str_eq(text_of(&merged), text_of(&whole), "seed %ju", (uintmax_t)seed);
        ph_profile_free(sum);
    }
}
