/* desktop.h: opening a link in the user's browser. */
#ifndef PH_CLI_GATEWAY_DESKTOP_H
#define PH_CLI_GATEWAY_DESKTOP_H

/* Does nothing without a display. Every user can read a program's arguments, so the browser gets a
 * private file that leads to the link. Returns its path, to unlink() and free(), or NULL. */
char *ph_desktop_open(const char *link);

#endif
