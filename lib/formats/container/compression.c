/* compression.c: libarchive decodes, but is told the method. Left to choose, it stacks up to 25
 * decoders, and only the output of the last one could be held to a limit.
 *
 * A decoder touches its window only as it fills it, so the limit on the output bounds that too. */
#include "formats/container/compression.h"

#include "formats/container/zlib_stream.h"
#include "formats/shared/magic.h"
#include "formats/shared/reader.h"

#include <archive.h>
#include <assert.h>
#include <errno.h>

/* Output beyond KEPT_UNMEASURED is first only counted, so that a bomb is never held. */
enum { STEP = 256 << 10, KEPT_UNMEASURED = 32 << 20 };

typedef struct {
    const char *magic;
    size_t magic_size;
    const char *name;
    int filter;
} compression;

static const compression compressions[] = {
    {PH_MAGIC("\x1f\x8b"), "gzip", ARCHIVE_FILTER_GZIP},
    {PH_MAGIC("\3757zXZ\0"), "xz", ARCHIVE_FILTER_XZ},
    {PH_MAGIC("\x28\xb5\x2f\xfd"), "zstd", ARCHIVE_FILTER_ZSTD},
    {PH_MAGIC("\x50\x2a\x4d\x18"), "zstd", ARCHIVE_FILTER_ZSTD}, /* from pzstd */
    {PH_MAGIC("\x04\x22\x4d\x18"), "lz4", ARCHIVE_FILTER_LZ4},
    {PH_MAGIC("\x02\x21\x4c\x18"), "lz4", ARCHIVE_FILTER_LZ4}, /* from lz4 -l */
};

/* "BZh" could start a function's name, so the mark of a block or of the end has to follow. */
static bool is_bzip2(const char *data, size_t size)
{
    enum { HEADER = 4 };
    return size > HEADER && ph_starts_with(data, size, PH_MAGIC("BZh")) &&
           (ph_starts_with(data + HEADER, size - HEADER, PH_MAGIC("1AY&SY")) ||
            ph_starts_with(data + HEADER, size - HEADER, PH_MAGIC("\x17rE8P\x90")));
}

static const compression *compression_of(const void *data, size_t size)
{
    static const compression bzip2 = {.name = "bzip2", .filter = ARCHIVE_FILTER_BZIP2};
    for (size_t i = 0; i < PH_LENGTH(compressions); i++) {
        if (ph_starts_with(data, size, compressions[i].magic, compressions[i].magic_size))
            return &compressions[i];
    }
    return is_bzip2(data, size) ? &bzip2 : NULL;
}

bool ph_is_gzip(const void *data, size_t size)
{
    return ph_starts_with(data, size, PH_MAGIC("\x1f\x8b"));
}

const char *ph_compression_name(const void *data, size_t size)
{
    const compression *method = compression_of(data, size);
    return method ? method->name : NULL;
}

static ph_status fail_damaged(struct archive *decoder, const compression *method, ph_error *err)
{
    if (archive_errno(decoder) == ENOMEM)
        return ph_fail_memory(err);
    const char *cause = archive_error_string(decoder);
    return ph_fail(err, PH_EFORMAT, "the %s data is truncated or damaged%s%s", method->name,
                   cause ? ": " : "", cause ? cause : "");
}

/* The caller frees *decoder whatever this returns. */
static ph_status open_decoder(const void *data, size_t size, struct archive **decoder,
                              ph_error *err)
{
    const compression *method = compression_of(data, size);
    struct archive_entry *only_entry;
    *decoder = archive_read_new();
    if (!*decoder)
        return ph_fail_memory(err);
    /* A warning here means that libarchive would run another program. */
    if (archive_read_support_filter_by_code(*decoder, method->filter) != ARCHIVE_OK)
        return ph_fail(err, PH_EFORMAT, "this system's libarchive lacks %s: decompress the file",
                       method->name);
    if (archive_read_append_filter(*decoder, method->filter) != ARCHIVE_OK ||
        archive_read_support_format_raw(*decoder) != ARCHIVE_OK ||
        archive_read_support_format_empty(*decoder) != ARCHIVE_OK ||
        archive_read_open_memory(*decoder, data, size) != ARCHIVE_OK ||
        archive_error_string(*decoder))
        return fail_damaged(*decoder, method, err);
    int code = archive_read_next_header(*decoder, &only_entry);
    if (code == ARCHIVE_EOF)
        return ph_fail(err, PH_EFORMAT, "the file is empty once decompressed");
    return code == ARCHIVE_OK ? PH_OK : fail_damaged(*decoder, method, err);
}

typedef struct {
    const void *data;
    size_t size;
    size_t limit;
} source;

/* Keeps about `keep` bytes of the output and counts them all. */
static ph_status decode_keeping(const source *in, size_t keep, ph_buffer *out, size_t *total,
                                ph_error *err)
{
    const compression *method = compression_of(in->data, in->size);
    struct archive *decoder;
    ph_status status = open_decoder(in->data, in->size, &decoder, err);
    *total = 0;
    for (la_ssize_t got = 1; status == PH_OK && got;) {
        if (!ph_buffer_reserve(out, STEP)) {
            status = ph_fail_memory(err);
            break;
        }
        got = archive_read_data(decoder, out->data + out->size, STEP);
        *total += got > 0 ? (size_t)got : 0;
        if (got < 0)
            status = fail_damaged(decoder, method, err);
        else if (*total > in->limit)
            status =
                ph_fail(err, PH_ELIMIT,
                        "once decompressed, the file is over the limit of %zu bytes", in->limit);
        else if (*total <= keep)
            out->size = *total;
    }
    /* The decoders of bzip2 and lz4 stop in silence at what they do not know. */
    if (status == PH_OK && archive_filter_bytes(decoder, -1) < (la_int64_t)in->size)
        status = ph_fail(err, PH_EFORMAT, "other bytes follow the %s data", method->name);
    archive_read_free(decoder);
    return status;
}

ph_status ph_decompress(const void *data, size_t size, size_t limit, ph_buffer *out, ph_error *err)
{
    assert(compression_of(data, size) && !out->size);
    /* libarchive does not check gzip's checksum. */
    if (ph_is_gzip(data, size))
        return ph_inflate(PH_WRAP_GZIP, data, size, limit, out, err);
    const source in = {data, size, limit};
    size_t total = 0;
    ph_status status = decode_keeping(&in, KEPT_UNMEASURED, out, &total, err);
    if (status != PH_OK || total == out->size)
        return status;
    ph_buffer_clear(out);
    ph_buffer_reserve(out, total + STEP);
    return decode_keeping(&in, total, out, &total, err);
}

bool ph_decompress_start(const void *data, size_t size, void *out, size_t wanted)
{
    struct archive *decoder;
    bool filled = open_decoder(data, size, &decoder, NULL) == PH_OK &&
                  archive_read_data(decoder, out, wanted) == (la_ssize_t)wanted;
    archive_read_free(decoder);
    return filled;
}

/* Real profiles shrink up to 35-fold and bombs a thousandfold. Inflating one up to the full limit,
 * only to refuse it, would take seconds. */
ph_limits ph_limits_for_size(const ph_limits *limits, size_t file_size, const char **note)
{
    enum { MOST_TIMES = 200, ALWAYS_ALLOWED = 32 << 20 };
    ph_limits resolved = ph_limits_resolve(limits);
    uint64_t most =
        ph_count_max(ph_count_scale(file_size, (ph_weight){MOST_TIMES, 1}), ALWAYS_ALLOWED);
    bool lowers = most < resolved.max_decompressed;
    if (lowers)
        resolved.max_decompressed = most;
    *note = lowers ? " for a file of its size: send it uncompressed" : "";
    return resolved;
}
