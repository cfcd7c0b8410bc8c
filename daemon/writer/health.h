/* health.h: whether the store takes writes. */
#ifndef PROFHUBD_WRITER_HEALTH_H
#define PROFHUBD_WRITER_HEALTH_H

#include "daemon/store/store.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct {
    _Atomic bool failing;
    uv_mutex_t lock; /* for `why` */
    failure why;
    uint64_t next_trial; /* in milliseconds */
} write_health;

void health_init(write_health *self);
void health_destroy(write_health *self);

/* Any thread may ask. The rest is for the writer. */
bool health_check(write_health *self, failure *why);

/* So that a daemon which starts on a full disk says so before any push has failed. */
void health_note_start(write_health *self, store *target, uint64_t now);

void health_note_failure(write_health *self, const failure *why, uint64_t now);
void health_note_write(write_health *self);

/* While failing, tries a write now and then, as a load balancer sends no push that would show a
 * recovery. Call it at least once a second. */
void health_try_if_due(write_health *self, store *target, uint64_t now);

#endif
