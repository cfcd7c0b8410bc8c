/* file_lock.h: keeping a second daemon away from the socket and the store.
 *
 * These are flock() locks, so they end with the process however it dies. */
#ifndef PROFHUBD_RUNTIME_FILE_LOCK_H
#define PROFHUBD_RUNTIME_FILE_LOCK_H

#include "proto/failure.h"

/* Creates the file and its folders if need be. Returns a descriptor that holds the lock, or -1. A
 * failure speaks of "the `what` `shown`", as in "the socket /run/profhub.sock". */
int file_lock_take(const char *file, const char *what, const char *shown, failure *why);

#endif
