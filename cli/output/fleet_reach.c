#include "cli/output/fleet_reach.h"

#include "cli/output/json.h"
#include "cli/output/message.h"

#include <string.h>

void ph_say_reach_of_removal(json_object *reply, bool is_done)
{
    const char *reach = ph_member_text(reply, "reaches");
    const char *verb = is_done ? "is being" : "would also be";
    const char *advice = is_done ? "" : " Add --local to change only this daemon.";
    if (strcmp(reach, "aggregators") == 0)
        ph_say("The change %s sent to the aggregators, where it removes only these fragments of "
               "this forwarder, and no other host's.%s",
               verb, advice);
    else if (strcmp(reach, "replicas") == 0)
        ph_say("The change %s sent to every other aggregator of the profile.%s", verb, advice);
    else if (*reach)
        ph_say("The other daemons of the fleet keep these samples.");
}
