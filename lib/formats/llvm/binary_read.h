/* binary_read.h: reading the raw binary format, whose tables and functions extbinary also uses. */
#ifndef PH_FORMATS_LLVM_BINARY_READ_H
#define PH_FORMATS_LLVM_BINARY_READ_H

#include "formats/shared/binary_parser.h"

/* Reads a number of items, and checks it as ph_binary_check_length() does. */
PH_INLINE size_t ph_binary_length(ph_binary_parser *p, size_t item_size)
{
    return ph_binary_check_length(p, ph_get_varint(&p->in), item_size);
}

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

/* The byte that ends the magic number, or -1 if the file does not start with LLVM's magic number.
 */
int ph_binary_encoding(const void *data, size_t size);

/* Reads a file in this encoding: its header here, and the rest with `read_rest`. */
ph_status ph_binary_read_file(ph_reader *reader, const void *data, size_t size, int encoding,
                              void (*read_rest)(ph_binary_parser *p));

ph_status ph_read_raw(ph_reader *reader, const void *data, size_t size);

#endif
