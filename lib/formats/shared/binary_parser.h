/* binary_parser.h: the parts that the raw binary, extbinary and gcov readers share. */
#ifndef PH_FORMATS_SHARED_BINARY_PARSER_H
#define PH_FORMATS_SHARED_BINARY_PARSER_H

#include "formats/shared/reader.h"
#include "model/draft.h"
#include "model/merge.h"

/* The first failure is kept in `status` and ends the cursor, so that later reads give 0 and loops
 * over a length run out. Check ph_binary_ok() before using what was read as an index. */
typedef struct {
    ph_reader *reader;
    ph_profile *profile;
    ph_status status;
    ph_cursor in;
    const uint8_t *file;
    const char *part;      /* what is being read, for messages */
    const uint8_t *packed; /* while `in` is decompressed data: its section in the file */
    ph_id_map ids;         /* from the file's tables */
    ph_draft draft;
    bool has_vtables;
} ph_binary_parser;

void ph_binary_fail(ph_binary_parser *p, ph_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Notes a failure whose message is already in the reader's error, and adds the offset. */
void ph_binary_set_failure(ph_binary_parser *p, ph_status status);

/* Turns a fault of the cursor into a failure. */
bool ph_binary_ok(ph_binary_parser *p);

PH_INLINE bool ph_binary_allocated(ph_binary_parser *p, bool success)
{
    if (!success)
        ph_binary_fail(p, PH_ENOMEM, "out of memory");
    return success;
}

/* False after any failure. */
PH_INLINE bool ph_binary_append(ph_binary_parser *p, ph_node *node, ph_entry entry)
{
    return p->status == PH_OK &&
           ph_binary_allocated(p, ph_node_append(p->profile, node, entry) != NULL);
}

void ph_binary_fail_length(ph_binary_parser *p, uint64_t length);

/* A number of items, which must fit in what is left at `item_size` bytes or more each. */
PH_INLINE size_t ph_binary_check_length(ph_binary_parser *p, uint64_t length, size_t item_size)
{
    if (length <= ph_cursor_left(&p->in) && length * item_size <= ph_cursor_left(&p->in))
        return length;
    ph_binary_fail_length(p, length);
    return 0;
}

#endif
