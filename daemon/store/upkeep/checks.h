/* checks.h: what must hold in a store. To check a new table, add a row to `store_checks`. */
#ifndef PROFHUBD_STORE_UPKEEP_CHECKS_H
#define PROFHUBD_STORE_UPKEEP_CHECKS_H

#include "daemon/store/sql.h"
#include "model/merge.h"

/* The ids of the dictionary whose windows are being read. Start it zeroed. */
typedef struct {
    int64_t dictionary;
    ph_profile *profile;
    ph_id_map map;
} check_memory;

void check_memory_clear(check_memory *memory);

typedef struct {
    const char *subject; /* what a problem is in: "window" */
    /* The first column of each row tells which one it is. */
    const char *sql;
    /* Either every row is at fault, in this way, */
    const char *fault;
    /* or this fails the transaction for those that are. */
    void (*examine)(database *db, db_rows *row, check_memory *memory);
} store_check;

/* Ends with a zeroed row. */
extern const store_check store_checks[];

#endif
