/* settings.h: reading, checking and reloading the daemon's settings. */
#ifndef PROFHUBD_CONFIG_SETTINGS_H
#define PROFHUBD_CONFIG_SETTINGS_H

#include "daemon/config/fields.h"
#include "proto/failure.h"

/* A path stays NULL where the user has no home directory. */
void config_set_defaults(config *settings);

/* Applies a YAML file, or says on stderr what is wrong with it. */
bool config_read(config *settings, const char *path);

ph_limits config_limits(const config *settings);

bool config_check_tcp(const config *settings, failure *why);

/* Whether users other than the daemon's own have any right on the Unix socket. */
bool config_admits_others(const config *settings);

/* Gives `next` the running values of what cannot change without a restart, and logs those. */
void config_keep_fixed(config *next, const config *running);

void config_free(config *settings);

#endif
