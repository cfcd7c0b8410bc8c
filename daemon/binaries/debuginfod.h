/* debuginfod.h: downloading a binary from the servers of debuginfod.servers. */
#ifndef PROFHUBD_BINARIES_DEBUGINFOD_H
#define PROFHUBD_BINARIES_DEBUGINFOD_H

#include "daemon/config/settings.h"
#include "proto/binary_content.h"

#include <stdatomic.h>

/* libdebuginfod takes its settings only from the environment, so this replaces all of them there.
 * Call it before the process has a second thread. */
void downloads_configure(const config *settings);

/* Downloads the executable and its debug info, and soon gives up once *stopping is set. The files
 * have no names left. End with download_close() whatever this returns. For one thread only. */
bool download_binary(const config *settings, const char *build_id, const atomic_bool *stopping,
                     ph_binary_content *out, failure *why);
void download_close(ph_binary_content *content);

/* Removes what a crash has left. Needs the store's lock. */
void downloads_remove_cache(const config *settings);

#endif
