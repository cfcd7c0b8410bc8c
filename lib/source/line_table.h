/* line_table.h: the lines of a file that are not blank, indexed by fingerprint. The diff and the
 * planner count in these lines, so comments and blank lines never reach them. */
#ifndef PH_SOURCE_LINE_TABLE_H
#define PH_SOURCE_LINE_TABLE_H

#include "base/index.h"
#include "source/fingerprint.h"

/* A zeroed table is empty. */
typedef struct {
    uint32_t count;
    uint32_t *hashes;
    uint32_t *numbers; /* in the file, from 1 */
    uint32_t *next;    /* the next line with the same hash, or PH_NONE */
    uint32_t *copies;  /* of this line, from here on */
    ph_index by_hash;  /* the last copy of each line, through which `first` is found */
    uint32_t *first;
} ph_line_table;

/* False when out of memory; clear the table either way. */
bool ph_line_table_init(ph_line_table *table, const ph_id_list *fingerprints);
void ph_line_table_clear(ph_line_table *table);

/* The first line with that fingerprint, or PH_NONE. */
uint32_t ph_line_table_find(const ph_line_table *table, uint32_t hash);

/* How many lines have that fingerprint. */
uint32_t ph_line_table_copies(const ph_line_table *table, uint32_t hash);

/* The first line whose number in the file is at least `number`, or the count. */
uint32_t ph_line_table_at(const ph_line_table *table, uint32_t number);

/* The same search in any ascending array. */
uint32_t ph_first_at_least(const uint32_t *values, uint32_t count, uint32_t value);

#endif
