/* key.h: idempotency keys, by which the daemon knows a file that it has already counted.
 *
 * proto/file_key.h has their form. */
#ifndef PH_CLI_PUSH_KEY_H
#define PH_CLI_PUSH_KEY_H

#include "cli/push/sources.h"
#include "cli/system/body.h"

#include <json.h>

typedef struct {
    const char *id;    /* chosen by the user, or NULL */
    bool id_is_shared; /* by several files; otherwise it is the whole key */
    bool again;        /* no file is to be a duplicate */
    const char *build;
    const char *workload;
    const char *time;    /* as given, or NULL */
    json_object *copies; /* how many files have had each hash; starts as NULL */
} ph_key_inputs;

/* Returns a string that lasts until the source is keyed again, or NULL if a body on disk cannot be
 * read. */
const char *ph_key_of(ph_key_inputs *key_inputs, ph_source *source, const ph_body *body);

void ph_key_inputs_clear(ph_key_inputs *key_inputs);

#endif
