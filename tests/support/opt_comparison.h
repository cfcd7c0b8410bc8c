/* opt_comparison.h: holding probabilities, frequencies and counts against what opt prints. */
#ifndef TESTS_SUPPORT_OPT_COMPARISON_H
#define TESTS_SUPPORT_OPT_COMPARISON_H

#include "cfg/probability.h"

/* Numbers of functions. */
typedef struct {
    size_t compared;
    size_t other_probabilities;
    size_t other_frequencies; /* or counts */
    const char *differences;  /* a line for the first in each function; NULL if there are none */
} opt_verdict;

/* Adds the functions of a .ll or .bc file to the verdict. */
void compare_with_opt(const char *path, ph_rules rules, opt_verdict *verdict);

/* By edge. */
const ph_odds *odds_of(const ph_cfg *cfg, ph_rules rules);

#endif
