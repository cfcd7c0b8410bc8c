/* digest.h: finishing a hash of Nettle's, in the same way in Nettle 3 and Nettle 4. */
#ifndef PH_BASE_DIGEST_H
#define PH_BASE_DIGEST_H

#include <nettle/md5.h>
#include <nettle/sha2.h>
#include <nettle/version.h>

/* Nettle 4 has dropped the length argument, and always writes the whole digest. */
#if NETTLE_VERSION_MAJOR >= 4
#define PH_DIGEST_ARGUMENTS(hash, size, out) hash, out
#else
#define PH_DIGEST_ARGUMENTS(hash, size, out) hash, size, out
#endif

static inline void ph_sha256_digest(struct sha256_ctx *hash, uint8_t out[SHA256_DIGEST_SIZE])
{
    sha256_digest(PH_DIGEST_ARGUMENTS(hash, SHA256_DIGEST_SIZE, out));
}

static inline void ph_md5_of(const void *data, size_t size, uint8_t out[MD5_DIGEST_SIZE])
{
    struct md5_ctx hash;
    md5_init(&hash);
    md5_update(&hash, size, (const uint8_t *)data);
    md5_digest(PH_DIGEST_ARGUMENTS(&hash, MD5_DIGEST_SIZE, out));
}

#endif
