#include "daemon/query/written.h"

#include "base/array.h"

#include <stdlib.h>

void written_file_free(written_file *file)
{
    if (!file)
        return;
    free(file->options);
    free(file->answer);
    ph_buffer_clear(&file->content);
    free(file);
}

const written_file *written_find(const written_files *shelf, const char *options)
{
    for (size_t i = 0; i < PH_LENGTH(shelf->slots); i++) {
        const written_file *file = shelf->slots[i];
        if (file && strcmp(file->options, options) == 0)
            return file;
    }
    return NULL;
}

bool written_add(written_files *shelf, written_file *file)
{
    for (size_t i = 0; i < PH_LENGTH(shelf->slots); i++) {
        written_file *taken = NULL;
        if (atomic_compare_exchange_strong(&shelf->slots[i], &taken, file))
            return true;
        if (strcmp(taken->options, file->options) == 0)
            break;
    }
    return false;
}

size_t written_bytes(const written_files *shelf)
{
    size_t bytes = 0;
    for (size_t i = 0; i < PH_LENGTH(shelf->slots); i++) {
        const written_file *file = shelf->slots[i];
        bytes += file ? file->content.size : 0;
    }
    return bytes;
}

void written_clear(written_files *shelf)
{
    for (size_t i = 0; i < PH_LENGTH(shelf->slots); i++)
        written_file_free(atomic_exchange(&shelf->slots[i], NULL));
}
