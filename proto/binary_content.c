#include "proto/binary_content.h"

#include "base/array.h"
#include "common/must.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_piece(const ph_binary_content *content, uint64_t number, ph_buffer *out)
{
    const int files[] = {content->code, content->debug, content->dwp};
    const uint64_t sizes[] = {content->code_size, content->debug_size, content->dwp_size};
    uint64_t at = number * PH_PIECE_BYTES;
    uint64_t end = MIN(at + PH_PIECE_BYTES, ph_content_size(content));
    out->size = 0;
    must(ph_buffer_reserve(out, end - at) && out->data);
    while (at < end) {
        uint8_t *into = out->data + out->size;
        size_t i = 0;
        uint64_t offset = at;
        for (; i + 1 < PH_LENGTH(files) && offset >= sizes[i]; i++)
            offset -= sizes[i];
        ssize_t size = pread(files[i], into, MIN(end - at, sizes[i] - offset), (off_t)offset);
        if (size <= 0) {
            errno = size ? errno : ENODATA;
            return false;
        }
        out->size += (size_t)size;
        at += (uint64_t)size;
    }
    return true;
}

bool ph_content_measure(ph_binary_content *content)
{
    struct stat code, debug = {0}, dwp = {0};
    if (fstat(content->code, &code) != 0 ||
        (content->debug >= 0 && fstat(content->debug, &debug) != 0) ||
        (content->dwp >= 0 && fstat(content->dwp, &dwp) != 0))
        return false;
    content->code_size = (uint64_t)code.st_size;
    content->debug_size = (uint64_t)debug.st_size;
    content->dwp_size = (uint64_t)dwp.st_size;
    struct sha256_ctx hasher;
    sha256_init(&hasher);
    ph_buffer plain = {0};
    bool done = true;
    for (uint64_t i = 0; done && i < ph_piece_count(ph_content_size(content)); i++) {
        done = read_piece(content, i, &plain);
        sha256_update(&hasher, plain.size, plain.data);
    }
    ph_buffer_clear(&plain);
    content->sha256 = ph_sha256_finish(&hasher);
    return done;
}

bool ph_content_piece(const ph_binary_content *content, uint64_t number, ph_buffer *out)
{
    ph_buffer plain = {0};
    bool done = read_piece(content, number, &plain);
    if (done)
        ph_piece_compress(out, ph_cursor_over(plain.data, plain.size));
    must(!out->failed);
    ph_buffer_clear(&plain);
    return done;
}
