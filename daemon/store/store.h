/* store.h: the writing side of the store, which belongs to the writer thread.
 *
 * Invariants:
 * - A window's samples are its chunks, plus what those lack of its deltas after folded_seq.
 * - Until a window is sealed, the store has the delta of each of its fragments.
 * - A dictionary's names and contexts have ids that never change and are never given out again.
 * - A fragment's row, delta, new ids and receipt commit together. */
#ifndef PROFHUBD_STORE_STORE_H
#define PROFHUBD_STORE_STORE_H

#include "daemon/store/dictionary.h"
#include "daemon/store/files.h"
#include "daemon/store/profile_changes.h"
#include "daemon/store/sweep_marks.h"

typedef struct {
    uint64_t count;
    uint64_t bytes;
} backlog;

typedef struct {
    uint64_t seq;
    uint64_t journal_bytes;
    uint64_t unfolded_bytes;
    uint64_t series;
    uint64_t binaries;
    uint64_t binary_bytes; /* as stored, with the uploads under way */
    backlog unsealed;      /* these two are of the outbox */
    backlog unsent;
    uint64_t removed_windows; /* these two since the daemon started */
    uint64_t removed_fragments;
} store_state;

/* What one transaction takes from one build. */
typedef struct {
    uint64_t build;
    char *name;
    const char *cause;
    uint64_t windows;
    uint64_t fragments;
    int64_t since;
    int64_t until;
} removal;

typedef struct {
    database db;
    int lock; /* on the file; closed last, as closing any descriptor drops SQLite's locks */
    store_files files;
    dictionary_cache dictionaries;
    sweep sweep;
    profile_changes changes; /* which other threads read */
    uint64_t rollbacks; /* work that is kept between transactions is void once this has changed */
    uint64_t damage_notes;
    failure other_damage;       /* the last that was found outside any window */
    uint64_t address_fragments; /* appended since the start, whether or not they were committed */
    uint64_t max_series;
    uint64_t max_binary_bytes;
    bool forwards;      /* so expired samples live on elsewhere, and their keys must stay */
    int64_t expired_by; /* a fragment whose hour has ended by then is refused */
    PH_ARRAY(removal) removals;
    store_state state; /* inside a transaction, ahead of `committed` */
    store_state committed;
    struct {
        bool is_measured;
        uint64_t bytes;
    } usable_space; /* for the open transaction */
    struct {
        bool is_made; /* as far as the file system allows */
        uint64_t bytes;
    } reserve;
    int changes_at_begin; /* SQLite's count of changed rows */
    int log_pages;        /* in the write-ahead log */
    bool log_is_in_doubt; /* it may end with an earlier process's unsynced commit */
    bool partly_checkpointed;
    bool keeps_log; /* until the next start */
    failure_code checkpoint_failure;
} store;

/* Reads no samples, whatever the store's size. Close the store whatever this returns. */
bool store_open(store *self, const char *path, uint64_t dictionary_budget, failure *why);
void store_close(store *self);

void store_begin(store *self);

/* True once the transaction is on disk. After false, it is as if it had never begun, unless the
 * store's files were moved away meanwhile. */
bool store_commit(store *self, failure *why);

typedef struct {
    store_state state;
    size_t removals;
    bool is_set;
    bool is_first;
} savepoint;

/* Starts a part of the transaction that can fail alone. */
savepoint store_save(store *self);

/* Ends that part. If it has met damage, or a row that is too large, this undoes it, sets any
 * damaged window aside, and returns false with the reason; the transaction goes on. Other failures
 * show at the commit. */
bool store_release(store *self, savepoint start, failure *why);

/* Inside a transaction: sets the failure's window aside, if it has one, and logs it. */
void store_note_damage(store *self, const failure *why);

/* Moves the write-ahead log into the database, if it has grown enough to be worth it or the disk
 * is nearly full. */
void store_checkpoint(store *self);

/* The same for all of it, and shrinks its file, unless a reader is in the way. */
void store_empty_log(store *self);

#endif
