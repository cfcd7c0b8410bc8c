/* file_key.h: the idempotency key that `profhub push` gives a file.
 *
 *   key = [ID ":"] "file-" hash "-" (copy | "again-" random)
 *
 * The hash has 32 hex digits, and covers the content, the labels and any time. `copy` numbers the
 * identical files of one command from 0. */
#ifndef PH_PROTO_FILE_KEY_H
#define PH_PROTO_FILE_KEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PH_KEY_FILE "file-"
#define PH_KEY_AGAIN "again-"

enum {
    PH_KEY_HASH_DIGITS = 32,
    PH_KEY_STEM_BYTES = sizeof PH_KEY_FILE + PH_KEY_HASH_DIGITS /* without an id */
};

typedef struct {
    size_t id_length;   /* with its colon; 0 without an id */
    size_t stem_length; /* of all that comes before the copy */
    uint64_t copy;
} ph_file_key;

/* False for any other key, and for one with "again-". */
bool ph_file_key_parse(const char *key, ph_file_key *out);

#endif
