/* totals.h: sums of a series' windows over long spans, so that a long selection reads few rows.
 *
 * A total is only a cache. It has chunks as a window has, under an id that no window gets. Its row
 * has a hash of its windows' ids and last seqs, so it fits no selection once one of them has
 * changed. All functions run inside a transaction. */
#ifndef PROFHUBD_STORE_TOTALS_H
#define PROFHUBD_STORE_TOTALS_H

#include "daemon/store/catalog.h"

/* Fewer windows than this are quickly read one by one. */
enum { FEWEST_IN_A_TOTAL = 4 };

typedef struct {
    int64_t id;
    int64_t series;
    int64_t start; /* it is of the windows that start in this span */
    int64_t span;
    uint64_t members;
    uint64_t chunks;
    bool is_saturated;
    bool is_sound;
} total_info;

typedef PH_ARRAY(total_info) total_list;
typedef PH_ARRAY(const window_info *) window_list;

/* Appends the series' totals, the longest first. */
void totals_read(database *db, int64_t series, total_list *out);

/* The hash of those windows that belong in the total; 0 if there is none, or one is set aside. */
uint64_t total_members(const total_info *total, const window_list *windows);

/* Whether the total is the sum of those windows in the list that belong in it. */
bool total_fits(const total_info *total, const window_list *windows);

/* The samples of those windows. */
uint64_t total_samples(const total_info *total, const window_list *windows);

/* Takes the windows that belong in the total out of the list. */
void total_remove_members(const total_info *total, window_list *windows);

/* Fails the transaction if any of its chunks is damaged or missing. */
void total_check(database *db, const total_info *total);

/* Both are for the writer. The second is false if the id is not a total's. */
void total_add(database *db, const total_info *total);
bool total_discard(database *db, int64_t id);

#endif
