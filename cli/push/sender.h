/* sender.h: what the daemon is told of where a file comes from. */
#ifndef PH_CLI_PUSH_SENDER_H
#define PH_CLI_PUSH_SENDER_H

#include "cli/client/request.h"

/* Reports a --sender that the daemon would refuse. */
ph_exit ph_sender_check(const ph_invocation *call);

/* --sender, or else the host's name; to free(). */
char *ph_sender_of(const ph_invocation *call);

/* Adds the command's arguments to a push, with the sender. */
void ph_request_add_push_arguments(ph_request *request);

/* The path as a name that the daemon accepts: printable, and only its end if it is long. Returns a
 * string to free(). */
char *ph_fragment_name(const char *path);

#endif
