/* sha256.h: the hash that names exports and snapshots, in hexadecimal. */
#ifndef PH_COMMON_SHA256_H
#define PH_COMMON_SHA256_H

#include <nettle/sha2.h>

typedef struct {
    char text[2 * SHA256_DIGEST_SIZE + 1];
} ph_sha256_text;

ph_sha256_text ph_sha256_finish(struct sha256_ctx *hash);
ph_sha256_text ph_sha256_of(const void *data, size_t size);

#endif
