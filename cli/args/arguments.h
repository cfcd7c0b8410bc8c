/* arguments.h: from the command line to a ph_invocation. */
#ifndef PH_CLI_ARGS_ARGUMENTS_H
#define PH_CLI_ARGS_ARGUMENTS_H

#include "base/count.h"
#include "cli/args/command.h"

#include <stdint.h>

/* `commands` ends with NULL. Reports wrong usage. Either way, the caller releases *out with
 * ph_invocation_clear(). */
ph_exit ph_arguments_parse(const ph_command *const *commands, int argc, char **argv,
                           ph_invocation *out);

void ph_invocation_clear(ph_invocation *call);

/* The option's last value, or NULL if it was not given. */
const char *ph_option_value(const ph_invocation *call, const char *name);

/* The first option of that group that was given, or NULL. */
const ph_option *ph_option_given_from(const ph_invocation *call, const char *group);

/* Leaves *value alone if the option was not given; reports one that is not a number in range. */
ph_exit ph_option_number(const ph_invocation *call, const char *name, uint64_t min, uint64_t max,
                         uint64_t *value);
/* A duration such as 90s or 5m, or a bare number of seconds. */
ph_exit ph_option_seconds(const ph_invocation *call, const char *name, uint64_t min, uint64_t max,
                          uint64_t *value);
ph_exit ph_option_share(const ph_invocation *call, const char *name, ph_weight *value);

/* Prints the message and where to find help; returns PH_EXIT_USAGE. */
ph_exit ph_wrong_usage(const ph_invocation *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
