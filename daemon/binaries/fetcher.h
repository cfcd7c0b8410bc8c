/* fetcher.h: the thread that fetches the binaries that samples wait for from debuginfod servers. */
#ifndef PROFHUBD_BINARIES_FETCHER_H
#define PROFHUBD_BINARIES_FETCHER_H

#include "daemon/writer/writer.h"

typedef struct fetcher fetcher;

/* NULL if no server is set. Needs downloads_configure(). */
fetcher *fetcher_start(writer *store_writer);

/* Interrupts a download. Call it before the writer stops. Accepts NULL. */
void fetcher_stop(fetcher *self);

#endif
