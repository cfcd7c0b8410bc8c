/* number_sets.h: sets of numbers that only grow, in the table record_index.
 *
 * A row has the numbers that agree above their lowest bits, ascending, each as a varint of its
 * distance from the one before. All functions that take a database run inside a transaction. */
#ifndef PROFHUBD_STORE_NUMBER_SETS_H
#define PROFHUBD_STORE_NUMBER_SETS_H

#include "daemon/store/db.h"

typedef PH_ARRAY(uint64_t) number_list;

/* Also removes repeats. */
void numbers_sort(number_list *self);

typedef struct {
    int64_t kind;
    int64_t owner;
    unsigned low_bits; /* in which the numbers of one row differ */
} number_set;

/* Replaces the list with the row that would have this number. False if that row is damaged. */
bool number_set_read(database *db, number_set set, uint64_t near, number_list *out);

typedef struct {
    bool is_trial; /* nothing is written */
    /* Unless this is 0, two numbers that differ only in so many lowest bits are a clash. */
    unsigned clash_bits;
} number_rules;

/* Adds the numbers, and empties the list. False after a clash or a damaged row, which stays as it
 * is. */
bool number_set_add(database *db, number_set set, number_list *numbers, number_rules rules);

/* Returns whether there may be more. */
bool number_set_delete_some(database *db, number_set set);

#endif
