/* binary_write.h: writing the raw binary format, whose tables and functions extbinary also uses. */
#ifndef PH_FORMATS_LLVM_BINARY_WRITE_H
#define PH_FORMATS_LLVM_BINARY_WRITE_H

#include "formats/shared/writer.h"

void ph_put_binary_header(ph_buffer *out, unsigned encoding);
void ph_put_binary_location(ph_buffer *out, ph_location location);
void ph_put_binary_summary(ph_writer *writer, ph_buffer *out);
void ph_put_binary_names(ph_writer *writer, ph_buffer *out, bool hashed);
void ph_put_binary_function(ph_writer *writer, ph_buffer *out, const ph_node *record);

/* A record's place in the context table or, without one, in the name table. */
uint32_t ph_binary_record_index(const ph_writer *writer, const ph_node *record);

ph_status ph_write_raw(ph_writer *writer);

#endif
