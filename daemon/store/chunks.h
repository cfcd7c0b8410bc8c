/* chunks.h: a window's folded records, in compressed rows of 256 neighbouring contexts.
 *
 *   chunk = {context-within-chunk size variants}*      ascending; see formats/delta/delta.h
 *
 * Contexts and names have their stored ids. All functions run inside a transaction. */
#ifndef PROFHUBD_STORE_CHUNKS_H
#define PROFHUBD_STORE_CHUNKS_H

#include "daemon/store/db.h"
#include "model/merge.h"

enum { CHUNK_CONTEXTS = 256 };

static inline uint32_t chunk_of(uint32_t context)
{
    return context / CHUNK_CONTEXTS;
}

static inline int64_t chunk_key(int64_t window, uint32_t number)
{
    return window << 32 | number;
}

typedef struct {
    uint32_t context;
    ph_cursor variants;
} stored_record;

/* Start it zeroed. Each read replaces its content. */
typedef struct {
    uint32_t number;
    ph_buffer plain;
    stored_record records[CHUNK_CONTEXTS];
    size_t count;
} chunk;

/* Reads the window's first chunk whose number is in [first, last]. False if there is none. */
bool chunk_read(database *db, int64_t window, uint32_t first, uint32_t last, chunk *out);
void chunk_clear(chunk *self);

void chunk_put_record(ph_buffer *plain, uint32_t context, ph_cursor variants);
void chunk_write(database *db, int64_t window, uint32_t number, const ph_buffer *plain);

/* Sums records of one chunk without loading any name. Start it zeroed. */
typedef struct {
    ph_profile *sums;
    ph_cursor alone[CHUNK_CONTEXTS]; /* a record that nothing has been added to yet */
    ph_buffer record;
    ph_buffer plain;
} chunk_merger;

/* `names` translates the record's names to stored ids, or is NULL if they are those already. Then
 * the bytes must last until the chunk is written. */
void merger_add(chunk_merger *self, database *db, stored_record record, const ph_id_list *names);

/* Replaces the chunk with the sums, and leaves the merger ready for the next. */
void merger_write(chunk_merger *self, database *db, int64_t window, uint32_t number);
void merger_clear(chunk_merger *self);

#endif
