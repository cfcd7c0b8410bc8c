/* listener.h: the Unix socket, which one daemon at a time may use. */
#ifndef PROFHUBD_RUNTIME_LISTENER_H
#define PROFHUBD_RUNTIME_LISTENER_H

#include "proto/failure.h"

typedef struct {
    const char *path;
    int lock;
    int socket;     /* listening */
    bool inherited; /* from systemd, which keeps it open through a restart */
} listener;

bool listener_check_path(const char *path, failure *why);

/* Takes the socket that systemd has passed, if any. Otherwise replaces one that nobody listens on.
 */
bool listener_open(listener *out, const char *path, failure *why);

/* Lets every user connect, or only the daemon's own. An inherited socket stays as it is. */
void listener_admit_others(const listener *self, bool admitted);

/* Removes the socket, so that clients are turned away at once. May be repeated. */
void listener_close(listener *self);

#endif
