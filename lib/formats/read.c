#include "formats/read.h"

#include "addresses/file.h"
#include "addresses/records.h"
#include "base/options.h"
#include "formats/container/archive.h"
#include "formats/container/compression.h"
#include "formats/foreign.h"
#include "formats/table.h"
#include "model/merge.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

static ph_status refuse_foreign(ph_reader *reader, const char *refusal)
{
    ph_error_set(reader->err, "the file is %s", refusal);
    reader->err->has_offset = true;
    return PH_EFORMAT;
}

static ph_status choose_format(ph_reader *reader, const void *data, size_t size,
                               const ph_format_driver **out)
{
    const char *refusal = ph_foreign_by_magic(data, size);
    if (ph_is_address_file(data, size))
        refusal = "an address file, which is no profile without its binary: push both to a daemon";
    *out = ph_driver_for_file(data, size);
    return refusal ? refuse_foreign(reader, refusal) : PH_OK;
}

static ph_status read_profile(ph_reader *reader, const void *data, size_t size)
{
    assert(reader->err && !reader->profile->records);
    const ph_format_driver *format;
    ph_status status = choose_format(reader, data, size, &format);
    if (status != PH_OK)
        return status;
    status = format->read(reader, size ? data : "", size);
    bool may_be_foreign =
        status == PH_EFORMAT && !format->has_magic && !reader->profile->contexts.count;
    const char *refusal = may_be_foreign ? ph_foreign_by_content(data, size) : NULL;
    return refusal ? refuse_foreign(reader, refusal) : status;
}

static ph_status refuse_address_names(ph_reader *reader)
{
    const ph_names *names = &reader->profile->names;
    for (size_t i = 0; i < names->count; i++) {
        if (ph_is_address_name(&names->items[i]))
            return ph_fail(reader->err, PH_EFORMAT,
                           "the name '%s' starts with '" PH_ADDRESS_PREFIX "', which is reserved",
                           PH_SHOW(names->items[i].text));
    }
    return PH_OK;
}

static ph_status read_address_file(ph_reader *reader, ph_cursor file)
{
    reader->sink = NULL;
    ph_addresses addresses = {0};
    ph_cursor converted;
    ph_status status = ph_address_file_read(file, &addresses, &converted, reader->err);
    if (status == PH_OK && ph_cursor_left(&converted))
        status = read_profile(reader, converted.at, ph_cursor_left(&converted));
    if (status == PH_OK)
        status = refuse_address_names(reader);
    if (status == PH_OK && ph_addresses_to_records(&addresses, reader->profile) != PH_OK)
        status = ph_fail_memory(reader->err);
    ph_addresses_clear(&addresses);
    return status;
}

static ph_status read_samples(ph_reader *reader, const void *data, size_t size)
{
    if (!reader->takes_addresses)
        return read_profile(reader, data, size);
    if (ph_is_address_file(data, size))
        return read_address_file(reader, ph_cursor_over(data, size));
    ph_status status = read_profile(reader, data, size);
    return status == PH_OK ? refuse_address_names(reader) : status;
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
    samples->pool = reader->profile->names.spellings.pool = reader->pool;
    samples->wants_huge_pages = reader->pool != NULL;
    samples->limit = memory_limit(&reader->limits);
    ph_status status = read_file(reader, data, size);
    if (samples->hit_limit)
        status = ph_fail(reader->err, PH_ELIMIT,
                         "the file's samples are over the limit of %zu bytes in memory%s",
                         memory_limit(&reader->limits), reader->limit_note);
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
        status = ph_profile_merge_without_undo(sum, reader->profile, reader->err);
    /* Contexts without a record take no memory in the arena. */
    sum->arena.hit_limit |= sum->arena.bytes + ph_contexts_bytes(&sum->contexts) > sum->arena.limit;
    if (sum->arena.hit_limit)
        status = PH_ELIMIT;
    if (sum->hit_max_variants)
        status = ph_fail(
            reader->err, PH_ELIMIT,
            "a function has over %d checksums in the archive: push the archive's files one by one",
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
                           "the archive holds over %d files: send the archive with 'profhub push', "
                           "which makes a fragment of each file",
                           MAX_MEMBERS);
        status = add_member(reader, &member);
        if (status != PH_OK)
            return status;
    }
}

static ph_status read_archive(ph_reader *reader, const void *data, size_t size)
{
    if (reader->in_archive)
        return ph_fail(reader->err, PH_EFORMAT,
                       "the file is an archive too, and archives inside archives are not read: "
                       "unpack the outer archive");
    reader->in_archive = true;
    reader->sink = NULL;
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

/* Fills the empty `plain`, which the caller clears. */
static ph_status decompress(ph_reader *reader, const void *data, size_t size, ph_buffer *plain)
{
    size_t limit = reader->limits.max_decompressed;
    ph_status status = ph_decompress(data, size, limit - reader->decompressed, plain, reader->err);
    if (status == PH_ELIMIT)
        ph_error_set(reader->err, "once decompressed, the file is over the limit of %zu bytes%s",
                     limit, reader->limit_note);
    const char *inner = status == PH_OK ? ph_compression_name(plain->data, plain->size) : NULL;
    if (inner)
        return ph_fail(
            reader->err, PH_EFORMAT,
            "the file is compressed twice, with %s and then %s: decompress it at least once", inner,
            ph_compression_name(data, size));
    return status;
}

static ph_status read_file(ph_reader *reader, const void *data, size_t size)
{
    if (!ph_compression_name(data, size))
        return ph_is_archive(data, size) ? read_archive(reader, data, size)
                                         : read_samples(reader, data, size);
    ph_buffer plain = {0};
    ph_status status = decompress(reader, data, size, &plain);
    if (status == PH_OK && ph_is_archive(plain.data, plain.size)) {
        status = read_archive(reader, plain.data, plain.size);
    } else if (status == PH_OK) {
        /* The members of an archive share one limit. */
        reader->decompressed += reader->in_archive ? plain.size : 0;
        status = read_samples(reader, plain.data, plain.size);
    }
    ph_buffer_clear(&plain);
    return status;
}

static ph_reader new_reader(const ph_limits *limits, size_t file_size, ph_error *err)
{
    ph_reader reader = {.err = err, .report = {.size = sizeof reader.report}};
    reader.limits = ph_limits_for_size(limits, file_size, &reader.limit_note);
    return reader;
}

ph_status ph_format_detect(const void *data, size_t size, const ph_limits *limits,
                           ph_file_type *out, ph_error *err)
{
    ph_error unwanted;
    ph_reader reader = new_reader(limits, size, err ? err : &unwanted);
    ph_file_type type = {.compression = ph_compression_name(data, size)};
    ph_buffer plain = {0};
    ph_status status = PH_OK;
    if (type.compression) {
        status = decompress(&reader, data, size, &plain);
        data = plain.data;
        size = plain.size;
    }
    if (status == PH_OK && !ph_is_archive(data, size)) {
        const ph_format_driver *format;
        status = choose_format(&reader, data, size, &format);
        type.format = &format->info;
    }
    if (status == PH_OK)
        ph_sized_fill(out, &type, sizeof type);
    ph_buffer_clear(&plain);
    return status;
}

static bool has_samples(const ph_profile *profile)
{
    for (size_t i = 0; i < profile->contexts.count; i++) {
        /* Of several variants, the first has the most samples. */
        const ph_node *record = profile->contexts.items[i].record;
        if (record && record->total)
            return true;
    }
    return false;
}

ph_status ph_fragment_read_with(const void *data, size_t size, const ph_read_options *options,
                                ph_fragment *out, ph_error *err)
{
    *out = (ph_fragment){0};
    ph_error unwanted;
    ph_reader reader = new_reader(options->limits, size, err ? err : &unwanted);
    reader.takes_addresses = options->takes_addresses;
    reader.sink = options->sink;
    reader.pool = options->pool;
    reader.borrows_names =
        options->borrows_names && !ph_compression_name(data, size) && !ph_is_archive(data, size);
    ph_status status = read_into_new_profile(&reader, size ? data : "", size);
    if (status != PH_OK) {
        ph_profile_free(reader.profile);
        return status;
    }
    reader.report.is_empty = !has_samples(reader.profile);
    reader.report.saturated = reader.profile->saturated;
    *out = (ph_fragment){reader.profile, reader.report};
    return PH_OK;
}

ph_status ph_fragment_read(const void *data, size_t size, const ph_limits *limits, ph_fragment *out,
                           ph_error *err)
{
    return ph_fragment_read_with(data, size, &(ph_read_options){.limits = limits}, out, err);
}

ph_status ph_fragment_read_with_addresses(const void *data, size_t size, const ph_limits *limits,
                                          ph_fragment *out, ph_error *err)
{
    const ph_read_options options = {limits, .takes_addresses = true};
    return ph_fragment_read_with(data, size, &options, out, err);
}

ph_status ph_profile_read(ph_profile *profile, const void *data, size_t size,
                          const ph_limits *limits, ph_read_report *report, ph_error *err)
{
    ph_fragment fragment;
    ph_status status = ph_fragment_read(data, size, limits, &fragment, err);
    if (status == PH_OK)
        status = ph_profile_merge(profile, fragment.profile, err);
    if (status == PH_OK) {
        fragment.report.saturated = profile->saturated;
        ph_sized_fill(report, &fragment.report, sizeof fragment.report);
    }
    ph_profile_free(fragment.profile);
    return status;
}

ph_status ph_profile_add(ph_profile *profile, const void *data, size_t size,
                         const ph_limits *limits, ph_error *err)
{
    return ph_profile_read(profile, data, size, limits, NULL, err);
}

void ph_read_warnings(const ph_read_report *report, ph_warning_sink warn, void *closure)
{
    ph_read_report known = {.size = sizeof known};
    ph_sized_fill(&known, report, report->size);
    if (known.saturated)
        warn(closure, "counts saturate at 18446744073709551615");
    if (known.skipped_sections)
        warn(closure, "the file has a section of an unknown type, which was skipped");
    if (known.unsymbolized_samples) {
        char warning[256];
        snprintf(warning, sizeof warning,
                 "%" PRIu64
                 " samples have a frame without a symbol or start line; such a frame is counted at "
                 "line offset 0, and as the function <unknown> if it has no symbol",
                 known.unsymbolized_samples);
        warn(closure, warning);
    }
    if (known.is_empty)
        warn(closure, "the file has no samples, so it adds nothing to the profile; check that the "
                      "step which wrote it succeeded");
}
