#include "formats/container/zlib_stream.h"

#include "base/error.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

/* Output beyond KEPT_UNMEASURED is first only counted, so that a bomb costs no memory. */
enum { STEP = 256 * 1024, KEPT_UNMEASURED = 32 * 1024 * 1024 };

typedef struct {
    ph_wrapping wrapping;
    const uint8_t *data;
    size_t size;
    size_t limit;
} source;

static ph_status fail_damaged(const source *in, const z_stream *stream, int code, ph_error *err)
{
    const char *what = in->wrapping == PH_WRAP_GZIP ? "gzip" : "zlib";
    if (code == Z_MEM_ERROR)
        return ph_fail_memory(err);
    if (code == Z_BUF_ERROR)
        ph_error_set(err, "the %s data is truncated", what);
    else
        ph_error_set(err, "the %s data is damaged: %s", what, stream->msg ? stream->msg : "");
    if (err) {
        err->offset = (size_t)(stream->next_in - in->data);
        err->has_offset = true;
    }
    return PH_EFORMAT;
}

/* Keeps about `keep` bytes of the output and counts them all. */
static ph_status inflate_keeping(const source *in, size_t keep, ph_buffer *out, size_t *total,
                                 ph_error *err)
{
    z_stream stream = {.next_in = in->data};
    if (inflateInit2(&stream, in->wrapping == PH_WRAP_GZIP ? MAX_WBITS + 16 : MAX_WBITS) != Z_OK)
        return ph_fail_memory(err);

    ph_status status = PH_OK;
    for (*total = 0; status == PH_OK;) {
        if (!ph_buffer_reserve(out, STEP)) {
            status = ph_fail_memory(err);
            break;
        }
        size_t left = in->size - (size_t)(stream.next_in - in->data);
        stream.avail_in = left < UINT_MAX ? (uInt)left : UINT_MAX;
        stream.next_out = out->data + out->size;
        stream.avail_out = STEP;
        int code = inflate(&stream, Z_NO_FLUSH);
        *total += STEP - stream.avail_out;
        if (*total <= keep)
            out->size = *total;

        if (*total > in->limit)
            status =
                ph_fail(err, PH_ELIMIT,
                        "once decompressed, the file is over the limit of %zu bytes", in->limit);
        else if (code == Z_STREAM_END && stream.next_in == in->data + in->size)
            break;
        else if (code == Z_STREAM_END)
            inflateReset(&stream); /* concatenated gzip files are one file */
        else if (code != Z_OK)
            status = fail_damaged(in, &stream, code, err);
    }
    inflateEnd(&stream);
    return status;
}

ph_status ph_inflate(ph_wrapping wrapping, const void *data, size_t size, size_t limit,
                     ph_buffer *out, ph_error *err)
{
    assert(!out->size);
    const source in = {wrapping, data, size, limit};
    size_t total = 0;
    ph_status status = inflate_keeping(&in, KEPT_UNMEASURED, out, &total, err);
    if (status != PH_OK || total == out->size)
        return status;
    ph_buffer_clear(out);
    ph_buffer_reserve(out, total + STEP);
    return inflate_keeping(&in, total, out, &total, err);
}

void ph_put_deflated(ph_buffer *out, const void *data, size_t size)
{
    uLongf packed = compressBound(size);
    if (!ph_buffer_reserve(out, packed))
        return;
    if (compress2(out->data + out->size, &packed, data, size, Z_BEST_COMPRESSION) == Z_OK)
        out->size += packed;
    else
        out->failed = true;
}

struct ph_gzip {
    z_stream stream;
};

ph_gzip *ph_gzip_new(void)
{
    enum { MEMORY_LEVEL = 8 };
    ph_gzip *gzip = calloc(1, sizeof *gzip);
    if (gzip && deflateInit2(&gzip->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16,
                             MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
        return gzip;
    free(gzip);
    return NULL;
}

void ph_gzip_put(ph_gzip *gzip, ph_buffer *out, const void *data, size_t size, bool is_last)
{
    z_stream *stream = &gzip->stream;
    stream->next_in = data;
    for (bool more = true; more && ph_buffer_reserve(out, STEP);) {
        uInt offered = size < UINT_MAX ? (uInt)size : UINT_MAX;
        stream->avail_in = offered;
        stream->next_out = out->data + out->size;
        stream->avail_out = STEP;
        deflate(stream, is_last && offered == size ? Z_FINISH : Z_NO_FLUSH);
        size -= offered - stream->avail_in;
        out->size += STEP - stream->avail_out;
        more = size || !stream->avail_out;
    }
}

void ph_gzip_free(ph_gzip *gzip)
{
    if (gzip)
        deflateEnd(&gzip->stream);
    free(gzip);
}
