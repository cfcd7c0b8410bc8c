/* paths.h: claiming the socket and the database file, which one daemon at a time may use.
 *
 * Claims are flock() locks, so they end with the process however it dies. */
#ifndef PROFHUBD_PATHS_H
#define PROFHUBD_PATHS_H

#include "daemon/failure.h"

/* Creates the file and its folders if need be. Returns a descriptor that holds the claim, or -1.
 * Close it only after SQLite is done: closing any descriptor drops SQLite's own locks. */
int claim_database(const char *path, failure *why);

typedef struct {
    const char *path;
    int lock;
    int socket; /* listening */
} listener;

bool listener_check_path(const char *path, failure *why);

/* Replaces a socket that nobody listens on. */
bool listener_open(listener *out, const char *path, failure *why);

/* Removes the socket, so that clients are turned away at once. May be repeated. */
void listener_close(listener *self);

#endif
