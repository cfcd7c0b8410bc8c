/* verdict.h: the reply of /v1/verify for people, as both programs print it. */
#ifndef PH_PROTO_VERDICT_H
#define PH_PROTO_VERDICT_H

#include <json.h>
#include <stdbool.h>

bool ph_verdict_is_sound(json_object *reply);

/* Gives each line to `say`, without its end. */
void ph_verdict_tell(json_object *reply,
                     void (*say)(const char *format, ...) __attribute__((format(printf, 1, 2))));

#endif
