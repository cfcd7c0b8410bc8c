/* profiles.c: sample and instrumentation profiles, as files. */
#include "checks.h"
#include "targets.h"

#include "formats/container/archive.h"
#include "formats/container/compression.h"
#include "formats/instr/instr.h"

#include <profhub/io.h>

static const ph_limits limits = {.max_decompressed = 1 << 20};

/* NULL if it is refused. */
static ph_profile *try_read(const void *data, size_t size, const ph_limits *within)
{
    ph_profile *profile = ph_profile_new();
    ph_error err;
    ph_status status = ph_profile_add(profile, data, size, within, &err);
    if (status == PH_OK)
        return profile;
    check_refusal(status, &err);
    ph_profile_free(profile);
    return NULL;
}

static bool discard(void *closure, const void *data, size_t size)
{
    (void)closure;
    (void)data;
    (void)size;
    return true;
}

/* Raw binary has no attributes, though its summary follows them. */
static bool loses_attributes(const ph_profile *profile, ph_format format)
{
    unsigned lost = 0;
    ph_profile_write_with_losses(profile, format, 0, discard, NULL, &lost, NULL);
    return lost & PH_LOST_ATTRIBUTES;
}

static void check_round_trip(const ph_profile *profile, ph_format format, unsigned options)
{
    ph_buffer first = {0}, second = {0};
    if (!put_profile(&first, profile, format, options))
        return;
    ph_profile *again = try_read(first.data, first.size, NULL);
    CHECK(again);
    CHECK(put_profile(&second, again, format, options));
    /* As in LLVM, text tells of probes only by a checksum other than 0. */
    bool loses_probes = format == PH_FORMAT_TEXT && (profile->flags & ~again->flags & PH_PROBES);
    CHECK(same_bytes(&first, &second) || loses_probes || loses_attributes(profile, format));
    ph_profile_free(again);
    ph_buffer_clear(&first);
    ph_buffer_clear(&second);
}

void fuzz_profile(ph_cursor input)
{
    ph_profile *profile = try_read(input.at, ph_cursor_left(&input), &limits);
    if (!profile)
        return;
    analyse(profile);
    check_round_trip(profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
    check_round_trip(profile, PH_FORMAT_BINARY, 0);
    /* Empty text is refused, and text repeats some vtable counts, as LLVM's does. */
    if (profile->records)
        check_round_trip(profile, PH_FORMAT_TEXT, PH_WRITE_NO_VTABLES);
    ph_profile_free(profile);
}

/* Appends nothing for a file that is refused. */
static void put_as_read(ph_buffer *out, const void *data, size_t size)
{
    ph_profile *profile = try_read(data, size, &limits);
    if (profile)
        put_profile(out, profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
    ph_profile_free(profile);
}

/* Few mutations get past gzip's checksum, so plain input is wrapped here, in two members. */
void fuzz_gzip(ph_cursor input)
{
    size_t size = ph_cursor_left(&input);
    ph_buffer packed = {0}, direct = {0}, unwrapped = {0};
    put_as_read(&direct, input.at, size);
    if (!ph_is_gzip(input.at, size)) {
        put_gzip(&packed, input.at, size / 2);
        put_gzip(&packed, input.at + size / 2, size - size / 2);
        put_as_read(&unwrapped, packed.data, packed.size);
        CHECK(same_bytes(&direct, &unwrapped));
    }
    ph_buffer_clear(&packed);
    ph_buffer_clear(&direct);
    ph_buffer_clear(&unwrapped);
}

/* Appends nothing if the archive or a member is refused. */
static void put_merge_of_members(ph_buffer *out, ph_cursor input)
{
    ph_profile *sum = ph_profile_new();
    ph_archive *archive;
    ph_archive_member member;
    ph_status status = ph_archive_open(input.at, ph_cursor_left(&input), &limits, &archive, NULL);
    while (status == PH_OK && (status = ph_archive_next(archive, &member, NULL)) == PH_OK &&
           member.path)
        status = ph_profile_add(sum, member.data, member.size, &limits, NULL);
    if (status == PH_OK)
        put_profile(out, sum, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
    ph_archive_close(archive);
    ph_profile_free(sum);
}

void fuzz_archive(ph_cursor input)
{
    ph_buffer whole = {0}, merged = {0};
    put_as_read(&whole, input.at, ph_cursor_left(&input));
    if (whole.size && ph_is_archive(input.at, ph_cursor_left(&input))) {
        put_merge_of_members(&merged, input);
        CHECK(same_bytes(&whole, &merged));
    }
    ph_buffer_clear(&whole);
    ph_buffer_clear(&merged);
}

static bool rewrite_instr(ph_cursor text, ph_buffer *out)
{
    ph_instr_profile profile;
    ph_error err;
    ph_status status = ph_instr_read((const char *)text.at, ph_cursor_left(&text), &profile, &err);
    if (status == PH_OK)
        ph_instr_write(&profile, out);
    else
        check_refusal(status, &err);
    ph_instr_clear(&profile);
    return status == PH_OK;
}

void fuzz_instr(ph_cursor input)
{
    ph_buffer first = {0}, second = {0};
    if (rewrite_instr(input, &first)) {
        CHECK(rewrite_instr(ph_cursor_over(first.data, first.size), &second));
        CHECK(same_bytes(&first, &second));
    }
    ph_buffer_clear(&first);
    ph_buffer_clear(&second);
}
