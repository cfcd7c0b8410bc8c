/* names.h: functions and contexts as people write them. */
#ifndef PH_CLI_OUTPUT_NAMES_H
#define PH_CLI_OUTPUT_NAMES_H

/* Demangles a name, or each frame of a context. The frames of a call path lose their parameters,
 * since there may be dozens of them. Returns a string to free(). */
char *ph_readable_name(const char *spelled);

#endif
