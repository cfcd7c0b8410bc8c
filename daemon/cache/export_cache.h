/* export_cache.h: the files that were exported from one merged selection, while it stays as it is.
 */
#ifndef PROFHUBD_CACHE_EXPORT_CACHE_H
#define PROFHUBD_CACHE_EXPORT_CACHE_H

#include "common/sha256.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    _Atomic unsigned other_holders;
    char *options;
    char *answer; /* JSON */
    ph_sha256_text sha256;
    uint64_t size;
    uint8_t *content; /* NULL if it was too large to keep */
} exported_file;

/* Takes in the pieces of a file as they are written. */
typedef struct file_recorder file_recorder;

/* The content is kept if it has at most `keep` bytes. */
file_recorder *recorder_new(uint64_t keep);

/* A ph_sink for a recorder. */
bool recorder_take(void *recorder, const void *data, size_t size);

/* Frees the recorder. Returns the file, still without options and answer. */
exported_file *recorder_finish(file_recorder *self);

/* Frees the file once its last holder lets go. Accepts NULL. */
void exported_file_release(exported_file *file);

/* Readers of the selection may find and add at once. A zeroed cache is empty. */
typedef struct export_cache {
    _Atomic(exported_file *) slots[4];
} export_cache;

/* Returns a file to release, or NULL. */
exported_file *export_cache_find(const export_cache *cache, const char *options);

/* Holds the file too, unless the cache is full. */
void export_cache_add(export_cache *cache, exported_file *file);

size_t export_cache_bytes(const export_cache *cache);

/* For when there are no readers. */
void export_cache_clear(export_cache *cache);

#endif
