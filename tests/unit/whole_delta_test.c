/* whole_delta_test.c: the deltas that travel between daemons, and their envelopes. */
#include "formats/read.h"
#include "proto/envelope.h"
#include "proto/whole_delta.h"
#include "support/bodies.h"
#include "support/expect.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static blob encoded(const char *text)
{
    ph_fragment read;
    cr_assert_eq(ph_fragment_read(text, strlen(text), NULL, &read, NULL), PH_OK);
    ph_whole_delta delta = {{"app", "1.0", "batch", 7200, 7200000 + 1234, PH_METHOD_UNKNOWN},
                            3,
                            .tables = read.profile};
    ph_buffer samples = {0};
    ph_buffer out = {0};
    ph_put_delta_samples(&samples, read.profile, &delta.records);
    delta.samples = ph_cursor_over(samples.data, samples.size);
    ph_put_whole_delta(&out, &delta);
    ph_buffer_clear(&samples);
    ph_whole_delta_clear(&delta);
    return keep_buffer(&out);
}

/* What is read must also merge. */
static ph_status merge_into(ph_profile *profile, blob bytes, const ph_limits *limits)
{
    ph_whole_delta delta;
    ph_status status =
        ph_read_whole_delta(ph_cursor_over(bytes.data, bytes.size), limits, &delta, &(ph_error){0});
    cr_assert(status != PH_OK || ph_merge_whole_delta(profile, &delta));
    ph_whole_delta_clear(&delta);
    return status;
}

static ph_status try_reading(blob bytes, const ph_limits *limits)
{
    ph_profile *profile = ph_profile_new();
    ph_status status = merge_into(profile, bytes, limits);
    ph_profile_free(profile);
    return status;
}

Test(whole_delta, merges_as_its_fragments_do)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        random_source random = {seed};
        ph_profile *direct = ph_profile_new();
        ph_profile *carried = ph_profile_new();
        for (size_t i = 0; i < 4; i++) {
            char *text =
                random_profile(&random, (random_kind)(seed % RANDOM_KINDS), RANDOM_CONFLICTING);
            body_merge(direct, blob_of(text));
            cr_assert_eq(merge_into(carried, encoded(text), NULL), PH_OK);
            free(text);
        }
        expect_same(body_write(carried, PH_FORMAT_EXTBINARY, 0),
                    body_write(direct, PH_FORMAT_EXTBINARY, 0));
        ph_profile_free(carried);
        ph_profile_free(direct);
    }
}

Test(whole_delta, one_that_is_cut_is_refused_and_one_that_is_changed_does_no_harm)
{
    blob whole = encoded("main:9:1\n 1: 4 f:4\n 2.1: g:5\n  1: 5\nf:4:4\n 1: 4\n");
    for (size_t at = 0; at < whole.size; at++) {
        cr_expect_eq(try_reading((blob){whole.data, at}, NULL), PH_EFORMAT, "at %zu", at);
        char *changed = memcpy(keep_new(whole.size), whole.data, whole.size);
        for (unsigned bit = 0; bit < 8; bit++) {
            changed[at] = (char)(whole.data[at] ^ 1 << bit);
            try_reading((blob){changed, whole.size}, NULL);
        }
    }
}

Test(whole_delta, keeps_to_the_limits)
{
    blob deep = encoded("[a:1 @ b:1 @ longer]:1:1\n 1: 1\n");
    blob nested = encoded("a:1:0\n 1: b:1\n  1: c:1\n   1: d:1\n    1: 1\n");
    cr_expect_eq(try_reading(deep, &(ph_limits){.max_depth = 3, .max_name = 6}), PH_OK);
    cr_expect_eq(try_reading(deep, &(ph_limits){.max_depth = 2}), PH_ELIMIT);
    cr_expect_eq(try_reading(deep, &(ph_limits){.max_name = 5}), PH_ELIMIT);
    cr_expect_eq(try_reading(nested, &(ph_limits){.max_depth = 3}), PH_OK);
    cr_expect_neq(try_reading(nested, &(ph_limits){.max_depth = 2}), PH_OK);
}

Test(envelope, notices_any_changed_bit)
{
    ph_buffer message = {0};
    ph_put_envelope(&message,
                    &(ph_envelope){{{1, 2}, 300}, 10, 7, "host", ph_cursor_over("abc", 3)});
    ph_envelope read;
    ph_cursor all = ph_cursor_over(message.data, message.size);
    cr_assert_eq(ph_read_envelope(all, &read, NULL), PH_OK);
    expect_text(read.host, "host");
    cr_expect(read.id.number == 300 && read.size == 10 && read.start == 7);
    for (size_t bit = 0; bit < message.size * 8; bit++) {
        message.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        cr_expect_eq(ph_read_envelope(all, &read, NULL), PH_EFORMAT);
        message.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    ph_buffer_clear(&message);
}

Test(envelope, a_bomb_is_refused_before_it_takes_memory)
{
    enum { SIZE = 1 << 20 };
    ph_buffer packed = {0};
    ph_buffer plain = {0};
    ph_compress_delta(&packed, &(ph_buffer){.data = keep_new(SIZE), .size = SIZE});
    ph_cursor frame = ph_cursor_over(packed.data, packed.size);
    cr_expect_eq(ph_decompress_delta(frame, SIZE - 1, &plain, NULL), PH_ELIMIT);
    expect_count(plain.capacity, 0);
    cr_expect_eq(ph_decompress_delta(frame, SIZE, &plain, NULL), PH_OK);
    expect_count(plain.size, SIZE);
    ph_buffer_clear(&plain);
    ph_buffer_clear(&packed);
}
