/* fragment.h: the file that collect pushes. Both functions take finished samples, write
 * PH_SCRATCH_FRAGMENT, and report their own failure. */
#ifndef PH_CLI_COLLECT_FRAGMENT_H
#define PH_CLI_COLLECT_FRAGMENT_H

#include "cli/collect/samples.h"

/* An address file, of those binaries that have a build id. */
bool ph_fragment_write_addresses(const ph_samples *samples);

/* The profile that llvm-profgen makes of the samples. If a binary with a build id has traces, that
 * is wrapped in an address file, so that the daemon has them for BOLT. */
bool ph_fragment_write_profile(const ph_samples *samples, const char *profgen);

#endif
