/* samples.h: the samples that fall in each binary, in a file for llvm-profgen, and counts of the
 * rest. Each function reports its own failure.
 *
 * All addresses in a file are those of its ELF binary, with 0 for one outside it. llvm-profgen
 * follows only one load address at a time, so it is given no other. */
#ifndef PH_CLI_COLLECT_SAMPLES_H
#define PH_CLI_COLLECT_SAMPLES_H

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

typedef enum {
    PH_SAMPLES_NONE,
    PH_SAMPLES_UNSYMBOLIZED, /* counted ranges, then counted branches */
    PH_SAMPLES_PERF_SCRIPT
} ph_samples_format;

typedef struct {
    FILE *file;
    ph_samples_format format;
    void *hits; /* a tsearch() tree of the samples without branches, by address */
    size_t addresses;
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

/* Counts it, and writes it for each binary that it touches, or else adds to the count of its file.
 */
void ph_samples_add(ph_samples *samples, const ph_sample *sample);

/* In place of ph_samples_add(), for a caller that writes a binary's samples and keeps the counts
 * itself. Only a binary whose file was asked for is converted. */
FILE *ph_samples_file(ph_samples *samples, const ph_binary *binary, ph_samples_format format);

/* Counts samples in a file that is none of the binaries. `path` is NULL if it is not known. */
void ph_samples_add_other(ph_samples *samples, const char *path, uint64_t count);

/* The counts of those files as a line to free(), or NULL if there are none. */
char *ph_samples_other_files(const ph_samples *samples);

/* Completes the files. Samples without branches are written only if no sample has any. */
bool ph_samples_finish(ph_samples *samples);

#endif
