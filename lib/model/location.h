/* location.h: the limit on a ph_location, and its text in a buffer. */
#ifndef PH_MODEL_LOCATION_H
#define PH_MODEL_LOCATION_H

#include "base/bytes.h"

#include <profhub/profile.h>

/* LLVM refuses a larger offset on a body line. */
enum { PH_MAX_LINE_OFFSET = 65535 };

/* Appends "3" or "3.1". */
static inline void ph_put_location(ph_buffer *out, ph_location location)
{
    ph_put_decimal(out, ph_location_offset(location));
    if (ph_location_discriminator(location)) {
        ph_put_string(out, ".");
        ph_put_decimal(out, ph_location_discriminator(location));
    }
}

#endif
