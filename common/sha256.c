#include "common/sha256.h"

#include "base/digest.h"

#include <nettle/base16.h>

ph_sha256_text ph_sha256_finish(struct sha256_ctx *hash)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    ph_sha256_text out = {""};
    ph_sha256_digest(hash, digest);
    base16_encode_update(out.text, sizeof digest, digest);
    return out;
}

ph_sha256_text ph_sha256_of(const void *data, size_t size)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, size, data);
    return ph_sha256_finish(&hash);
}
