/* fleet_reach.h: saying where else in a fleet a change takes effect. */
#ifndef PH_CLI_OUTPUT_FLEET_REACH_H
#define PH_CLI_OUTPUT_FLEET_REACH_H

#include <json.h>
#include <stdbool.h>

/* For the reply of a retract or drop, or of its preview. Says nothing outside a fleet. */
void ph_say_reach_of_removal(json_object *reply, bool is_done);

#endif
