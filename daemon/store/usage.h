/* usage.h: finding which names and contexts some windows use, a step at a time. */
#ifndef PROFHUBD_STORE_USAGE_H
#define PROFHUBD_STORE_USAGE_H

#include "daemon/store/db.h"
#include "daemon/store/sweep_marks.h"

/* Inside a transaction: marks the records' contexts, and the names inside the records. Reads about
 * *budget bytes, and takes them off. Returns whether the window is done. Fragments that come
 * between two steps may be missed. */
bool usage_mark_window(database *db, usage_cursor *at, id_marks *names, id_marks *contexts,
                       uint64_t *budget);

/* Goes down from contexts->undecided through at most `rows` of the dictionary's contexts. Marks the
 * parent and function of each that is marked, and appends the others to `unused` unless that is
 * NULL. */
void usage_follow_contexts(database *db, int64_t dictionary, id_marks *names, id_marks *contexts,
                           size_t rows, ph_id_list *unused);

/* Does the same for all contexts that have no rows yet. Their ids are the highest, so call this
 * first. */
void usage_follow_unindexed(database *db, int64_t dictionary, id_marks *names, id_marks *contexts);

#endif
