/* seal.h: packing what waits in the outbox into deltas with ids. */
#ifndef PROFHUBD_FLEET_SEAL_H
#define PROFHUBD_FLEET_SEAL_H

#include "common/json.h"
#include "daemon/fleet/thread.h"
#include "proto/envelope.h"

/* Of fragments, beyond which a delta takes no more: an aggregator stores a delta in one commit. */
enum { SEAL_BYTES = 16 * 1024 * 1024 };

typedef struct {
    fleet *fleet;
    uint8_t run[PH_ORIGIN_SIZE]; /* random */
    json_object *last_numbers;   /* by profile */
} sealer;

void sealer_init(sealer *self, fleet *owner);
void sealer_clear(sealer *self);

/* Seals at least as many fragments as are waiting now. */
bool seal_waiting(sealer *self, failure *why);

#endif
