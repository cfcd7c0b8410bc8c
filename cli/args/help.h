/* help.h: --help, written from the tables of commands and options. */
#ifndef PH_CLI_ARGS_HELP_H
#define PH_CLI_ARGS_HELP_H

#include "cli/args/command.h"

#include <stdio.h>

void ph_help_overview(FILE *out);
void ph_help_command(FILE *out, const ph_command *command);

#endif
