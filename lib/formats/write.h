/* write.h: the daemon's names for writing with losses. */
#ifndef PH_FORMATS_WRITE_H
#define PH_FORMATS_WRITE_H

#include "formats/gcov/gcov.h"

#define ph_profile_write_noting ph_profile_write_with_losses

#endif
