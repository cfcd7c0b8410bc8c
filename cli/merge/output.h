/* output.h: writing a merged profile, and saying what was written. */
#ifndef PH_CLI_MERGE_OUTPUT_H
#define PH_CLI_MERGE_OUTPUT_H

#include "cli/merge/settings.h"
#include "cli/output/file.h"

/* Writes and commits the file. With a `min_similarity`, which may be NULL, an old file stays unless
 * the profile's similarity to it is below that. Reports its own failure. */
bool ph_merge_write(ph_merge_settings *settings, const ph_input_sum *sum,
                    const double *min_similarity, ph_file *file);

#endif
