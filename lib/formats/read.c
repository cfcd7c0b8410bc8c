#include "formats/read.h"

#include "formats/archive.h"
#include "formats/compression.h"
#include "formats/foreign.h"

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

bool ph_is_gzip(const void *data, size_t size)
{
    return ph_starts_with(data, size, PH_MAGIC("\x1f\x8b"));
}

static ph_status refuse_foreign(ph_reader *reader, const char *refusal)
{
    ph_error_set(reader->err, "the file is %s", refusal);
    reader->err->has_offset = true;
    return PH_EFORMAT;
}

static ph_status read_profile(ph_reader *reader, const void *data, size_t size)
{
    if (ph_is_binary(data, size))
        return ph_read_binary(reader, data, size);
    if (ph_is_gcov(data, size))
        return ph_read_gcov(reader, data, size);
    const char *refusal = ph_foreign_by_magic(data, size);
    if (refusal)
        return refuse_foreign(reader, refusal);
    ph_status status = ph_is_pprof(data, size) ? ph_read_pprof(reader, data, size)
                                               : ph_read_text(reader, size ? data : "", size);
    if (status == PH_EFORMAT && !reader->profile->contexts.count)
        refusal = ph_foreign_by_content(data, size);
    return refusal ? refuse_foreign(reader, refusal) : status;
}

static ph_status read_file(ph_reader *reader, const void *data, size_t size);

/* A few bytes of a file can stand for a hundred in memory, so its size alone bounds too little. */
static size_t memory_limit(const ph_limits *limits)
{
    size_t twice = ph_count_add(limits->max_decompressed, limits->max_decompressed);
    return ph_count_max(twice, (size_t)16 << 20);
}

/* Gives the reader a new profile, which the caller frees whatever this returns. */
static ph_status read_into_new_profile(ph_reader *reader, const void *data, size_t size)
{
    reader->profile = ph_profile_new();
    if (!reader->profile)
        return ph_fail_memory(reader->err);
    reader->profile->names.skip_guids = true;
    ph_arena *samples = &reader->profile->arena;
    samples->limit = memory_limit(&reader->limits);
    ph_status status = read_file(reader, data, size);
    if (samples->hit_limit)
        status = ph_fail(reader->err, PH_ELIMIT,
                         "its samples are over the limit of %zu bytes in memory%s", samples->limit,
                         reader->limit_note);
    samples->limit = 0;
    if (!reader->profile->records)
        reader->profile->flags &= ~(unsigned)PH_KIND_FLAGS;
    return status;
}

/* Keeps the line or offset, which count within the member. */
static void name_member(ph_error *err, const char *path)
{
    const ph_error cause = *err;
    ph_error_set(err, "'%s' in the archive: %s", PH_SHOW(path), cause.message);
    err->line = cause.line;
    err->offset = cause.offset;
    err->has_offset = cause.has_offset;
}

static ph_status add_member(ph_reader *reader, const ph_archive_member *member)
{
    ph_profile *sum = reader->profile;
    ph_status status = read_into_new_profile(reader, member->data, member->size);
    if (status == PH_OK)
        status = ph_profile_merge(sum, reader->profile, reader->err);
    /* Contexts without a record take no room in the arena. */
    sum->arena.hit_limit |= sum->arena.bytes + ph_contexts_bytes(&sum->contexts) > sum->arena.limit;
    if (sum->arena.hit_limit)
        status = PH_ELIMIT;
    if (sum->hit_max_variants)
        status =
            ph_fail(reader->err, PH_ELIMIT,
                    "a function has over %d checksums in the archive: push its files one by one",
                    PH_MAX_VARIANTS);
    ph_profile_free(reader->profile);
    reader->profile = sum;
    if (status != PH_OK && !sum->arena.hit_limit)
        name_member(reader->err, member->path);
    return status;
}

static ph_status add_members(ph_reader *reader, ph_archive *archive)
{
    /* Each file is allowed some work whatever its size. */
    enum { MAX_MEMBERS = 4096 };
    for (size_t count = 0;; count++) {
        ph_archive_member member;
        ph_status status = ph_archive_next(archive, &member, reader->err);
        if (status != PH_OK)
            return status;
        if (!member.path)
            return count ? PH_OK : ph_fail(reader->err, PH_EFORMAT, "the archive holds no files");
        if (count == MAX_MEMBERS)
            return ph_fail(reader->err, PH_ELIMIT,
                           "the archive holds over %d files: send it with 'profhub push', which "
                           "makes a fragment of each",
                           MAX_MEMBERS);
        status = add_member(reader, &member);
        if (status != PH_OK)
            return status;
    }
}

static ph_status read_archive(ph_reader *reader, const void *data, size_t size)
{
    if (reader->in_archive)
        return ph_fail(reader->err, PH_EFORMAT, "it is an archive too: unpack the outer one");
    reader->in_archive = true;
    /* Members may spell a name that others only hash. */
    reader->profile->names.skip_guids = false;
    reader->profile->max_variants = PH_MAX_VARIANTS;
    ph_archive *archive;
    ph_status status = ph_archive_open(data, size, &reader->limits, &archive, reader->err);
    if (status == PH_OK)
        status = add_members(reader, archive);
    ph_archive_close(archive);
    return status;
}

static ph_status read_decompressed(ph_reader *reader, const char *method, const ph_buffer *plain)
{
    const char *inner = ph_compression_name(plain->data, plain->size);
    if (inner)
        return ph_fail(reader->err, PH_EFORMAT,
                       "the file is compressed twice, with %s and then %s: undo one of them", inner,
                       method);
    if (ph_is_archive(plain->data, plain->size))
        return read_archive(reader, plain->data, plain->size);
    /* The members of an archive share one limit. */
    reader->decompressed += reader->in_archive ? plain->size : 0;
    return read_profile(reader, plain->data, plain->size);
}

static ph_status read_file(ph_reader *reader, const void *data, size_t size)
{
    const char *method = ph_compression_name(data, size);
    if (!method)
        return ph_is_archive(data, size) ? read_archive(reader, data, size)
                                         : read_profile(reader, data, size);
    ph_buffer plain = {0};
    size_t limit = reader->limits.max_decompressed;
    ph_status status = ph_decompress(data, size, limit - reader->decompressed, &plain, reader->err);
    if (status == PH_ELIMIT)
        ph_error_set(reader->err, "once decompressed, it is over the limit of %zu bytes%s", limit,
                     reader->limit_note);
    if (status == PH_OK)
        status = read_decompressed(reader, method, &plain);
    ph_buffer_clear(&plain);
    return status;
}

ph_status ph_fragment_read(const void *data, size_t size, const ph_limits *limits, ph_fragment *out,
                           ph_error *err)
{
    *out = (ph_fragment){0};
    ph_error unwanted;
    ph_reader reader = {.err = err ? err : &unwanted};
    reader.limits = ph_limits_for_size(limits, size, &reader.limit_note);
    ph_status status = read_into_new_profile(&reader, data, size);
    if (status == PH_OK)
        *out = (ph_fragment){reader.profile, reader.skipped_sections, reader.vague_samples};
    else
        ph_profile_free(reader.profile);
    return status;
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
