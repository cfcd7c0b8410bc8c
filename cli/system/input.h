/* input.h: reading all of a file. */
#ifndef PH_CLI_SYSTEM_INPUT_H
#define PH_CLI_SYSTEM_INPUT_H

#include "base/bytes.h"

/* "-" is standard input. Returns NULL, or the cause of the failure. Either way, the caller clears
 * *out. */
const char *ph_input_read(const char *name, ph_buffer *out);

/* The same into a buffer whose memory is used again. Sets *is_stream if the file cannot be read a
 * second time. */
const char *ph_input_read_into(const char *name, ph_buffer *out, bool *is_stream);

#endif
