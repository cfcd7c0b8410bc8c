/* drop.h: removing a selection, or saying what that would remove. */
#ifndef PROFHUBD_INGEST_DROP_H
#define PROFHUBD_INGEST_DROP_H

#include "daemon/http/request.h"

bool handle_drop(request *req, database *db);

#endif
