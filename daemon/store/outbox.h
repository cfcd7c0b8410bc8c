/* outbox.h: what a forwarder has yet to send, and what it keeps to send again.
 *
 * A fragment waits in `unsealed`. Sealing merges those of one destination into a row of `outbox`,
 * which then has its id and never changes. Rows are sent in order, and noted in `sent`.
 * All of these run inside a transaction. */
#ifndef PROFHUBD_STORE_OUTBOX_H
#define PROFHUBD_STORE_OUTBOX_H

#include "daemon/store/append.h"
#include "proto/envelope.h"

/* Sets the state's counts of the outbox from its tables. */
void outbox_measure(database *db, store_state *state);

/* `whole` is the fragment as a whole delta. */
void outbox_add(store *self, const parsed_fragment *fragment, const ph_buffer *whole);

typedef struct {
    int64_t row;
    const char *group; /* equal for fragments that may be merged */
    const char *profile;
    int64_t queued;
    ph_cursor delta;
} unsealed_fragment;

/* The fragment lasts only for the call. Returns false to stop. */
typedef bool (*unsealed_visitor)(void *closure, const unsealed_fragment *fragment);

/* Visits the oldest unsealed fragment, and then the rest of its group in order. */
void outbox_visit_oldest_group(database *db, unsealed_visitor visit, void *closure);

typedef struct {
    char *profile;
    ph_delta_id id;
    int64_t queued; /* when its first fragment came */
    ph_buffer compressed;
} sealed_delta;

void sealed_delta_clear(sealed_delta *delta);

/* Puts the delta in the place of the group's fragments up to `last`. */
void outbox_seal(store *self, const char *group, int64_t last, const sealed_delta *delta);

/* Reads the first row after that one, and returns its id; or 0. */
int64_t outbox_read_after(database *db, int64_t row, sealed_delta *out);

/* The row up to which all are sent. */
int64_t outbox_last_sent(database *db);

/* The last row before those that were sent at that time or later. */
int64_t outbox_last_sent_before(database *db, int64_t time);

/* 0 if there is none. */
int64_t outbox_time_of_last_sending(database *db);
int64_t outbox_time_of_oldest_waiting(database *db);

/* Does nothing if `after` is no longer the last row sent. */
void outbox_note_sent(store *self, int64_t after, int64_t last, int64_t time);

/* Makes those sent at that time or later wait again. Returns how many. */
size_t outbox_send_again(store *self, int64_t since);

/* Deletes some that were sent before that time. False if there are none. */
bool outbox_forget(database *db, int64_t before);

#endif
