/* zlib_stream.h: buffers through zlib. */
#ifndef PH_FORMATS_CONTAINER_ZLIB_STREAM_H
#define PH_FORMATS_CONTAINER_ZLIB_STREAM_H

#include "base/bytes.h"

#include <profhub/profile.h>

typedef enum { PH_WRAP_ZLIB, PH_WRAP_GZIP } ph_wrapping;

/* Inflates into the empty `out`, which the caller clears. Past `limit` bytes it fails with
 * PH_ELIMIT, having held only a small part of them. An error's offset is into `data`. */
ph_status ph_inflate(ph_wrapping wrapping, const void *data, size_t size, size_t limit,
                     ph_buffer *out, ph_error *err);

/* Appends a zlib stream at the level that LLVM uses. */
void ph_put_deflated(ph_buffer *out, const void *data, size_t size);

/* A gzip file that is written in pieces. */
typedef struct ph_gzip ph_gzip;

/* Returns NULL when out of memory. */
ph_gzip *ph_gzip_new(void);

/* Appends what is ready of the file, which after the last piece is all. */
void ph_gzip_put(ph_gzip *gzip, ph_buffer *out, const void *data, size_t size, bool is_last);

/* Accepts NULL. */
void ph_gzip_free(ph_gzip *gzip);

#endif
