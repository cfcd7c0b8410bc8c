/* ir.h: taking in the control-flow graphs of a build. */
#ifndef PROFHUBD_INGEST_IR_H
#define PROFHUBD_INGEST_IR_H

#include "daemon/http/request.h"

/* Runs in the query lane, as it holds the graphs against the build's samples. */
bool handle_ir(request *req, database *db);

#endif
