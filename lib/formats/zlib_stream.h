/* zlib_stream.h: whole buffers through zlib. */
#ifndef PH_FORMATS_ZLIB_STREAM_H
#define PH_FORMATS_ZLIB_STREAM_H

#include "base/bytes.h"

#include <profhub/profile.h>

typedef enum { PH_WRAP_ZLIB, PH_WRAP_GZIP } ph_wrapping;

/* Inflates into the empty `out`, which the caller clears. Past `limit` bytes it fails with
 * PH_ELIMIT, having held only a small part of them. An error's offset is into `data`. */
ph_status ph_inflate(ph_wrapping wrapping, const void *data, size_t size, size_t limit,
                     ph_buffer *out, ph_error *err);

/* Appends a zlib stream at the level that LLVM uses. */
void ph_put_deflated(ph_buffer *out, const void *data, size_t size);

#endif
