/* names.h: functions and contexts as people write them. */
#ifndef PH_CLI_OUTPUT_NAMES_H
#define PH_CLI_OUTPUT_NAMES_H

/* ph_demangle_subject() that cannot fail. */
char *ph_readable_name(const char *spelled);

#endif
