/* resend.h: the route that makes a forwarder send again what it has kept. */
#ifndef PROFHUBD_FLEET_RESEND_H
#define PROFHUBD_FLEET_RESEND_H

#include "daemon/http/request.h"

bool handle_resend(request *req, database *db);

#endif
