/* reply.h: what replies have in common: refusals and warnings. */
#ifndef PH_CLI_CLIENT_REPLY_H
#define PH_CLI_CLIENT_REPLY_H

#include "cli/args/command.h"

#include <json.h>

/* Both return {"error": {"code", "message", ...}}, to json_object_put(). */
json_object *ph_refusal_new(const char *code, const char *message);
json_object *ph_refusal_parse(long http_status, const char *body);

/* Explains it on standard error, as the fault of `file` unless that is NULL. */
ph_exit ph_refusal_report(json_object *refusal, const char *file);

/* These look at the text without parsing it. */
bool ph_reply_has_warnings(const char *body);
bool ph_reply_is_duplicate(const char *body);
bool ph_reply_is_refusal(const char *body);

/* Prints the text as it came, ending the line if it does not. */
void ph_reply_print(const char *body);

void ph_reply_show_warnings(json_object *reply);

#endif
