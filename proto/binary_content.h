/* binary_content.h: cutting a binary's files into the pieces of binary_piece.h. A function that
 * returns false sets errno. */
#ifndef PH_PROTO_BINARY_CONTENT_H
#define PH_PROTO_BINARY_CONTENT_H

#include "common/sha256.h"
#include "proto/binary_piece.h"

typedef struct {
    int code;  /* descriptors, which the caller closes */
    int debug; /* or -1 */
    int dwp;   /* or -1 */
    uint64_t code_size;
    uint64_t debug_size;
    uint64_t dwp_size;
    ph_sha256_text sha256;
} ph_binary_content;

static inline uint64_t ph_content_size(const ph_binary_content *content)
{
    return content->code_size + content->debug_size + content->dwp_size;
}

/* Set the descriptors, and this sets the rest. */
bool ph_content_measure(ph_binary_content *content);

/* Replaces the buffer's content with that piece, compressed. */
bool ph_content_piece(const ph_binary_content *content, uint64_t number, ph_buffer *out);

#endif
