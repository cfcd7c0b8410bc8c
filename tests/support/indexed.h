/* indexed.h: comparing the answers from an index of counts with those computed without it. */
#ifndef TESTS_INDEXED_H
#define TESTS_INDEXED_H

#include "query/count_index.h"

/* The summary, the samples left out, the hot list and the ranking, for several values of top. A
 * failure names `what`. */
void expect_index_agrees(const ph_profile *profile, const ph_count_index *index, const char *what);

#endif
