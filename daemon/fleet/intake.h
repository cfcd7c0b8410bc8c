/* intake.h: a message's way into an aggregator's store.
 *
 * Messages are checked on the fleet's thread and committed in batches, one at the writer while the
 * next is being filled. The broker hears of each only after its commit. */
#ifndef PROFHUBD_FLEET_INTAKE_H
#define PROFHUBD_FLEET_INTAKE_H

#include "daemon/fleet/thread.h"

#include <nats/nats.h>

typedef struct intake_batch intake_batch;

/* Set the first field, and zero the rest. */
typedef struct {
    fleet *fleet;
    intake_batch *filling;
    intake_batch *committing;
    bool has_new_pieces;
    bool may_take_set_aside;
    failure why; /* the first failure since the last intake_finish() */
} intake;

/* Takes the message over. */
void intake_add(intake *self, natsMsg *message);

/* Hands what was added to the writer, without waiting for that commit. */
void intake_submit(intake *self);

/* Waits for all commits, and merges the split deltas that are now whole. After a failure, the
 * broker sends the messages again. */
bool intake_finish(intake *self, failure *why);

/* Comes first. Tries again what was set aside, and what a crash left in pieces. */
bool intake_resume(intake *self, failure *why);

#endif
