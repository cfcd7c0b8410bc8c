/* archive.h: the files in a tar or zip archive, which may itself be compressed. */
#ifndef PH_FORMATS_CONTAINER_ARCHIVE_H
#define PH_FORMATS_CONTAINER_ARCHIVE_H

#include <profhub/profile.h>

typedef struct ph_archive ph_archive;

/* Valid until the next call on its archive. */
typedef struct {
    const char *path; /* as stored, so it may hold any byte; NULL after the last member */
    const void *data;
    size_t size;
} ph_archive_member;

/* Looks only at the start of the file, decompressing as little as that takes. */
bool ph_is_archive(const void *data, size_t size);

/* `data` must outlast the archive. `limits` may be NULL; max_decompressed bounds the sum of the
 * members. The caller closes *out, which is NULL on failure. */
ph_status ph_archive_open(const void *data, size_t size, const ph_limits *limits, ph_archive **out,
                          ph_error *err);

/* Gives the next regular file whose path has no part that starts with a dot. Damage may show only
 * after some members were given. After a failure the archive can only be closed. */
ph_status ph_archive_next(ph_archive *archive, ph_archive_member *member, ph_error *err);

/* Accepts NULL. */
void ph_archive_close(ph_archive *archive);

#endif
