/* shape_test.c: records split into a shared shape and their own counts. */
#include "formats/delta/delta.h"
#include "formats/delta/shape.h"
#include "formats/read.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static ph_cursor over(const ph_buffer *buffer)
{
    return ph_cursor_over(buffer->data, buffer->size);
}

static void add_text(ph_profile *profile, const char *text)
{
    ph_error err;
    cr_assert_eq(ph_profile_add(profile, text, strlen(text), NULL, &err), PH_OK, "%s", err.message);
}

/* Takes the profile's records away, and leaves its ids. */
static ph_buffer take_records(ph_profile *profile)
{
    ph_buffer records = {0};
    for (uint32_t id = 0; id < profile->contexts.count; id++) {
        ph_buffer variants = {0};
        ph_put_variants(&variants, profile->contexts.items[id].record);
        if (variants.size) {
            ph_put_varint(&records, id);
            ph_put_varint(&records, variants.size);
            ph_put_bytes(&records, variants.data, variants.size);
        }
        ph_buffer_clear(&variants);
    }
    ph_profile_clear_records(profile);
    return records;
}

static ph_buffer take_shape(ph_profile *profile)
{
    ph_buffer sum = take_records(profile), shape = {0};
    cr_assert(ph_put_shape(&shape, over(&sum)));
    ph_buffer_clear(&sum);
    return shape;
}

/* Returns the bytes of the numbers. */
static size_t expect_round_trip(const ph_buffer *shape, ph_buffer records)
{
    ph_buffer bits = {0}, numbers = {0}, again = {0};
    cr_assert(ph_split_records(&bits, &numbers, over(shape), over(&records)));
    cr_assert(ph_join_records(&again, over(shape), over(&bits), over(&numbers)));
    cr_assert_eq(again.size, records.size);
    cr_assert_eq(memcmp(over(&again).at, over(&records).at, again.size), 0);
    size_t size = numbers.size;
    numbers.size--;
    cr_assert_not(ph_join_records(&again, over(shape), over(&bits), over(&numbers)));
    numbers.size++;
    bits.size--;
    cr_assert_not(ph_join_records(&again, over(shape), over(&bits), over(&numbers)));
    ph_buffer_clear(&bits);
    ph_buffer_clear(&numbers);
    ph_buffer_clear(&again);
    ph_buffer_clear(&records);
    return size;
}

Test(shape, each_part_of_a_sum_comes_back_byte_for_byte)
{
    enum { PARTS = 5 };
    size_t whole = 0, split = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        random_source source = {seed};
        ph_profile *profile = ph_profile_new();
        char *parts[PARTS];
        for (size_t i = 0; i < PARTS; i++) {
            parts[i] = random_profile(&source, (random_kind)(seed % RANDOM_KINDS),
                                      (random_mode)(seed / RANDOM_KINDS % 2));
            add_text(profile, parts[i]);
        }
        ph_buffer shape = take_shape(profile);
        for (size_t i = 0; i < PARTS; i++) {
            add_text(profile, parts[i]);
            ph_buffer records = take_records(profile);
            whole += records.size;
            split += expect_round_trip(&shape, records);
            free(parts[i]);
        }
        ph_buffer_clear(&shape);
        ph_profile_free(profile);
    }
    cr_assert_lt(split, whole * 2 / 3);
}

Test(shape, only_numbers_are_kept_unless_the_shape_lacks_a_line)
{
    ph_profile *profile = ph_profile_new();
    add_text(profile, "f:9:0\n 1: 2 g:2\n 2.3: 3\n 4: h:4\n  1: 4\n");
    ph_buffer shape = take_shape(profile);
    add_text(profile, "f:5:0\n 2.3: 5\n");
    cr_assert_eq(expect_round_trip(&shape, take_records(profile)), 2);
    add_text(profile, "f:5:0\n 2.4: 5\n");
    cr_assert_gt(expect_round_trip(&shape, take_records(profile)), 2);

    add_text(profile, "other:5:0\n 1: 5\n");
    ph_buffer records = take_records(profile), bits = {0}, numbers = {0};
    cr_assert_not(ph_split_records(&bits, &numbers, over(&shape), over(&records)));
    ph_buffer_clear(&records);
    ph_buffer_clear(&bits);
    ph_buffer_clear(&numbers);
    ph_buffer_clear(&shape);
    ph_profile_free(profile);
}
