/* unindexed.h: a dictionary's newest names and contexts, in batches, until they get rows of their
 * own.
 *
 * A row and its index entry cost ten times what a place in a batch does, so a push that brings many
 * ids leaves them here. All functions run inside a transaction.
 *
 *   batch of names    = {guid spelling}*           eight bytes, and a text that is empty for a hash
 *   batch of contexts = {parent+1 site function}* */
#ifndef PROFHUBD_STORE_UNINDEXED_H
#define PROFHUBD_STORE_UNINDEXED_H

#include "daemon/store/db.h"
#include "model/profile.h"

typedef struct {
    bool is_context;
    uint32_t id;
    uint64_t guid; /* these two are a name's */
    const char *text;
    size_t length;
    uint32_t parent; /* these three are a context's */
    ph_location site;
    uint32_t function;
} dictionary_entry;

/* Set the first two, and zero the rest. */
typedef struct {
    database *db;
    int64_t dictionary;
    bool has_contexts;
    uint32_t first;
    uint32_t count;
    ph_buffer entries;
} unindexed_writer;

/* Ids ascend without holes, and the names come before the contexts. */
void unindexed_add(unindexed_writer *self, const dictionary_entry *entry);
void unindexed_finish(unindexed_writer *self);

bool unindexed_exist(database *db, int64_t dictionary);

/* The entry lasts only for the call. */
typedef void (*entry_visitor)(void *closure, int64_t dictionary, const dictionary_entry *entry);

/* Visits the names or the contexts from that id on. A damaged batch goes to db->skipped_row. */
void unindexed_visit(database *db, int64_t dictionary, bool contexts, uint32_t from,
                     entry_visitor visit, void *closure);

/* Visits the oldest sound batch of any dictionary, and deletes it. False if there is none. */
bool unindexed_take(database *db, entry_visitor visit, void *closure);

#endif
