#include "proto/routes.h"

#include <string.h>

const ph_parameter *ph_route_parameter(const ph_route *route, const char *name)
{
    for (const ph_parameter *parameter = route->parameters; parameter->name; parameter++) {
        if (strcmp(parameter->name, name) == 0)
            return parameter;
    }
    return NULL;
}
