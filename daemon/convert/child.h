/* child.h: one run of profhub-convert. */
#ifndef PROFHUBD_CONVERT_CHILD_H
#define PROFHUBD_CONVERT_CHILD_H

#include "daemon/convert/workspace.h"

enum { CHILD_STREAMS = 3 };

/* Runs it on those streams until it ends, its time is up or the daemon stops, and then kills its
 * whole process group. Succeeds if it ended, with *status as a shell would give it. */
bool child_run(const config *settings, const workspace *files, const char *task,
               const char *build_id, const int streams[CHILD_STREAMS], int *status, failure *why);

#endif
