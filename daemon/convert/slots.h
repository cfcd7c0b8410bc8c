/* slots.h: which converters may run at once, in the whole process.
 *
 * One profile gets at most half of the slots, and one of its binaries gets one. So binaries that
 * hang leave slots for other profiles. Checks have slots of their own, and so an upload does not
 * wait for conversions. */
#ifndef PROFHUBD_CONVERT_SLOTS_H
#define PROFHUBD_CONVERT_SLOTS_H

#include "proto/failure.h"

#include <sys/queue.h>

typedef struct slot {
    const char *profile;
    const char *build_id;
    bool is_for_check;
    LIST_ENTRY(slot) link;
} slot;

/* Waits a few seconds at most, and then fails with FAIL_BUSY. */
bool slot_take(slot *self, uint64_t slots, failure *why);
void slot_release(slot *self);

/* Refuses those that wait, and all later ones. */
void slots_stop(void);
bool slots_are_stopped(void);

#endif
