/* endpoint.h: where the daemon is, and what goes wrong on the way there. */
#ifndef PH_CLI_CLIENT_ENDPOINT_H
#define PH_CLI_CLIENT_ENDPOINT_H

#include "cli/args/command.h"
#include "cli/client/transfer.h"
#include "common/token.h"

enum { PH_MAX_SILENCE_SECONDS = 300 };

typedef struct {
    char *name; /* a socket's path, or a URL without a slash at its end */
    bool is_url;
    bool was_chosen; /* with an option */
    bool is_default; /* neither an option nor a variable names it */
    ph_token token;  /* may be empty */
    const char *ca_file;
} ph_endpoint;

/* From the options, the environment or the default sockets. Reports what cannot be used. Either
 * way, the caller frees out->name. */
ph_exit ph_endpoint_find(const ph_invocation *call, ph_endpoint *out);

/* Why a transfer failed and what to do about it, as a string to free(). */
char *ph_endpoint_failure(const ph_endpoint *endpoint, const ph_transfer *transfer);

#endif
