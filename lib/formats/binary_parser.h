/* binary_parser.h: the parts that the raw binary, extbinary and gcov readers share. */
#ifndef PH_FORMATS_BINARY_PARSER_H
#define PH_FORMATS_BINARY_PARSER_H

#include "formats/read.h"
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
    bool has_vtables;
} ph_binary_parser;

void ph_binary_fail(ph_binary_parser *p, ph_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes over a failure whose message is already in the reader's error. */
void ph_binary_adopt_failure(ph_binary_parser *p, ph_status status);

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

/* Reads such a number. */
size_t ph_binary_length(ph_binary_parser *p, size_t item_size);

ph_location ph_binary_location(ph_binary_parser *p);

/* These two read an index and return the id, or PH_NONE on failure. */
uint32_t ph_binary_name(ph_binary_parser *p);
uint32_t ph_binary_record_context(ph_binary_parser *p);

/* Reads a NUL-terminated name into `names`. Returns its id, or PH_NONE on failure. */
uint32_t ph_binary_string(ph_binary_parser *p, ph_names *names);

/* Returns the number of functions that the summary claims; the rest of it is recomputed. */
uint64_t ph_binary_summary(ph_binary_parser *p);

/* `flags` are those of the name section. */
void ph_binary_name_table(ph_binary_parser *p, uint32_t flags);

/* Reads functions up to the cursor's end and returns how many. */
uint64_t ph_binary_functions(ph_binary_parser *p);

/* Reads what follows the version in an extbinary file. */
void ph_extbinary_sections(ph_binary_parser *p);

#endif
