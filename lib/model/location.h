/* location.h: a place in a function, as a line offset or probe id and a discriminator. */
#ifndef PH_MODEL_LOCATION_H
#define PH_MODEL_LOCATION_H

#include "base/bytes.h"

/* Packed so that locations compare as numbers. */
typedef uint64_t ph_location;

/* LLVM refuses a larger offset on a body line. */
enum { PH_MAX_LINE_OFFSET = 65535 };

static inline ph_location ph_location_at(uint32_t offset, uint32_t discriminator)
{
    return (uint64_t)offset << 32 | discriminator;
}

static inline uint32_t ph_location_offset(ph_location location)
{
    return (uint32_t)(location >> 32);
}

static inline uint32_t ph_location_discriminator(ph_location location)
{
    return (uint32_t)location;
}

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
