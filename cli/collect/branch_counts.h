/* branch_counts.h: how often one binary's ranges of code ran and its branches were taken. */
#ifndef PH_CLI_COLLECT_BRANCH_COUNTS_H
#define PH_CLI_COLLECT_BRANCH_COUNTS_H

#include "base/array.h"
#include "base/index.h"

#include <stdio.h>

typedef struct {
    uint64_t from;
    uint64_t to;
    uint64_t count;
} ph_address_pair;

/* Zeroed, it is empty. */
typedef struct {
    PH_ARRAY(ph_address_pair) pairs;
    ph_index index;
} ph_pair_counts;

typedef struct {
    ph_pair_counts
        ranges; /* from the first instruction to the last, with no taken branch between */
    ph_pair_counts branches;
} ph_branch_counts;

void ph_pair_counts_add(ph_pair_counts *counts, ph_address_pair pair);

/* As llvm-profgen's unsymbolized profile. Counts are scaled, but none that was seen becomes 0. */
void ph_branch_counts_write(const ph_branch_counts *counts, double scale, FILE *file);

void ph_branch_counts_clear(ph_branch_counts *counts);

#endif
