/* fit.h: cutting a profile down to a file size. */
#ifndef PH_EXPORT_FIT_H
#define PH_EXPORT_FIT_H

#include "transform/transformed.h"

/* Drops the fewest records, coldest first, that make the file at most `max_size` bytes. */
ph_status ph_fit_to_size(ph_transformed *result, ph_format format, unsigned write_options,
                         uint64_t max_size, ph_error *err);

#endif
