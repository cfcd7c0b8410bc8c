/* verify_report.h: the reply of /v1/verify for people, as both programs print it. */
#ifndef PH_PROTO_VERIFY_REPORT_H
#define PH_PROTO_VERIFY_REPORT_H

#include <json.h>
#include <stdbool.h>

bool ph_verify_report_is_sound(json_object *reply);

/* Gives each line to `say`, without its end. */
void ph_verify_report_print(json_object *reply, void (*say)(const char *format, ...)
                                                    __attribute__((format(printf, 1, 2))));

#endif
