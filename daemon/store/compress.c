#include "daemon/store/compress.h"

#include <zstd.h>

void store_compress(database *db, ph_cursor plain, ph_buffer *out)
{
    /* Counts hardly repeat, so higher levels gain under 1%. */
    enum { LEVEL = 1 };
    db->compressor = db->compressor ? db->compressor : must_have(ZSTD_createCCtx());
    size_t most = ZSTD_compressBound(ph_cursor_left(&plain));
    size_t size = 0;
    bool done = ph_buffer_reserve(out, most);
    if (done) {
        size = ZSTD_compressCCtx(db->compressor, out->data + out->size, most, plain.at,
                                 ph_cursor_left(&plain), LEVEL);
        done = !ZSTD_isError(size);
    }
    out->size += done ? size : 0;
    db_check_decoded(db, done ? PH_OK : PH_ENOMEM, "");
}

static bool append_frame(database *db, ph_cursor *in, ph_buffer *out, const char *what)
{
    db->decompressor = db->decompressor ? db->decompressor : must_have(ZSTD_createDCtx());
    size_t frame = ZSTD_findFrameCompressedSize(in->at, ph_cursor_left(in));
    unsigned long long size = ZSTD_getFrameContentSize(in->at, ph_cursor_left(in));
    ph_status status = ZSTD_isError(frame) || size > UINT32_MAX ? PH_EFORMAT
                       : ph_buffer_reserve(out, size + 1)       ? PH_OK
                                                                : PH_ENOMEM;
    if (status == PH_OK &&
        ZSTD_decompressDCtx(db->decompressor, out->data + out->size, size, in->at, frame) != size)
        status = PH_EFORMAT;
    if (status == PH_OK) {
        out->size += size;
        in->at += frame;
    }
    db_check_decoded(db, status, what);
    return status == PH_OK;
}

bool store_decompress(database *db, ph_cursor *in, ph_buffer *out, const char *what)
{
    out->size = 0;
    return append_frame(db, in, out, what);
}

bool store_decompress_rest(database *db, ph_cursor in, ph_buffer *out, const char *what)
{
    bool done = store_decompress(db, &in, out, what);
    while (done && ph_cursor_left(&in))
        done = append_frame(db, &in, out, what);
    return done;
}
