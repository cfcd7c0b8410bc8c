/* key.h: idempotency keys, by which the daemon knows a file that it has already counted. */
#ifndef PH_CLI_PUSH_KEY_H
#define PH_CLI_PUSH_KEY_H

#include "cli/push/body.h"
#include "cli/push/sources.h"

#include <limits.h>

typedef struct {
    const char *id;    /* chosen by the user, or NULL */
    bool id_is_shared; /* by several files */
    const char *build;
    const char *workload;
    char host[HOST_NAME_MAX + 1];
} ph_key_recipe;

/* Returns a string to free(), or NULL if a body on disk cannot be read. */
char *ph_key_of(const ph_key_recipe *recipe, const ph_source *source, const ph_body *body);

#endif
