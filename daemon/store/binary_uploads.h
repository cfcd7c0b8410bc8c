/* binary_uploads.h: adding binaries to the store. All run inside the writer's transaction, but for
 * uploads_find().
 *
 * Pieces gather under the hash of their content, a piece in each transaction, where no query sees
 * them. One small change then makes them the stored binary. */
#ifndef PROFHUBD_STORE_BINARY_UPLOADS_H
#define PROFHUBD_STORE_BINARY_UPLOADS_H

#include "daemon/store/binaries.h"
#include "daemon/store/store.h"
#include "proto/fleet_command.h"

/* Sets the state's figures of the binaries from their table. */
void binaries_measure(database *db, store_state *state);

/* The id of the row that gathers the pieces with that build id and sha256, or 0. */
int64_t uploads_find(database *db, const char *profile, const ph_binary_description *binary);

/* Uses the change's build id, sha256, number and piece. Refuses it past limits.binaries or the
 * disk's reserve, and then deletes the upload, which would only keep the space from others. */
bool uploads_add_piece(store *self, const char *profile, const ph_binary_change *change,
                       int64_t now, failure *why);

/* Makes that row the stored binary, unless a later one is stored. It may be the stored one already.
 * Uses all of the change but its piece. */
void uploads_accept(store *self, const char *profile, int64_t id, const ph_binary_change *change,
                    int64_t now);

/* Deletes a row in any state. Upkeep then deletes its pieces. */
void uploads_delete(store *self, int64_t id);

/* Deletes what uploads_find() finds. */
void uploads_discard(store *self, const char *profile, const ph_binary_description *binary);

/* The last piece to come, whichever that is, makes the binary the stored one. A piece of the stored
 * content repairs that. Past limits.binaries it fails the transaction with FAIL_TOO_LARGE. */
void uploads_take_from_fleet(store *self, const char *profile, const ph_binary_change *change,
                             int64_t now);

#endif
