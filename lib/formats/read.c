#include "formats/read.h"

#include "formats/zlib_stream.h"

ph_limits ph_limits_resolve(const ph_limits *limits)
{
    ph_limits resolved = limits ? *limits : (ph_limits){0};
    if (!resolved.max_decompressed)
        resolved.max_decompressed = (size_t)1 << 30;
    if (!resolved.max_name)
        resolved.max_name = (size_t)64 << 10;
    if (!resolved.max_depth)
        resolved.max_depth = 1024;
    if (resolved.max_depth > PH_DEPTH_CEILING)
        resolved.max_depth = PH_DEPTH_CEILING;
    if (resolved.max_name > INT32_MAX)
        resolved.max_name = INT32_MAX;
    return resolved;
}

void ph_reader_expect_names(ph_reader *reader, size_t count)
{
    enum { MOST_BELIEVED = 1 << 15 };
    ph_names_reserve(&reader->profile->names, count < MOST_BELIEVED ? count : MOST_BELIEVED);
}

ph_status ph_reader_intern(ph_reader *reader, ph_names *names, const char *text, size_t length,
                           uint32_t *id)
{
    if (length == 0)
        return ph_fail(reader->err, PH_EFORMAT, "a name is empty");
    if (length > reader->limits.max_name)
        return ph_fail(reader->err, PH_ELIMIT, "a name of %zu bytes is over the limit of %zu",
                       length, reader->limits.max_name);
    size_t known = names->count;
    *id = ph_names_intern(names, text, length);
    if (*id == PH_NONE)
        return ph_fail_memory(reader->err);
    if (*id == known && !ph_text_is_printable(text, length))
        return ph_fail(reader->err, PH_EFORMAT,
                       "the name '%s' is not UTF-8 without control characters",
                       ph_excerpt_of(text, length).text);
    return PH_OK;
}

static bool starts_with(const void *data, size_t size, const char *magic, size_t magic_size)
{
    return size >= magic_size && memcmp(data, magic, magic_size) == 0;
}

#define MAGIC(literal) (literal), sizeof(literal) - 1

bool ph_is_gzip(const void *data, size_t size)
{
    return starts_with(data, size, MAGIC("\x1f\x8b"));
}

/* Files that people mistake for sample profiles. */
static const struct {
    const char *magic;
    size_t size;
    const char *refusal;
} strangers[] = {
    {MAGIC("\xfflprofi\x81"), "an instrumentation profile, not a sample profile"},
    {MAGIC("\x81rforpl\xff"), "a raw instrumentation profile, not a sample profile"},
    /* With the size of its header, in a file and in a pipe: the letters alone could be a name. */
    {MAGIC("PERFILE2\x68\0"), "a perf.data file: convert it with llvm-profgen"},
    {MAGIC("PERFILE2\x10\0"), "a perf.data file: convert it with llvm-profgen"},
    {MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"),
     "a legacy gperftools profile, which cannot be read"},
    {MAGIC("\177ELF"), "an ELF program, not a profile"},
    {MAGIC("\xff\xfe"), "UTF-16 text: save it as UTF-8"},
    {MAGIC("\xfe\xff"), "UTF-16 text: save it as UTF-8"},
    {MAGIC("\x1f\x8b"), "gzip-compressed twice"},
};

static ph_status read_plain(ph_reader *reader, const void *data, size_t size)
{
    if (ph_is_binary(data, size))
        return ph_read_binary(reader, data, size);
    if (ph_is_gcov(data, size))
        return ph_read_gcov(reader, data, size);
    for (size_t i = 0; i < PH_LENGTH(strangers); i++) {
        if (starts_with(data, size, strangers[i].magic, strangers[i].size)) {
            ph_error_set(reader->err, "the file is %s", strangers[i].refusal);
            reader->err->has_offset = true;
            return PH_EFORMAT;
        }
    }
    if (ph_is_pprof(data, size))
        return ph_read_pprof(reader, data, size);
    return ph_read_text(reader, size ? data : "", size);
}

static ph_status read_gzip(ph_reader *reader, const void *data, size_t size)
{
    ph_buffer plain = {0};
    ph_status status =
        ph_inflate(PH_WRAP_GZIP, data, size, reader->limits.max_decompressed, &plain, reader->err);
    if (status == PH_ELIMIT)
        ph_error_set(reader->err, "once decompressed, it is over the limit of %zu bytes%s",
                     reader->limits.max_decompressed, reader->limit_note);
    if (status == PH_OK)
        status = read_plain(reader, plain.data, plain.size);
    ph_buffer_clear(&plain);
    return status;
}

/* Real profiles shrink up to 35-fold and bombs a thousandfold. Inflating one up to the full limit,
 * only to refuse it, would take seconds. */
static void limit_expansion(ph_reader *reader, size_t file_size)
{
    enum { MOST_TIMES = 200, ALWAYS_ALLOWED = 32 << 20 };
    uint64_t most =
        ph_count_max(ph_count_scale(file_size, (ph_weight){MOST_TIMES, 1}), ALWAYS_ALLOWED);
    bool lowers = most < reader->limits.max_decompressed;
    if (lowers)
        reader->limits.max_decompressed = most;
    reader->limit_note = lowers ? " for a file of its size: send it uncompressed" : "";
}

/* A few bytes of a file can stand for a hundred in memory, so its size alone bounds too little. */
static size_t memory_limit(const ph_limits *limits)
{
    size_t twice = ph_count_add(limits->max_decompressed, limits->max_decompressed);
    return ph_count_max(twice, (size_t)16 << 20);
}

ph_status ph_fragment_read(const void *data, size_t size, const ph_limits *limits, ph_fragment *out,
                           ph_error *err)
{
    *out = (ph_fragment){0};
    ph_error unwanted;
    ph_reader reader = {ph_profile_new(), ph_limits_resolve(limits), .err = err ? err : &unwanted};
    if (!reader.profile)
        return ph_fail_memory(err);
    reader.profile->names.skip_guids = true;
    limit_expansion(&reader, size);
    ph_arena *samples = &reader.profile->arena;
    samples->limit = memory_limit(&reader.limits);

    ph_status status =
        ph_is_gzip(data, size) ? read_gzip(&reader, data, size) : read_plain(&reader, data, size);
    if (samples->hit_limit)
        status = ph_fail(err, PH_ELIMIT, "its samples are over the limit of %zu bytes in memory%s",
                         samples->limit, reader.limit_note);
    samples->limit = 0;
    if (status != PH_OK) {
        ph_profile_free(reader.profile);
        return status;
    }
    if (!reader.profile->records)
        reader.profile->flags &= ~(unsigned)PH_KIND_FLAGS;
    *out = (ph_fragment){reader.profile, reader.skipped_sections, reader.vague_samples};
    return PH_OK;
}

ph_status ph_profile_add(ph_profile *profile, const void *data, size_t size,
                         const ph_limits *limits, ph_error *err)
{
    ph_fragment fragment;
    ph_status status = ph_fragment_read(data, size, limits, &fragment, err);
    if (status == PH_OK)
        status = ph_profile_merge(profile, fragment.profile, err);
    ph_profile_free(fragment.profile);
    return status;
}
