/* compress.h: Zstandard frames inside a transaction, which any failure here fails. */
#ifndef PROFHUBD_STORE_COMPRESS_H
#define PROFHUBD_STORE_COMPRESS_H

#include "daemon/store/db.h"

/* Appends one frame. */
void store_compress(database *db, ph_cursor plain, ph_buffer *out);

/* Takes one frame off `in`, and replaces the content of `out`. `what` names the data. */
bool store_decompress(database *db, ph_cursor *in, ph_buffer *out, const char *what);

/* The same for one or more frames, which are all of `in`. */
bool store_decompress_rest(database *db, ph_cursor in, ph_buffer *out, const char *what);

static inline ph_cursor bytes_of(const ph_buffer *buffer)
{
    return ph_cursor_over(buffer->data, buffer->size);
}

#endif
