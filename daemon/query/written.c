#include "daemon/query/written.h"

#include "base/array.h"

#include <stdlib.h>

void written_file_release(void *held)
{
    written_file *file = held;
    if (!file || file->other_holders--)
        return;
    free(file->options);
    free(file->answer);
    ph_buffer_clear(&file->content);
    free(file);
}

written_file *written_find(const written_files *shelf, const char *options)
{
    for (size_t i = 0; i < PH_LENGTH(shelf->slots); i++) {
        written_file *file = shelf->slots[i];
        if (file && strcmp(file->options, options) == 0) {
            file->other_holders++;
            return file;
        }
    }
    return NULL;
}

void written_add(written_files *shelf, written_file *file)
{
    file->other_holders++;
    for (size_t i = 0; i < PH_LENGTH(shelf->slots); i++) {
        written_file *taken = NULL;
        if (atomic_compare_exchange_strong(&shelf->slots[i], &taken, file))
            return;
        if (strcmp(taken->options, file->options) == 0)
            break;
    }
    file->other_holders--;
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
        written_file_release(atomic_exchange(&shelf->slots[i], NULL));
}
