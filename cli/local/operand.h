/* operand.h: whether a command's first operand is a profile's name, or a file. */
#ifndef PH_CLI_LOCAL_OPERAND_H
#define PH_CLI_LOCAL_OPERAND_H

#include "cli/args/command.h"

/* Runs a command that `reads_files`, with the daemon or on files. */
ph_exit ph_run_on_profile_or_file(const ph_invocation *call);

#endif
