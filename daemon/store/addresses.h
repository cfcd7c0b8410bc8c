/* addresses.h: which binaries the stored addresses use, and which of them they wait for. Functions
 * that take a database run inside a transaction. cache/merged.h loads the addresses themselves. */
#ifndef PROFHUBD_STORE_ADDRESSES_H
#define PROFHUBD_STORE_ADDRESSES_H

#include "daemon/store/db.h"

/* The addresses of one build in a binary that the store lacks. */
typedef struct {
    const char *profile;
    const char *build;
    const char *build_id;
    const char *name; /* of the file */
    uint64_t fragments;
    uint64_t samples; /* an estimate */
} waiting_addresses;

/* The row lasts only for the call. */
typedef void (*waiting_visitor)(void *closure, const waiting_addresses *row);

/* By profile, build id and build. A NULL profile is all. */
void addresses_visit_waiting(database *db, const char *profile, waiting_visitor visit,
                             void *closure);

/* Whether a window of the profile has addresses in that binary, be they only kept for BOLT. */
bool addresses_use_binary(database *db, const char *profile, const char *build_id);

/* Whether any fragment of the window has addresses. */
bool addresses_in_window(database *db, int64_t window);

/* The command that ends the wait, to free(). */
char *addresses_missing_command(const char *profile, const char *name);

/* Says that samples wait for that binary, and gives the command. Returns a string to free(). */
char *addresses_describe_wait(const char *profile, const char *name, const char *build_id);

#endif
