/* routes.h: the HTTP routes and their query parameters.
 *
 * openapi.yaml is the one table of them. The build turns it into route_table.h, which declares a
 * `ph_route_ID` for each operationId, and PH_EACH_ROUTE(X), which applies X to each ID. */
#ifndef PH_PROTO_ROUTES_H
#define PH_PROTO_ROUTES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PH_PARAMETER_TEXT,
    PH_PARAMETER_SWITCH, /* type: boolean */
    PH_PARAMETER_NUMBER, /* type: integer */
    PH_PARAMETER_SIZE,   /* format: size */
    PH_PARAMETER_TIME    /* format: time */
} ph_parameter_type;

typedef struct {
    const char *name;
    ph_parameter_type type;
    uint64_t min; /* both for a number */
    uint64_t max;
    bool repeatable; /* type: array */
    bool required;
    const char *const *choices; /* enum, ending with NULL; or NULL */
    const char *default_value;  /* these two may be NULL */
    const char *description;

    /* How the client offers it. */
    const char *option;      /* the name with dashes; NULL if it is no option */
    const char *help;        /* the description, with other parameters spelled as options */
    const char *placeholder; /* x-value, or NULL */
    const char *group;       /* x-group, or NULL */
    char letter;             /* x-letter, or 0 */
    bool once;               /* x-once */
    bool is_operand;         /* x-client: operand */
} ph_parameter;

/* Bits for the words of x-rights. */
enum { PH_RIGHT_PUSH = 1, PH_RIGHT_QUERY = 2, PH_RIGHT_ADMIN = 4 };

typedef struct {
    const char *method;
    const char *path;
    const char *summary;
    unsigned rights;                /* that a client needs, if any */
    bool covers_all_profiles;       /* so a token that is for some profiles is not enough */
    const ph_parameter *parameters; /* ending with a zeroed row */
} ph_route;

/* NULL if the route has no parameter of that name. */
const ph_parameter *ph_route_parameter(const ph_route *route, const char *name);

#endif
