/* whole_delta_test.c: the deltas that travel between daemons, and their envelopes. */
#include "formats/read.h"
#include "proto/delta_batch.h"
#include "proto/envelope.h"
#include "proto/fleet_command.h"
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

/* Also writes the fragments, one after the other, to `alone`. */
static blob batch_of(const blob *bodies, size_t count, ph_buffer *alone)
{
    ph_batch_writer writer = {0};
    for (size_t i = 0; i < count; i++) {
        ph_fragment read;
        cr_assert_eq(ph_fragment_read(bodies[i].data, bodies[i].size, NULL, &read, NULL), PH_OK);
        ph_whole_delta delta = {{"app", "1.0", "batch", 7200, 7200000, PH_METHOD_UNKNOWN},
                                1,
                                .tables = read.profile,
                                .origin = {i + 1, i ? "host" : NULL, "a.prof", 7300, i, 12, 3 * i}};
        ph_buffer samples = {0};
        ph_put_delta_samples(&samples, read.profile, &delta.records);
        delta.samples = ph_cursor_over(samples.data, samples.size);
        ph_put_whole_delta(alone, &delta);
        ph_batch_add(&writer, &delta);
        ph_buffer_clear(&samples);
        ph_whole_delta_clear(&delta);
    }
    ph_buffer out = {0};
    ph_put_batch(&out, &writer);
    ph_batch_writer_clear(&writer);
    return keep_buffer(&out);
}

static ph_status try_batch(blob bytes, const ph_limits *limits, ph_buffer *alone)
{
    ph_delta_batch batch;
    ph_status status =
        ph_read_delta_batch(ph_cursor_over(bytes.data, bytes.size), limits, &batch, &(ph_error){0});
    for (size_t i = 0; alone && status == PH_OK && i < batch.deltas.count; i++)
        ph_put_whole_delta(alone, &batch.deltas.items[i]);
    ph_delta_batch_clear(&batch);
    return status;
}

Test(delta_batch, gives_back_each_fragment_as_it_was)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        random_source random = {seed};
        blob bodies[5];
        for (size_t i = 0; i < PH_LENGTH(bodies); i++) {
            char *text = keep_with(
                random_profile(&random, (random_kind)(seed % RANDOM_KINDS), RANDOM_AGREEING), free);
            bodies[i] = i % 2 ? body_extbinary(text, 0, PH_WRITE_MD5) : blob_of(text);
        }
        ph_buffer before = {0};
        ph_buffer after = {0};
        cr_assert_eq(try_batch(batch_of(bodies, PH_LENGTH(bodies), &before), NULL, &after), PH_OK);
        expect_same(keep_buffer(&after), keep_buffer(&before));
    }
}

Test(delta_batch, has_a_name_once_and_keeps_to_the_limit_when_expanded)
{
    enum { NAME = 2000, COPIES = 8 };
    blob bodies[COPIES];
    for (size_t i = 0; i < COPIES; i++)
        bodies[i] = blob_of(format("f%0*d:1:1\n 1: 1\n", NAME, 0));
    ph_buffer alone = {0};
    blob batch = batch_of(bodies, COPIES, &alone);
    cr_expect_lt(batch.size, 2 * NAME);
    cr_expect_eq(try_batch(batch, &(ph_limits){.max_decompressed = alone.size}, NULL), PH_OK);
    cr_expect_eq(try_batch(batch, &(ph_limits){.max_decompressed = alone.size - 1}, NULL),
                 PH_ELIMIT);
    ph_buffer_clear(&alone);
}

Test(delta_batch, one_that_is_cut_is_refused_and_one_that_is_changed_does_no_harm)
{
    ph_buffer alone = {0};
    blob batch =
        batch_of((blob[]){blob_of("[a:1 @ b]:4:1\n 1: 4 c:4\n"), blob_of("[c:1 @ a]:1:1\n 1: 1\n")},
                 2, &alone);
    ph_buffer_clear(&alone);
    for (size_t at = 0; at < batch.size; at++) {
        cr_expect_eq(try_batch((blob){batch.data, at}, NULL, NULL), PH_EFORMAT, "at %zu", at);
        char *changed = memcpy(keep_new(batch.size), batch.data, batch.size);
        for (unsigned bit = 0; bit < 8; bit++) {
            changed[at] = (char)(batch.data[at] ^ 1 << bit);
            try_batch((blob){changed, batch.size}, NULL, NULL);
        }
    }
}

Test(fleet_command, is_read_whole_or_not_at_all)
{
    ph_buffer bytes = {0};
    ph_put_fleet_command(
        &bytes, &(ph_fleet_command){
                    "app",
                    {(uint64_t[]){7, INT64_MAX}, 2, 2},
                    {{&(ph_drop_target){NULL, "batch"}, 1, 1}, PH_ALL_METHODS, 0, INT64_MAX, 9000},
                    .pin = {5, -6, "v2"}});
    ph_fleet_command read;
    for (size_t size = 0; size < bytes.size; size++) {
        cr_expect_eq(ph_read_fleet_command(ph_cursor_over(bytes.data, size), &read, NULL),
                     PH_EFORMAT);
        ph_fleet_command_clear(&read);
    }
    cr_assert_eq(ph_read_fleet_command(ph_cursor_over(bytes.data, bytes.size), &read, NULL), PH_OK);
    expect_count(read.retracted.items[1], INT64_MAX);
    cr_expect_null(read.drop.targets.items[0].build);
    expect_text(read.drop.targets.items[0].workload, "batch");
    cr_expect(read.drop.until == INT64_MAX && read.drop.received_before == 9000 &&
              read.pin.origin == -6);
    expect_text(read.pin.build, "v2");
    ph_fleet_command_clear(&read);
    ph_buffer_clear(&bytes);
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
