/* conversions.h: getting the profile for a binary's addresses, from the store or the converter.
 *
 * One conversion runs for a binary at a time. A failure is remembered for a while, so that not
 * every question waits for it. Any thread may call these. */
#ifndef PROFHUBD_CACHE_CONVERSIONS_H
#define PROFHUBD_CACHE_CONVERSIONS_H

#include "daemon/config/settings.h"
#include "daemon/store/conversions.h"
#include "formats/read.h"

#include <stdatomic.h>
#include <uv.h>

/* Has the writer call conversion_keep(), and waits for the commit. */
typedef void (*conversion_keeper)(void *closure, const conversion_key *key, const ph_buffer *packed,
                                  const char *warnings);

typedef struct {
    const live_config *settings; /* set these three before the first conversion */
    conversion_keeper keep;
    void *closure;

    uv_mutex_t lock;
    uv_cond_t ended;
    PH_ARRAY(struct conversion_attempt *) attempts; /* that are under way, or have failed */

    _Atomic uint64_t runs; /* of the converter */
    _Atomic uint64_t failed_runs;
} conversions;

void conversions_init(conversions *self);
void conversions_destroy(conversions *self);

typedef struct {
    ph_profile *samples; /* only good for merging; NULL if there are none */
    char *warnings;      /* lines */
} converted_samples;

/* For a worker that holds no lock and has no open transaction. It gives back its slot if it has to
 * wait. The caller frees both fields after success. FAIL_BUSY is no fault of the binary, and is not
 * remembered. */
bool conversions_get(conversions *self, database *db, const char *profile,
                     const ph_binary_addresses *addresses, converted_samples *out, failure *why);

bool conversions_remember_failure(conversions *self, const char *profile, const char *build_id);

/* Lets the next question try again. NULL is any profile, or any binary. */
void conversions_forget_failures(conversions *self, const char *profile, const char *build_id);

/* Calls `visit`, unless it is NULL, under the lock. Returns how many failures are remembered. */
size_t conversions_visit_failures(conversions *self, void (*visit)(void *closure, const char *text),
                                  void *closure);

#endif
