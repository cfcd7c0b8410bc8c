/* pin.h: setting and clearing the build that a profile's answers cover by default. */
#ifndef PROFHUBD_INGEST_PIN_H
#define PROFHUBD_INGEST_PIN_H

#include "daemon/http/request.h"

/* With the parameter `build` it sets the pin, and as DELETE it clears it. */
bool handle_pin(request *req, database *db);

#endif
