/* faults.h: failing each of the library's allocations in turn.
 *
 * The linker sends the calls of malloc() and its like here, and the arenas are built to take every
 * allocation from malloc(). What zlib, libarchive and PCRE2 allocate for themselves is not seen. */
#ifndef TESTS_ALLOCATION_FAULTS_H
#define TESTS_ALLOCATION_FAULTS_H

#include <profhub/profile.h>

typedef struct {
    const char *name;
    void *closure;
    void (*set_up)(void *closure); /* optional */
    ph_status (*attempt)(void *closure, ph_error *err);
    /* Sums up what the attempt left, and frees that and all that set_up() made. */
    uint64_t (*finish)(void *closure, ph_status status);
} operation;

/* Runs the operation once for each of its allocations with that one failing, and once more with all
 * the later ones failing too. Each run must leak nothing, and either fail with PH_ENOMEM, or give
 * the status and the sum of a run without faults. Returns how many runs failed. */
size_t fail_each_allocation(const operation *op);

/* A ph_sink that allocates nothing. Its closure is a uint64_t. */
bool add_to_hash(void *hash, const void *data, size_t size);

/* A hash of all that can be seen of a profile. */
uint64_t fingerprint(const ph_profile *profile);

#endif
