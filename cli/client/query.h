/* query.h: the steps of a command that asks about a selection and prints rows. */
#ifndef PH_CLI_CLIENT_QUERY_H
#define PH_CLI_CLIENT_QUERY_H

#include "cli/args/command.h"
#include "cli/client/request.h"

#include <json.h>
#include <stdint.h>

typedef struct {
    const char *rows;     /* the array in the reply that --top cuts */
    uint64_t default_top; /* 0 for all */

    /* The reply may hold one row more than the `count` to show. */
    void (*print)(json_object *reply, size_t count);
} ph_query;

/* Sends the arguments to the command's route, and prints the selection and the rows. */
ph_exit ph_query_run(const ph_invocation *call, const ph_query *query);

/* Only asks, as ph_request_fetch() does, with the options as they were given. */
ph_exit ph_query_fetch(const ph_invocation *call, json_object **reply);

#endif
