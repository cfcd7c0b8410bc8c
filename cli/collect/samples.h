/* samples.h: the addresses that were sampled in each binary, and counts of the rest. Each function
 * reports its own failure.
 *
 * Contexts need whole stacks, so for them each binary also has a file of perf script text. Its
 * addresses are those of the ELF file, with 0 for one outside it. */
#ifndef PH_CLI_COLLECT_SAMPLES_H
#define PH_CLI_COLLECT_SAMPLES_H

#include "addresses/addresses.h"
#include "cli/convert/binary.h"

#include <stdio.h>

typedef struct {
    ph_code_address from;
    ph_code_address to;
} ph_branch;

typedef struct {
    PH_ARRAY(ph_code_address) stack; /* the sampled address, then any return addresses */
    PH_ARRAY(ph_branch) branches;    /* newest first */
    const char *path;                /* of the file with the sampled address, or NULL */
} ph_sample;

typedef struct {
    FILE *stacks; /* NULL without contexts */
    bool has_stacks;
    uint64_t with_branches;
    uint64_t without_branches;
} ph_binary_samples;

typedef struct {
    char *path;
    uint64_t samples;
} ph_other_file;

typedef struct {
    const ph_binaries *binaries;
    bool wants_contexts;
    ph_addresses addresses;       /* by the binary's index, until the samples are finished */
    ph_binary_samples *by_binary; /* by its index */
    PH_ARRAY(ph_other_file) other_files;
    uint64_t seen;
    uint64_t with_branches; /* these three count samples in any of the binaries */
    uint64_t without_branches;
    uint64_t with_callers;
    uint64_t branches; /* into any of the binaries */
} ph_samples;

/* Even after a failure, the caller ends with ph_samples_clear(). */
bool ph_samples_open(ph_samples *samples, const ph_binaries *binaries, bool wants_contexts);
void ph_samples_clear(ph_samples *samples);

/* Counts it, and adds it to each binary that it touches, or else to the count of its file. */
void ph_samples_add(ph_samples *samples, const ph_sample *sample);

/* These two are for a caller that counts its samples itself. `end` is where the next taken branch
 * is. A branch that leads outside the binaries is left out. */
void ph_samples_add_trace(ph_samples *samples, ph_branch branch, ph_code_address end,
                          uint64_t count);
FILE *ph_samples_stacks(ph_samples *samples, const ph_binary *binary);

/* Counts samples in a file that is none of the binaries. `path` is NULL if it is not known. */
void ph_samples_add_other(ph_samples *samples, const char *path, uint64_t count);

/* The counts of those files as a line to free(), or NULL if there are none. */
char *ph_samples_other_files(const ph_samples *samples);

/* Nothing may be added afterwards. Samples without branches are kept only if no sample has any. */
bool ph_samples_finish(ph_samples *samples);

const ph_binary_addresses *ph_samples_of(const ph_samples *samples, const ph_binary *binary);

#endif
