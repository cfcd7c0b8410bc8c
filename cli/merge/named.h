/* named.h: all that a merge's command line names to be read, but for the profiles themselves. */
#ifndef PH_CLI_MERGE_NAMED_H
#define PH_CLI_MERGE_NAMED_H

#include "cli/args/command.h"
#include "cli/merge/inputs.h"
#include "transform/rename.h"

typedef struct {
    ph_inputs inputs;
    ph_names symbols;     /* of --prof-sym-list */
    ph_renaming renaming; /* of --remapping-file */
} ph_named_files;

/* Lists the inputs and reads the lists, and reports what is wrong with them. Whatever this returns,
 * the caller clears *out. */
ph_exit ph_named_files_read(const ph_invocation *call, ph_named_files *out);
void ph_named_files_clear(ph_named_files *named);

#endif
