/* selection.h: the selection that a reply covers, in words. */
#ifndef PH_CLI_OUTPUT_SELECTION_H
#define PH_CLI_OUTPUT_SELECTION_H

#include <json.h>

/* One line that names the builds, time and fragments behind an answer. */
void ph_reply_show_selection(json_object *reply);

/* The same without the profile's name, as a string to free(). */
char *ph_reply_describe_selection(json_object *reply);

#endif
