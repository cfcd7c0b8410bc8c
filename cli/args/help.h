/* help.h: --help, written from the tables of commands and options. */
#ifndef PH_CLI_ARGS_HELP_H
#define PH_CLI_ARGS_HELP_H

#include "cli/args/command.h"

#include <stdio.h>

/* `commands` is sorted, and ends with NULL. */
void ph_help_overview(FILE *out, const ph_command *const *commands);
void ph_help_command(FILE *out, const ph_command *command);

/* The parts of the help, as strings to free(). */

/* "N", or the choices as in "keep|flat|nested". Empty for a switch. */
char *ph_help_value(const ph_option *option);

/* "-o, --output FILE|-" */
char *ph_help_synopsis(const ph_option *option);

/* The option's help, with its default and whether it may be repeated. */
char *ph_help_meaning(const ph_option *option);

#endif
