/* rights.h: who may do what, as the settings grant it. */
#ifndef PROFHUBD_CONFIG_RIGHTS_H
#define PROFHUBD_CONFIG_RIGHTS_H

#include "common/sha256.h"
#include "daemon/config/text_list.h"
#include "proto/routes.h"

#include <sys/types.h>

/* For one of the PH_RIGHT_ bits. */
const char *right_name(unsigned right);

/* Those who have one right on the Unix socket. */
typedef struct {
    bool everyone;
    PH_ARRAY(uid_t) users;
    PH_ARRAY(gid_t) groups;
} holders;

typedef struct {
    ph_sha256_text hash; /* of the secret */
    unsigned rights;
    text_list profiles; /* patterns; none means all */
} token;

typedef PH_ARRAY(token) token_list;

/* The types of the settings whose fields are `holders` and a `token_list`. */
extern const struct setting_type holders_setting, tokens_setting;

#endif
