/* fragment.h: from the samples of each binary to one profile, with llvm-profgen. */
#ifndef PH_CLI_COLLECT_FRAGMENT_H
#define PH_CLI_COLLECT_FRAGMENT_H

#include "cli/collect/samples.h"

/* Finishes the samples, converts those of each binary that has any, and writes their sum to
 * PH_SCRATCH_FRAGMENT. Reports its own failure. */
bool ph_samples_convert(ph_samples *samples, const char *profgen);

#endif
