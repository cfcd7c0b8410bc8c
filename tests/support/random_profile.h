/* random_profile.h: seeded random text fragments.
 *
 * Names and locations come from small pools, so that any two fragments of a kind overlap. They have
 * nested inlinees, several at one location, call targets, discriminators, zero counts, ties,
 * unsorted and repeated lines and headers, and contexts whose parents have no record. */
#ifndef TESTS_RANDOM_PROFILE_H
#define TESTS_RANDOM_PROFILE_H

#include <stddef.h>
#include <stdint.h>

/* Start it as {seed}; any seed will do. */
typedef struct {
    uint64_t state;
} random_source;

/* A number from 0 to bound - 1. */
uint64_t random_below(random_source *source, uint64_t bound);

/* Fills `order` with a permutation of 0 to count - 1. */
void random_order(random_source *source, size_t *order, size_t count);

typedef enum { RANDOM_LINE, RANDOM_PROBE, RANDOM_CS_LINE, RANDOM_CS_PROBE } random_kind;
enum { RANDOM_KINDS = 4 };

typedef enum {
    /* llvm-profdata merges such fragments as profhub does. */
    RANDOM_AGREEING,
    /* Adds conflicting checksums, differing attributes and counts that saturate. */
    RANDOM_CONFLICTING
} random_mode;

/* Returns a fragment to free(). */
char *random_profile(random_source *source, random_kind kind, random_mode mode);

#endif
