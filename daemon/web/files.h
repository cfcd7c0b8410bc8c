/* files.h: the web page's files, which are built into the daemon. They hold no data. */
#ifndef PROFHUBD_WEB_FILES_H
#define PROFHUBD_WEB_FILES_H

#include "daemon/http/request.h"

/* Replies with the file that req->item names, or without one with the page itself. */
bool handle_web_file(request *req, database *db);

#endif
