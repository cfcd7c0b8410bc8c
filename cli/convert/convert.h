/* convert.h: from the samples of one binary to a profile, with llvm-profgen.
 *
 * Each function adds to `sum`, needs an open scratch directory, overwrites PH_SCRATCH_FRAGMENT, and
 * reports its own failure. */
#ifndef PH_CLI_CONVERT_CONVERT_H
#define PH_CLI_CONVERT_CONVERT_H

#include "addresses/addresses.h"
#include "cli/convert/binary.h"

#include <profhub/profile.h>

/* Takes the PH_TRACES and the PH_HITS. Those outside the binary's code are left out with a warning,
 * so `sum` may gain nothing. */
bool ph_convert_addresses(const ph_binary *binary, const ph_binary_addresses *addresses,
                          const char *profgen, ph_profile *sum);

/* Whether the binary can use this kind of samples. ph_convert_addresses() asks too. */
bool ph_convert_accepts(const ph_binary *binary, const ph_binary_addresses *addresses);

/* Takes a file of perf script text, with or without stacks, whose addresses are the ELF file's. */
bool ph_convert_script(const ph_binary *binary, const char *path, const char *profgen,
                       ph_profile *sum);

#endif
