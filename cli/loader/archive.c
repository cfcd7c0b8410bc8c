#include "cli/loader/loader.h"

#include <archive.h>
#include <archive_entry.h>

/* clang-format off */
PH_FORWARD(struct archive *, archive_read_new, (void), ())
PH_FORWARD(int, archive_read_free, (struct archive *a), (a))
PH_FORWARD(int, archive_read_support_filter_by_code, (struct archive *a, int code), (a, code))
PH_FORWARD(int, archive_read_support_format_empty, (struct archive *a), (a))
PH_FORWARD(int, archive_read_support_format_raw, (struct archive *a), (a))
PH_FORWARD(int, archive_read_support_format_tar, (struct archive *a), (a))
PH_FORWARD(int, archive_read_support_format_zip_seekable, (struct archive *a), (a))
PH_FORWARD(int, archive_read_append_filter, (struct archive *a, int code), (a, code))
PH_FORWARD(int, archive_read_set_options, (struct archive *a, const char *opts), (a, opts))
PH_FORWARD(int, archive_read_open_memory, (struct archive *a, const void *buff, size_t size),
           (a, buff, size))
PH_FORWARD(int, archive_read_next_header, (struct archive *a, struct archive_entry **entry),
           (a, entry))
PH_FORWARD(la_int64_t, archive_read_header_position, (struct archive *a), (a))
PH_FORWARD(la_ssize_t, archive_read_data, (struct archive *a, void *out, size_t size),
           (a, out, size))
PH_FORWARD(la_int64_t, archive_filter_bytes, (struct archive *a, int filter), (a, filter))
PH_FORWARD(int, archive_file_count, (struct archive *a), (a))
PH_FORWARD(int, archive_errno, (struct archive *a), (a))
PH_FORWARD(const char *, archive_error_string, (struct archive *a), (a))
PH_FORWARD(mode_t, archive_entry_filetype, (struct archive_entry *entry), (entry))
PH_FORWARD(const char *, archive_entry_hardlink, (struct archive_entry *entry), (entry))
PH_FORWARD(const char *, archive_entry_pathname, (struct archive_entry *entry), (entry))
PH_FORWARD(la_int64_t, archive_entry_size, (struct archive_entry *entry), (entry))
/* clang-format on */
