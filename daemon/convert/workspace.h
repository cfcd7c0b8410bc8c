/* workspace.h: a private directory beside the store, for the files of one binary. */
#ifndef PROFHUBD_CONVERT_WORKSPACE_H
#define PROFHUBD_CONVERT_WORKSPACE_H

#include "daemon/config/settings.h"

/* The caller writes the files `code` and, optionally, `debug` and `dwp` into the directory. */
typedef struct {
    char *directory;
    char *profile; /* on whose behalf: no profile gets all of the converters */
} workspace;

/* Even after a failure, the caller ends with workspace_close(). */
bool workspace_open(workspace *self, const config *settings, const char *profile, failure *why);

/* Removes the directory and all that is in it. Accepts a zeroed workspace. */
void workspace_close(workspace *self);

/* Removes those that a crash has left. Call it with the store's lock, before any is opened. */
void workspace_remove_all(const config *settings);

#endif
