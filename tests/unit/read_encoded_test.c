/* read_encoded_test.c: encoding a file while it is read gives what encoding it afterwards does. */
#include "common/memory.h"
#include "formats/read_encoded.h"
#include "support/expect.h"
#include "support/files.h"

#include <criterion/criterion.h>

enum { FUNCTIONS = 600, LINES = 60 };

/* Large enough to be encoded in several parts. */
static blob large_text(const char *first, const char *header, const char *footer, const char *last)
{
    ph_buffer text = {0};
    ph_put_string(&text, first);
    for (int i = 0; i < FUNCTIONS; i++) {
        ph_put_string(&text, header);
        ph_put_format(&text, "f%d%s:%d:1\n", i, *header == '[' ? "]" : "", 1000 + i);
        for (int line = 1; line <= LINES; line++)
            ph_put_format(&text, " %d.%d: %ju callee%d:7\n", line, line % 3,
                          (uintmax_t)1 << (line + i) % 50, (line + i) % 9);
        ph_put_string(&text, footer);
    }
    ph_put_string(&text, last);
    return keep_buffer(&text);
}

static bool append(void *buffer, const void *data, size_t size)
{
    ph_put_bytes(buffer, data, size);
    return true;
}

static blob as_extbinary(blob text)
{
    ph_profile *profile = ph_profile_new();
    ph_buffer file = {0};
    cr_assert_eq(ph_profile_add(profile, text.data, text.size, NULL, NULL), PH_OK);
    cr_assert_eq(ph_profile_write(profile, PH_FORMAT_EXTBINARY, 0, append, &file, NULL), PH_OK);
    ph_profile_free(profile);
    return keep_buffer(&file);
}

static void expect_same_encoding(blob file)
{
    ph_fragment whole;
    ph_fragment read;
    ph_encoded_samples found;
    cr_assert_eq(ph_fragment_read(file.data, file.size, NULL, &whole, NULL), PH_OK);
    ph_encoded_samples wanted = ph_encode_samples(whole.profile);
    cr_assert_eq(ph_fragment_read_encoded(file.data, file.size, NULL, &read, &found, NULL), PH_OK);

    cr_expect_eq(read.profile->flags, whole.profile->flags);
    cr_expect_eq(read.report.saturated, whole.report.saturated);
    cr_expect_eq(read.report.is_empty, whole.report.is_empty);
    cr_expect_eq(found.total, wanted.total);
    cr_expect_eq(found.lines, wanted.lines);
    cr_assert_eq(found.records.count, wanted.records.count);
    cr_expect_arr_eq(found.records.items, wanted.records.items,
                     wanted.records.count * sizeof(ph_delta_record));
    cr_assert_eq(found.bytes.size, wanted.bytes.size);
    cr_expect_arr_eq(found.bytes.data, wanted.bytes.data, wanted.bytes.size);
    ph_encoded_samples_clear(&found);
    ph_encoded_samples_clear(&wanted);
    ph_profile_free(read.profile);
    ph_profile_free(whole.profile);
}

Test(read_encoded, a_large_file_gets_the_same_bytes)
{
    blob text = large_text("", "", " 99: inlined:5\n  1: 5\n", "");
    expect_same_encoding(text);
    expect_same_encoding(as_extbinary(text));
}

Test(read_encoded, a_caller_may_come_after_its_callees)
{
    expect_same_encoding(large_text("", "[main:1 @ ", "", "[main]:5:1\n 1: 5\n"));
}

Test(read_encoded, checksums_that_follow_the_functions_reach_them)
{
    expect_same_encoding(as_extbinary(large_text("", "", " !CFGChecksum: 77\n", "")));
}

Test(read_encoded, checksums_of_inlinees_alone_are_ignored)
{
    expect_same_encoding(large_text("", "", " 99: inlined:5\n  1: 5\n  !CFGChecksum: 77\n", ""));
}

Test(read_encoded, repeats_add_up_near_and_far)
{
    const char huge[] = "huge:18446744073709551614:1\n 1: 5\n";
    expect_same_encoding(large_text(format("%s%s", huge, huge), "", "", ""));
    expect_same_encoding(large_text(huge, "", "", huge));
    expect_same_encoding(large_text(format("f%d:1:1\n 1: 1\n", FUNCTIONS / 2), "", "", ""));
}

Test(read_encoded, what_is_already_encoded_counts_towards_the_limit_on_memory)
{
    ph_buffer text = {0};
    for (int i = 0; i < 20000; i++) {
        ph_put_format(&text, "f%d:1:1\n", i);
        for (int line = 1; line < 10; line++)
            ph_put_format(&text, " %d: g:1\n", line);
    }
    blob file = keep_buffer(&text);
    ph_fragment read;
    ph_encoded_samples samples;
    ph_error err;
    const ph_limits limits = {.max_decompressed = 1};
    cr_assert_eq(ph_fragment_read_encoded(file.data, file.size, &limits, &read, &samples, &err),
                 PH_ELIMIT);
    cr_expect_str_eq(err.message,
                     "the file's samples are over the limit of 16777216 bytes in memory");
}
