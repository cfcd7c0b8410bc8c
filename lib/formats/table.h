/* table.h: finding a format's driver. */
#ifndef PH_FORMATS_TABLE_H
#define PH_FORMATS_TABLE_H

#include "formats/shared/driver.h"

/* Fails with PH_EUNSUPPORTED for a number that no format has. */
ph_status ph_driver_of(ph_format format, const ph_format_driver **out, ph_error *err);

/* By the content of a file that is not compressed. Never NULL. */
const ph_format_driver *ph_driver_for_file(const void *data, size_t size);

#endif
