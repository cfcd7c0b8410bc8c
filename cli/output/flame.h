/* flame.h: a reply about frames, as an SVG file that needs no other. */
#ifndef PH_CLI_OUTPUT_FLAME_H
#define PH_CLI_OUTPUT_FLAME_H

#include "base/bytes.h"

#include <json.h>

/* Fills an empty buffer. Names are cut as far as it takes to stay under 2 MB.
 * `path_length` is how many names were given as `under`. */
void ph_flame_draw(json_object *reply, size_t path_length, ph_buffer *svg);

#endif
