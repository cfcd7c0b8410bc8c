/* symbols.h: the distinct symbol lists of each build's fragments. All run inside a transaction. */
#ifndef PROFHUBD_STORE_SYMBOLS_H
#define PROFHUBD_STORE_SYMBOLS_H

#include "daemon/store/db.h"
#include "model/profile.h"

/* Never 0, which marks a list from store format 1: no fragment refers to that, and it stays. */
uint64_t hash_of_symbols(const ph_names *symbols);

/* Returns the list's id. Sets *is_new if the build did not have it. */
int64_t symbols_store(database *db, int64_t build, uint64_t hash, const ph_names *symbols,
                      bool *is_new);

/* Adds all of the build's symbols. */
void symbols_load(database *db, int64_t build, ph_names *into);

/* Adds those of one list, which may be 0. */
void symbols_load_list(database *db, int64_t list, ph_names *into);

/* Deletes the lists that no fragment of the build has any more. Returns whether there were any. */
bool symbols_forget_unused(database *db, int64_t build);

#endif
