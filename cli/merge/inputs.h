/* inputs.h: the files that a merge is given, and their sum. Each function reports its own failure.
 */
#ifndef PH_CLI_MERGE_INPUTS_H
#define PH_CLI_MERGE_INPUTS_H

#include "base/arena.h"
#include "base/array.h"

#include <profhub/profile.h>

typedef enum { PH_FAIL_ON_ANY, PH_FAIL_ON_ALL, PH_FAIL_NEVER } ph_failure_mode;

typedef struct {
    const char *path;
    uint64_t weight;
} ph_input;

/* A zeroed set is empty. */
typedef struct {
    PH_ARRAY(ph_input) files;
    ph_arena paths;
} ph_inputs;

/* Adds a file, or a directory's files as `push` finds them. False for what cannot be listed. */
bool ph_inputs_add(ph_inputs *inputs, const char *path, uint64_t weight);
void ph_inputs_clear(ph_inputs *inputs);

typedef struct {
    ph_profile *profile;
    size_t files; /* that were merged, where an archive stands for its members */
    size_t skipped;
    uint64_t bytes;
} ph_input_sum;

/* Warnings go to standard error. Whatever this returns, the caller frees out->profile. */
bool ph_inputs_merge(const ph_inputs *inputs, size_t threads, ph_failure_mode mode,
                     ph_input_sum *out);

/* One line on standard error, with the place in the file. `label` comes before the cause. */
void ph_complain_of_file(const char *path, const char *label, const ph_error *why);

#endif
