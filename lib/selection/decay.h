/* decay.h: the time from which --half-life counts ages.
 *
 * It is that of the newest window, unless this looks like the work of a clock that runs ahead.
 * Counting from such a window would round all real samples to 0. */
#ifndef PH_SELECTION_DECAY_H
#define PH_SELECTION_DECAY_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t middle_ms;
    uint64_t fragments;
    uint64_t samples;
} ph_decay_window;

/* Returns the middle of one of the windows, of which there is at least one. Overwrites them. */
int64_t ph_decay_origin(ph_decay_window *windows, size_t count, uint64_t half_life_ms);

#endif
