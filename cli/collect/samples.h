/* samples.h: the samples that fall in the binary, and the profile that llvm-profgen makes of them.
 *
 * All addresses are the ELF file's, with 0 for one outside it. llvm-profgen follows only one load
 * address at a time, so it is given no other. Each function reports its own failure. */
#ifndef PH_CLI_COLLECT_SAMPLES_H
#define PH_CLI_COLLECT_SAMPLES_H

#include "cli/collect/binary.h"

#include <stdio.h>

typedef struct {
    uint64_t from;
    uint64_t to;
} ph_branch;

typedef struct {
    PH_ARRAY(uint64_t) stack;     /* the sampled address, then any return addresses */
    PH_ARRAY(ph_branch) branches; /* newest first */
} ph_sample;

typedef struct {
    bool wants_contexts;
    FILE *file;
    void *hits; /* a tsearch() tree of the samples without branches, by address */
    size_t addresses;
    uint64_t seen;
    uint64_t with_branches; /* these three count samples in the binary */
    uint64_t without_branches;
    uint64_t with_callers;
} ph_samples;

/* Even after a failure, the caller ends with ph_samples_clear(). */
bool ph_samples_open(ph_samples *samples, bool wants_contexts);
void ph_samples_clear(ph_samples *samples);

void ph_samples_add(ph_samples *samples, const ph_sample *sample);

/* Writes PH_SCRATCH_FRAGMENT: from the samples with branches, or else from the others. */
bool ph_samples_convert(ph_samples *samples, const char *profgen, const ph_binary *binary);

#endif
