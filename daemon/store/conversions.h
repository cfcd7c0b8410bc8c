/* conversions.h: what the converter has made of some addresses, kept so that it need not run again.
 * A row can always be made anew. All run inside a transaction. */
#ifndef PROFHUBD_STORE_CONVERSIONS_H
#define PROFHUBD_STORE_CONVERSIONS_H

#include "daemon/store/binaries.h"

enum { MAX_CONVERSIONS_OF_A_BINARY = 16, ADDRESSES_HASH_BYTES = 16 };

typedef struct {
    const char *profile;
    binary_info binary;
    uint8_t addresses_hash[ADDRESSES_HASH_BYTES];
} conversion_key;

/* A zeroed one is empty. */
typedef struct {
    ph_buffer profile;  /* a file, or nothing if no address has debug info */
    ph_buffer warnings; /* lines */
} conversion;

void conversion_clear(conversion *self);

/* Fills an empty conversion. A damaged row counts as missing. */
bool conversion_find(database *db, const conversion_key *key, conversion *out);

/* Compresses a profile for conversion_keep(), so that the writer need not. */
void conversion_pack(database *db, const conversion *plain, ph_buffer *out);

/* For the writer. The binary's oldest row makes room. Does nothing if the binary has gone. */
void conversion_keep(database *db, const conversion_key *key, const ph_buffer *packed,
                     const char *warnings);

/* For the writer's connection: deletes the conversions of each binary that is removed. */
void conversions_follow_binaries(database *db);

#endif
