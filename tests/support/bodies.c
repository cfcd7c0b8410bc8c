#include "support/bodies.h"

#include "base/digest.h"
#include "model/profile.h"
#include "source/map.h"

#include <criterion/criterion.h>
#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

static void release(void *profile)
{
    ph_profile_free(profile);
}

ph_profile *body_parse(blob body)
{
    ph_profile *profile = keep_with(ph_profile_new(), release);
    body_merge(profile, body);
    return profile;
}

void body_merge(ph_profile *profile, blob body)
{
    ph_error err;
    if (ph_profile_add(profile, body.data, body.size, NULL, &err) != PH_OK)
        fail_test("cannot read a profile: %s", err.message);
}

static bool append(void *buffer, const void *data, size_t size)
{
    ph_put_bytes(buffer, data, size);
    return true;
}

blob body_write(const ph_profile *profile, ph_format output, unsigned options)
{
    ph_buffer buffer = {0};
    ph_error err;
    if (ph_profile_write(profile, output, options, append, &buffer, &err) != PH_OK)
        fail_test("cannot write a profile: %s", err.message);
    return keep_buffer(&buffer);
}

blob body_extbinary(const char *text, unsigned flags, unsigned options)
{
    ph_profile *profile = body_parse(blob_of(text));
    profile->flags |= flags;
    return body_write(profile, PH_FORMAT_EXTBINARY, options);
}

blob body_with_symbol(const char *text, const char *symbol)
{
    ph_profile *profile = body_parse(blob_of(text));
    if (ph_names_intern(&profile->symbols, symbol, strlen(symbol)) == PH_NONE)
        fail_test("out of memory");
    return body_write(profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
}

blob body_gzip(blob body)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16 };
    z_stream stream = {.next_in = (const Bytef *)body.data, .avail_in = (uInt)body.size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        fail_test("cannot start zlib");
    stream.avail_out = (uInt)deflateBound(&stream, body.size);
    char *packed = keep_new(stream.avail_out + 1);
    stream.next_out = (Bytef *)packed;
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END || deflateEnd(&stream) != Z_OK)
        fail_test("cannot compress");
    return (blob){packed, stream.total_out};
}

blob body_of_functions(size_t count)
{
    ph_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        char record[64];
        (void)snprintf(record, sizeof record, "step%06zu:1:1\n 1: 1\n", i);
        ph_put_string(&text, record);
    }
    return keep_buffer(&text);
}

const char *body_digest(blob body)
{
    uint8_t hash[SHA256_DIGEST_SIZE];
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, body.size, (const uint8_t *)body.data);
    ph_sha256_digest(&context, hash);

    char base64[BASE64_ENCODE_RAW_LENGTH(SHA256_DIGEST_SIZE) + 1] = {0};
    base64_encode_raw(base64, sizeof hash, hash);
    return format("Content-Digest: sha-256=:%s:", base64);
}

blob body_of_source_map(const char *path, uint32_t last_line)
{
    ph_source_map map = {0};
    cr_assert(ph_source_map_add_text(&map, path, "a\nb\n", 4) == 0);
    cr_assert(ph_source_map_add_function(
        &map, (ph_source_function){"f", "f", 0, 1, .last_line = last_line}));
    ph_buffer bytes = {0};
    ph_source_map_put(&bytes, &map);
    ph_source_map_clear(&map);
    return keep_buffer(&bytes);
}
