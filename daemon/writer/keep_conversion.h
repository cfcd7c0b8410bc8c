/* keep_conversion.h: writing a converter's result for the worker that has it. */
#ifndef PROFHUBD_WRITER_KEEP_CONVERSION_H
#define PROFHUBD_WRITER_KEEP_CONVERSION_H

#include "daemon/store/conversions.h"

/* The conversion_keeper of cache/conversions.h, for a writer. It leaves the seq as it is, so no
 * view becomes stale. A failure is only logged. */
void writer_keep_conversion(void *owner, const conversion_key *key, const ph_buffer *packed,
                            const char *warnings);

#endif
