/* refresh.h: whether an exported profile differs enough from the file in its place. */
#ifndef PH_CLI_FILES_REFRESH_H
#define PH_CLI_FILES_REFRESH_H

#include "base/bytes.h"
#include "common/sha256.h"

#include <json.h>

typedef enum {
    PH_OLD_MISSING,
    PH_OLD_UNREADABLE,
    PH_OLD_OTHER_KIND,
    PH_OLD_DIFFERENT,
    PH_OLD_SIMILAR,
    PH_OLD_IDENTICAL
} ph_refresh_reason;

typedef struct {
    const char *name;
    double threshold;
    ph_refresh_reason reason;
    uint64_t similarity; /* of PH_FULL_OVERLAP, for the last three reasons */
    bool has_old;
    ph_buffer old;
    ph_sha256_text old_sha256;
    char *notice; /* why it cannot be compared, or NULL */
} ph_refresh;

/* Reads the file, if there is one. End with ph_refresh_clear(). */
ph_refresh ph_refresh_start(const char *name, double threshold);
void ph_refresh_clear(ph_refresh *refresh);

/* Sets the reason. `fresh` is NULL if the daemon said that its profile has the file's hash. */
void ph_refresh_compare(ph_refresh *refresh, const ph_buffer *fresh);

static inline bool ph_refresh_keeps(const ph_refresh *refresh)
{
    return refresh->reason == PH_OLD_SIMILAR || refresh->reason == PH_OLD_IDENTICAL;
}

/* Adds what was done to the export's answer, whose sha256 becomes that of the file in place. */
void ph_refresh_put(const ph_refresh *refresh, json_object *answer);

/* Tells people the same. */
void ph_refresh_say(const ph_refresh *refresh);

#endif
