#include "model/location.h"

#include <inttypes.h>
#include <stdio.h>

ph_location_text ph_location_format(ph_location location)
{
    ph_location_text out;
    uint32_t offset = ph_location_offset(location);
    uint32_t discriminator = ph_location_discriminator(location);
    if (discriminator)
        snprintf(out.text, sizeof out.text, "%" PRIu32 ".%" PRIu32, offset, discriminator);
    else
        snprintf(out.text, sizeof out.text, "%" PRIu32, offset);
    return out;
}
