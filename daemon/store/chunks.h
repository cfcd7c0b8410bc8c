/* chunks.h: a window's folded records, in compressed rows of 256 neighbouring contexts.
 *
 *   chunk = {context-within-chunk size variants}*      ascending; see formats/delta/delta.h
 *
 * A chunk is first stored whole. Once its window is part of a total, it is split (formats/delta/
 * shape.h) into a row of `shapes`, which it shares, and its own rows of `counts`. A shape never
 * changes, and goes with the last chunk that uses it.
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

/* Start it zeroed, and clear its bytes. */
typedef struct {
    int64_t id;
    ph_buffer bytes;
} chunk_shape;

/* Stores the shape of a sum of chunks. The same transaction must write that sum with it. */
void chunk_shape_add(database *db, const ph_buffer *sum, chunk_shape *out);

/* Writes the sum from which the shape was made, or one of that sum's parts. */
void chunk_write_split(database *db, int64_t window, uint32_t number, const ph_buffer *plain,
                       const chunk_shape *shape);

/* Checks the window's chunks and their shapes without decoding them. Returns their number. */
uint64_t chunks_check(database *db, int64_t window);

/* Notes in the window's row how many chunks it has. */
void chunks_record_count(database *db, int64_t window);

/* Fails the transaction unless a window or total has as many chunks as its row says. */
void chunks_expect_all(database *db, int64_t window);

/* Returns whether the window may have more. */
bool chunks_delete_some(database *db, int64_t window);

/* Sums records of one chunk without loading any name. Start it zeroed. */
typedef struct {
    ph_profile *sums;
    ph_cursor alone[CHUNK_CONTEXTS]; /* a record that nothing has been added to yet */
    bool has_saturated;              /* in any chunk that it has finished */
    struct index_batch *index;       /* if set, it is told of each record that was added to */
    uint32_t first_context;
    ph_buffer record;
    ph_buffer plain;
} chunk_merger;

/* `names` translates the record's names to stored ids, or is NULL if they are those already. Then
 * the bytes must last until the merger is settled or finished. */
void merger_add(chunk_merger *self, database *db, stored_record record, const ph_id_list *names);

/* Lets go of all bytes that it was given. */
void merger_settle(chunk_merger *self, database *db);

/* Returns the sums as a chunk, which lasts until the next call, and starts anew. */
const ph_buffer *merger_finish(chunk_merger *self, const database *db);
void merger_clear(chunk_merger *self);

#endif
