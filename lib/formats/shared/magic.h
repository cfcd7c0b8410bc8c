/* magic.h: recognising a file by its first bytes. */
#ifndef PH_FORMATS_SHARED_MAGIC_H
#define PH_FORMATS_SHARED_MAGIC_H

#include <stdbool.h>
#include <string.h>

/* A string literal and its size, for ph_starts_with() or a table. */
#define PH_MAGIC(literal) (literal), sizeof(literal) - 1

static inline bool ph_starts_with(const void *data, size_t size, const char *magic,
                                  size_t magic_size)
{
    return size >= magic_size && memcmp(data, magic, magic_size) == 0;
}

#endif
