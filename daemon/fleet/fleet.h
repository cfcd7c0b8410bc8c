/* fleet.h: the thread that talks to the broker, as a forwarder or as an aggregator. An aggregator
 * has a second, for its commands, so that a broker which refuses those holds up no delta.
 *
 * Every call to the broker may block, so no other thread makes one. Each reads the store through
 * its own connection, and writes through the writer. */
#ifndef PROFHUBD_FLEET_FLEET_H
#define PROFHUBD_FLEET_FLEET_H

#include "daemon/writer/writer.h"

typedef struct fleet fleet;

/* Returns NULL unless the settings give the daemon a role. */
fleet *fleet_start(const config *settings, writer *store_writer);

/* Before the writer stops. A forwarder first tries to send what it has. Accepts NULL. */
void fleet_stop(fleet *self);

#endif
