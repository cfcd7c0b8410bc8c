/* pending_deletes.h: deleting, in short steps, the many rows that a removal or a seal has left. */
#ifndef PROFHUBD_STORE_UPKEEP_PENDING_DELETES_H
#define PROFHUBD_STORE_UPKEEP_PENDING_DELETES_H

#include "daemon/store/store.h"

/* Inside the writer's transaction. False if there are none. */
bool store_run_pending_deletes(store *self);

#endif
