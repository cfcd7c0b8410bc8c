/* archive.c: libarchive's tar and zip readers, over bytes that are already decompressed. */
#include "formats/container/archive.h"

#include "formats/container/compression.h"
#include "formats/shared/magic.h"
#include "formats/shared/reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>

enum { TAR_BLOCK = 512, TAR_MAGIC_OFFSET = 257, STEP = 64 << 10 };

struct ph_archive {
    struct archive *reader;
    locale_t utf8; /* in the C locale, libarchive drops a path that is not ASCII */
    ph_buffer decompressed;
    const uint8_t *data; /* the tar or zip file */
    size_t size;
    bool is_tar;
    size_t limit;
    const char *limit_note;
    size_t bytes_given;
    ph_buffer member;
};

static bool is_tar(const uint8_t *data, size_t size)
{
    if (size < TAR_BLOCK)
        return false;
    const uint8_t *magic = data + TAR_MAGIC_OFFSET;
    return ph_starts_with(magic, TAR_BLOCK - TAR_MAGIC_OFFSET, PH_MAGIC("ustar\00000")) ||
           ph_starts_with(magic, TAR_BLOCK - TAR_MAGIC_OFFSET, PH_MAGIC("ustar  \0"));
}

static bool is_zip(const uint8_t *data, size_t size)
{
    return ph_starts_with(data, size, PH_MAGIC("PK\3\4")) ||
           ph_starts_with(data, size, PH_MAGIC("PK\5\6"));
}

bool ph_is_archive(const void *data, size_t size)
{
    if (is_tar(data, size) || is_zip(data, size))
        return true;
    uint8_t start[TAR_BLOCK];
    return ph_compression_name(data, size) &&
           ph_decompress_start(data, size, start, sizeof start) &&
           (is_tar(start, sizeof start) || is_zip(start, sizeof start));
}

static ph_status fail_damaged(const ph_archive *archive, const char *path, ph_error *err)
{
    if (archive_errno(archive->reader) == ENOMEM)
        return ph_fail_memory(err);
    const char *cause = archive_error_string(archive->reader);
    cause = cause ? cause : "no cause is known";
    if (path)
        return ph_fail(err, PH_EFORMAT, "'%s' cannot be read from the archive: %s", PH_SHOW(path),
                       PH_SHOW(cause));
    return ph_fail(err, PH_EFORMAT, "the %s archive is truncated or damaged: %s",
                   archive->is_tar ? "tar" : "zip", PH_SHOW(cause));
}

static ph_status fail_limit(const ph_archive *archive, ph_error *err)
{
    return ph_fail(err, PH_ELIMIT, "once decompressed, the file is over the limit of %zu bytes%s",
                   archive->limit, archive->limit_note);
}

static ph_status start_reading(ph_archive *archive, ph_error *err)
{
    if (!is_tar(archive->data, archive->size) &&
        ph_compression_name(archive->data, archive->size)) {
        ph_status status = ph_decompress(archive->data, archive->size, archive->limit,
                                         &archive->decompressed, err);
        if (status != PH_OK)
            return status == PH_ELIMIT ? fail_limit(archive, err) : status;
        archive->data = archive->decompressed.data;
        archive->size = archive->decompressed.size;
    }
    archive->is_tar = is_tar(archive->data, archive->size);
    archive->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    archive->reader = archive_read_new();
    if (!archive->reader)
        return ph_fail_memory(err);
    /* Only the index at the end of a zip file shows that no member is missing. */
    int code = archive->is_tar ? archive_read_support_format_tar(archive->reader)
                               : archive_read_support_format_zip_seekable(archive->reader);
    if (code == ARCHIVE_OK && archive->is_tar)
        code = archive_read_set_options(archive->reader, "tar:read_concatenated_archives");
    if (code == ARCHIVE_OK)
        code = archive_read_open_memory(archive->reader, archive->data, archive->size);
    return code == ARCHIVE_OK ? PH_OK : fail_damaged(archive, NULL, err);
}

ph_status ph_archive_open(const void *data, size_t size, const ph_limits *limits, ph_archive **out,
                          ph_error *err)
{
    *out = NULL;
    ph_archive *archive = calloc(1, sizeof *archive);
    if (!archive)
        return ph_fail_memory(err);
    archive->data = data;
    archive->size = size;
    archive->limit = ph_limits_for_size(limits, size, &archive->limit_note).max_decompressed;
    ph_status status = start_reading(archive, err);
    if (status == PH_OK)
        *out = archive;
    else
        ph_archive_close(archive);
    return status;
}

static bool is_hidden(const char *path)
{
    while (*path) {
        size_t length = strcspn(path, "/");
        bool is_dot_or_dots = length <= 2 && strspn(path, ".") == length;
        if (*path == '.' && !is_dot_or_dots)
            return true;
        path += length + (path[length] == '/');
    }
    return false;
}

/* libarchive takes a tar file that is cut between two members for a whole one. */
static ph_status check_tar_end(const ph_archive *archive, ph_error *err)
{
    la_int64_t end_of_members = archive_read_header_position(archive->reader);
    if (end_of_members + TAR_BLOCK > (la_int64_t)archive->size)
        return ph_fail(err, PH_EFORMAT, "the tar archive is truncated: it lacks its end mark");
    return PH_OK;
}

/* Of zip files that were joined, libarchive reads only the last. Its first header is then not the
 * one at the start of the file. */
static ph_status check_zip_start(const ph_archive *archive, struct archive_entry *first,
                                 ph_error *err)
{
    enum { NAME_SIZE = 26, EXTRA_SIZE = 28, HEADER = 30 };
    const uint8_t *at = archive->data;
    if (archive->size < HEADER || archive_entry_filetype(first) == AE_IFLNK)
        return PH_OK;
    la_int64_t header_end = HEADER + (at[NAME_SIZE] | at[NAME_SIZE + 1] << 8) +
                            (at[EXTRA_SIZE] | at[EXTRA_SIZE + 1] << 8);
    if (archive_filter_bytes(archive->reader, 0) > header_end)
        return ph_fail(err, PH_EFORMAT,
                       "the zip archive's index leaves out its first member" PH_IF_JOINED);
    return PH_OK;
}

/* *entry is NULL after the last. */
static ph_status next_entry(ph_archive *archive, struct archive_entry **entry, ph_error *err)
{
    int code = archive_read_next_header(archive->reader, entry);
    if (code == ARCHIVE_EOF) {
        *entry = NULL;
        return archive->is_tar ? check_tar_end(archive, err) : PH_OK;
    }
    if ((code != ARCHIVE_OK && code != ARCHIVE_WARN) || !archive_entry_pathname(*entry))
        return fail_damaged(archive, NULL, err);
    bool starts_zip = !archive->is_tar && archive_file_count(archive->reader) == 1;
    return starts_zip ? check_zip_start(archive, *entry, err) : PH_OK;
}

static ph_status read_member(ph_archive *archive, struct archive_entry *entry, ph_error *err)
{
    const char *path = archive_entry_pathname(entry);
    ph_buffer *bytes = &archive->member;
    size_t allowed = archive->limit - archive->bytes_given;
    if ((uint64_t)archive_entry_size(entry) > allowed)
        return fail_limit(archive, err);
    bytes->size = 0;
    for (la_ssize_t got = 1; got;) {
        if (!ph_buffer_reserve(bytes, STEP))
            return ph_fail_memory(err);
        got = archive_read_data(archive->reader, bytes->data + bytes->size, STEP);
        if (got < 0)
            return fail_damaged(archive, path, err);
        bytes->size += (size_t)got;
        if (bytes->size > allowed)
            return fail_limit(archive, err);
    }
    archive->bytes_given += bytes->size;
    return PH_OK;
}

static ph_status next_member(ph_archive *archive, ph_archive_member *member, ph_error *err)
{
    for (;;) {
        struct archive_entry *entry;
        ph_status status = next_entry(archive, &entry, err);
        if (status != PH_OK || !entry)
            return status;
        const char *path = archive_entry_pathname(entry);
        if (is_hidden(path))
            continue;
        if (archive_entry_hardlink(entry))
            return ph_fail(err, PH_EFORMAT,
                           "'%s' in the archive is a hard link, which has no content: make the "
                           "archive with 'tar --hard-dereference'",
                           PH_SHOW(path));
        if (archive_entry_filetype(entry) != AE_IFREG)
            continue;
        status = read_member(archive, entry, err);
        if (status == PH_OK)
            *member = (ph_archive_member){path, archive->member.data, archive->member.size};
        return status;
    }
}

ph_status ph_archive_next(ph_archive *archive, ph_archive_member *member, ph_error *err)
{
    *member = (ph_archive_member){0};
    locale_t callers = uselocale(archive->utf8);
    ph_status status = next_member(archive, member, err);
    uselocale(callers);
    return status;
}

void ph_archive_close(ph_archive *archive)
{
    if (!archive)
        return;
    archive_read_free(archive->reader);
    if (archive->utf8)
        freelocale(archive->utf8);
    ph_buffer_clear(&archive->decompressed);
    ph_buffer_clear(&archive->member);
    free(archive);
}
