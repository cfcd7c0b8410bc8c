#include "support/bodies.h"

#include "model/profile.h"

#include <sha2.h>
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
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t hash[SHA256_DIGEST_LENGTH + 1] = {0};
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)body.data, body.size);
    SHA256Final(hash, &context);

    char base64[44] = {0};
    for (unsigned bit = 0; bit < SHA256_DIGEST_LENGTH * 8; bit += 6) {
        unsigned pair = (unsigned)hash[bit / 8] << 8 | hash[bit / 8 + 1];
        base64[bit / 6] = digits[pair >> (10 - bit % 8) & 63];
    }
    return format("Content-Digest: sha-256=:%s=:", base64);
}
