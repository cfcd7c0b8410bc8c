/* deltas.c: what an aggregator takes from the broker. */
#include "checks.h"
#include "targets.h"

#include "proto/envelope.h"
#include "proto/whole_delta.h"

#include <xxhash.h>

/* Few mutations get past the checksum, so it is added here. */
static void read_as_message(ph_cursor input)
{
    ph_buffer message = {0}, plain = {0};
    ph_put_string(&message, "PHD\1");
    ph_put_u64(&message, XXH3_64bits(input.at, ph_cursor_left(&input)));
    ph_put_bytes(&message, input.at, ph_cursor_left(&input));
    ph_envelope envelope;
    ph_error err;
    ph_status status =
        ph_read_envelope(ph_cursor_over(message.data, message.size), &envelope, &err);
    if (status == PH_OK)
        status = ph_decompress_delta(envelope.bytes, 1 << 20, &plain, &err);
    if (status != PH_OK)
        check_refusal(status, &err);
    ph_buffer_clear(&plain);
    ph_buffer_clear(&message);
}

void fuzz_delta(ph_cursor input)
{
    read_as_message(input);
    ph_whole_delta delta;
    ph_error err;
    ph_status status = ph_read_whole_delta(input, NULL, &delta, &err);
    if (status == PH_OK) {
        ph_profile *profile = ph_profile_new();
        CHECK(ph_merge_whole_delta(profile, &delta));
        CHECK(ph_profile_samples(profile) == delta.total);
        analyse(profile);
        ph_buffer exported = {0};
        put_profile(&exported, profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
        put_profile(&exported, profile, PH_FORMAT_TEXT, 0);
        ph_buffer_clear(&exported);
        ph_profile_free(profile);
    } else {
        check_refusal(status, &err);
    }
    ph_whole_delta_clear(&delta);
}
