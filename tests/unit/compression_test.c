/* Compressed sections, and files in gzip. */
#include "crafted.h"
#include "samples.h"

#include "base/index.h"
#include "formats/container/zlib_stream.h"

enum { COMPRESSED = 1, FUNCTION_F_BYTES = 9 };

static blob with_compressed_profiles(blob section)
{
    return craft_extbinary((crafted_section[]){{SUMMARY, 0, BYTES(EMPTY_SUMMARY)},
                                               {NAMES, 0, BYTES(NAMES_F_G)},
                                               {PROFILES, COMPRESSED, section},
                                               {0}});
}

static blob declaring(blob content, uint64_t declared)
{
    blob section = craft_compressed(content, declared);
    blob file = with_compressed_profiles(section);
    return file;
}

Test(compressed_section, is_read)
{
    blob file = declaring(BYTES(FUNCTION_F), FUNCTION_F_BYTES);
    expect_reads_as(file, "f:9:1\n 2: 5\n");
}

Test(compressed_section, must_have_the_size_that_it_declares)
{
    static const uint64_t sizes[] = {0, FUNCTION_F_BYTES - 1, FUNCTION_F_BYTES + 1, 1 << 25};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        blob file = declaring(BYTES(FUNCTION_F), sizes[i]);
        expect_refused(file, NULL, PH_EFORMAT, "the size that it declares");
    }
}

Test(compressed_section, a_huge_declared_size_is_over_the_limit)
{
    blob file = declaring(BYTES(FUNCTION_F), UINT64_MAX);
    expect_refused(file, NULL, PH_ELIMIT, "over the limit of 33554432 bytes");
}

Test(compressed_section, damage_is_noticed)
{
    blob file = declaring(BYTES(FUNCTION_F), FUNCTION_F_BYTES);
    writable(file)[file.size - 1] ^= 1;
    expect_refused(file, NULL, PH_EFORMAT, "zlib data is damaged");
}

Test(compressed_section, an_error_inside_points_at_the_section)
{
    blob file = declaring(BYTES(0, 5, 0, 0, 0), 5);
    ph_error err = expect_refused(file, NULL, PH_EFORMAT, "name index 5");
    cr_expect_geq(err.offset, load_u64(file, table_position(2, ROW_OFFSET)));
    cr_expect_lt(err.offset, file.size);
}

Test(compressed_section, all_share_one_limit)
{
    blob section = craft_compressed(BYTES(FUNCTION_F), FUNCTION_F_BYTES);
    blob file = craft_extbinary((crafted_section[]){{NAMES, 0, BYTES(NAMES_F_G)},
                                                    {PROFILES, COMPRESSED, section},
                                                    {PROFILES, COMPRESSED, section},
                                                    {0}});
    ph_limits limits = {.max_decompressed = 2 * FUNCTION_F_BYTES};
    ph_profile *profile = ph_profile_new();
    cr_expect_eq(try_add(profile, file, &limits, NULL), PH_OK);
    limits.max_decompressed--;
    expect_refused(file, &limits, PH_ELIMIT, "over the limit of 17 bytes");
    ph_profile_free(profile);
}

Test(gzip, may_hold_any_format)
{
    static const ph_format formats[] = {PH_FORMAT_TEXT, PH_FORMAT_BINARY, PH_FORMAT_EXTBINARY};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        blob plain = converted(line_sample, formats[i], 0);
        blob packed = craft_gzip(plain);
        expect_reads_as(packed, line_sample);
    }
}

/* A member for each text, then `trailer` as it is. */
static blob members_of(const char *first, const char *second, const char *trailer)
{
    blob members[] = {craft_gzip(blob_of(first)), craft_gzip(blob_of(second))};
    blob file;
    FILE *out = start_blob(&file);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        fwrite(members[i].data, 1, members[i].size, out);
    fputs(trailer, out);
    finish_blob(out, &file);
    return file;
}

Test(gzip, members_make_one_file)
{
    blob file = members_of("f:9:1\n 2: 1", "23\n", "");
    expect_reads_as(file, "f:9:1\n 2: 123\n");
}

Test(gzip, bytes_after_the_last_member_are_refused)
{
    blob file = members_of("f:9:1\n", "g:1:1\n", "h:1:1\n");
    expect_refused(file, NULL, PH_EFORMAT, "gzip data is damaged");
}

Test(gzip, errors_in_the_text_keep_their_line)
{
    blob file = members_of("f:9:1\n", " 1: 1\n oops\n", "");
    cr_expect_eq(expect_refused(file, NULL, PH_EFORMAT, "oops").line, 3);
}

Test(gzip, of_nothing_is_an_empty_file)
{
    blob file = craft_gzip(blob_of(""));
    expect_refused(file, NULL, PH_EFORMAT, "empty");
}

Test(gzip, twice_is_refused)
{
    blob once = craft_gzip(blob_of(line_sample));
    blob twice = craft_gzip(once);
    expect_refused(twice, NULL, PH_EFORMAT, "compressed twice");
}

Test(gzip, a_wrong_checksum_is_refused_with_or_without_an_error_to_fill)
{
    blob file = craft_gzip(blob_of(line_sample));
    writable(file)[file.size - 5] ^= 1;
    cr_expect(expect_refused(file, NULL, PH_EFORMAT, "gzip data is damaged").has_offset);

    ph_buffer plain = {0};
    cr_expect_eq(ph_inflate(PH_WRAP_GZIP, file.data, file.size, SIZE_MAX, &plain, NULL),
                 PH_EFORMAT);
    ph_buffer_clear(&plain);
}

/* Large enough to be measured before it is kept. */
Test(gzip, a_large_file_is_read_up_to_the_limit_and_a_bomb_is_not_kept)
{
    enum { SIZE = 48 << 20 };
    static const char last[] = "\nf:9:1\n";
    char *text = keep_new(SIZE + 1);
    memset(text, '#', SIZE);
    expect_refused(craft_gzip((blob){text, SIZE}), NULL, PH_ELIMIT, "for a file of its size");

    /* Enough noise that it does not shrink a hundredfold. */
    for (size_t i = 1; i < 1 << 20; i++)
        text[i] = (char)('0' + ph_hash_pair(i, 0) % 64);
    memcpy(text + SIZE - strlen(last), last, sizeof last);
    blob file = craft_gzip((blob){text, SIZE});

    ph_profile *profile = ph_profile_new();
    cr_expect_eq(try_add(profile, file, &(ph_limits){.max_decompressed = SIZE}, NULL), PH_OK);
    expect_profile(profile, "f:9:1\n");
    expect_refused(file, &(ph_limits){.max_decompressed = 1000}, PH_ELIMIT, "limit of 1000 bytes");

    ph_buffer held = {0};
    cr_expect_eq(ph_inflate(PH_WRAP_GZIP, file.data, file.size, SIZE - 1, &held, NULL), PH_ELIMIT);
    cr_expect_leq(held.size, 32 << 20);
    ph_buffer_clear(&held);
    ph_profile_free(profile);
}
