/* respond.h: the reply that the daemon would give, if it had the samples of some files. */
#ifndef PH_CLI_LOCAL_RESPOND_H
#define PH_CLI_LOCAL_RESPOND_H

#include "cli/args/command.h"

/* For the routes of answers/routes/, export and diff. The first operand is the profile; for diff it
 * is the base, and the second is the profile. */
ph_responder ph_respond_from_files;

#endif
