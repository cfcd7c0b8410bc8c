/* compression.h: files in gzip, xz, bzip2, zstd or lz4. */
#ifndef PH_FORMATS_CONTAINER_COMPRESSION_H
#define PH_FORMATS_CONTAINER_COMPRESSION_H

#include "base/bytes.h"

#include <profhub/profile.h>

/* "gzip", "xz" and so on, or NULL if the file is not compressed. */
const char *ph_compression_name(const void *data, size_t size);

bool ph_is_gzip(const void *data, size_t size);

/* Undoes one layer of compression, into the empty `out`, which the caller clears. Past `limit`
 * bytes it fails with PH_ELIMIT, having kept only a small part of them. */
ph_status ph_decompress(const void *data, size_t size, size_t limit, ph_buffer *out, ph_error *err);

/* Decompresses only the first `wanted` bytes of a compressed file. False if it has fewer. */
bool ph_decompress_start(const void *data, size_t size, void *out, size_t wanted);

/* The limits for a file of this size, since real profiles shrink far less than bombs. *note
 * follows max_decompressed in a message, to say if it was lowered. */
ph_limits ph_limits_for_size(const ph_limits *limits, size_t file_size, const char **note);

#endif
