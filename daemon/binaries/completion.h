/* completion.h: making an upload whose pieces have all come the stored binary. */
#ifndef PROFHUBD_BINARIES_COMPLETION_H
#define PROFHUBD_BINARIES_COMPLETION_H

#include "daemon/writer/writer.h"
#include "proto/fleet_command.h"

typedef struct {
    const char *profile;
    const char *build; /* or NULL */
    ph_binary_description binary;
    int64_t received_ms; /* 0 if it was fetched, so that any pushed binary holds against it */
    bool goes_to_fleet;

    /* What came of it. */
    uint64_t seq;
    bool is_duplicate;
    bool replaces;
    uint64_t waiting_fragments;
} completion;

/* Refuses content that reaches past limits.binary. */
bool binary_size_is_allowed(const config *settings, uint64_t size, failure *why);

/* Has the content checked, unless it is stored already, and commits it. An upload that is found
 * wrong is deleted. Blocks for long, so it is for a thread that may wait, with that thread's
 * reader.
 */
bool binary_complete(writer *store_writer, database *db, completion *upload, failure *why);

#endif
