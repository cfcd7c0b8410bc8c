/* records.h: writing the folded samples of a window, one row for each context. */
#ifndef PROFHUBD_STORE_RECORDS_H
#define PROFHUBD_STORE_RECORDS_H

#include "daemon/store/dictionary.h"

/* Inside a transaction: moves the records of the dictionary's profile into those of a window. */
void store_add_records(database *db, int64_t window, dictionary *ids);

#endif
