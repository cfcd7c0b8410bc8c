#include "daemon/cache/export_cache.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

struct file_recorder {
    struct sha256_ctx hash;
    ph_buffer content;
    uint64_t size;
    uint64_t keep;
};

file_recorder *recorder_new(uint64_t keep)
{
    file_recorder *self = must_have(malloc(sizeof *self));
    *self = (file_recorder){.keep = keep};
    sha256_init(&self->hash);
    return self;
}

bool recorder_take(void *recorder, const void *data, size_t size)
{
    file_recorder *self = recorder;
    sha256_update(&self->hash, size, data);
    self->size += size;
    if (self->size <= self->keep)
        ph_put_bytes(&self->content, data, size);
    if (self->size > self->keep || self->content.failed) {
        ph_buffer_clear(&self->content);
        self->keep = 0;
    }
    return true;
}

exported_file *recorder_finish(file_recorder *self)
{
    exported_file *file = must_have(calloc(1, sizeof *file));
    file->sha256 = ph_sha256_finish(&self->hash);
    file->size = self->size;
    file->content = self->content.data;
    free(self);
    return file;
}

void exported_file_release(exported_file *file)
{
    if (!file || file->other_holders--)
        return;
    free(file->options);
    free(file->answer);
    free(file->content);
    free(file);
}

exported_file *export_cache_find(const export_cache *cache, const char *options)
{
    for (size_t i = 0; i < PH_LENGTH(cache->slots); i++) {
        exported_file *file = cache->slots[i];
        if (file && strcmp(file->options, options) == 0) {
            file->other_holders++;
            return file;
        }
    }
    return NULL;
}

void export_cache_add(export_cache *cache, exported_file *file)
{
    file->other_holders++;
    for (size_t i = 0; i < PH_LENGTH(cache->slots); i++) {
        exported_file *taken = NULL;
        if (atomic_compare_exchange_strong(&cache->slots[i], &taken, file))
            return;
        if (strcmp(taken->options, file->options) == 0)
            break;
    }
    file->other_holders--;
}

size_t export_cache_bytes(const export_cache *cache)
{
    size_t bytes = 0;
    for (size_t i = 0; i < PH_LENGTH(cache->slots); i++) {
        const exported_file *file = cache->slots[i];
        bytes += file && file->content ? file->size : 0;
    }
    return bytes;
}

void export_cache_clear(export_cache *cache)
{
    for (size_t i = 0; i < PH_LENGTH(cache->slots); i++)
        exported_file_release(atomic_exchange(&cache->slots[i], NULL));
}
