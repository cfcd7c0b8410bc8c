/* written.h: the files that were exported from one merged selection, while it stays as it is. */
#ifndef PROFHUBD_QUERY_WRITTEN_H
#define PROFHUBD_QUERY_WRITTEN_H

#include "base/bytes.h"
#include "common/sha256.h"

#include <stdatomic.h>

typedef struct {
    _Atomic unsigned other_holders;
    char *options;
    char *answer; /* JSON */
    ph_sha256_text sha256;
    uint64_t size;
    ph_buffer content; /* empty if it was too large to keep */
} written_file;

/* Frees it once its last holder lets go. Accepts NULL. */
void written_file_release(void *held);

/* Readers of the selection may find and add at once. A zeroed shelf is empty. */
typedef struct {
    _Atomic(written_file *) slots[4];
} written_files;

/* Returns a file to release, or NULL. */
written_file *written_find(const written_files *shelf, const char *options);

/* Holds the file too, unless the shelf is full. */
void written_add(written_files *shelf, written_file *file);

size_t written_bytes(const written_files *shelf);

/* For when there are no readers. */
void written_clear(written_files *shelf);

#endif
