/* expire.h: showing what retention would remove, and removing it on the operator's word. */
#ifndef PROFHUBD_INGEST_EXPIRE_H
#define PROFHUBD_INGEST_EXPIRE_H

#include "daemon/http/request.h"

bool handle_expire(request *req, database *db);

#endif
