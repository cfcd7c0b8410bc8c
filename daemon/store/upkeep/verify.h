/* verify.h: checking all that a store holds, without writing to it. */
#ifndef PROFHUBD_STORE_UPKEEP_VERIFY_H
#define PROFHUBD_STORE_UPKEEP_VERIFY_H

#include "proto/failure.h"

enum { MOST_LISTED_PROBLEMS = 100 };

typedef struct {
    uint64_t seq;
    uint64_t windows;
    uint64_t snapshots;
    uint64_t problem_count;
    char *problems[MOST_LISTED_PROBLEMS]; /* the first of them, each a printable line */
} verify_result;

/* Both are false if the check itself could not be made. Damage is no failure. Clear the result
 * whatever they return. */

/* For the store that this process has open. */
bool verify_store(const char *path, verify_result *out, failure *why);

/* For any other file, whether a daemon is using it or not. */
bool verify_file(const char *path, verify_result *out, failure *why);

void verify_result_clear(verify_result *result);

#endif
