/* merge_files.h: many files into one profile, on several threads. */
#ifndef PH_EXPORT_MERGE_FILES_H
#define PH_EXPORT_MERGE_FILES_H

#include "base/bytes.h"

#include <profhub/io.h>

typedef struct {
    size_t count; /* of inputs, which are numbered from 0 */
    /* The most threads to use, with the caller's; 0 means 1. Fewer run while their files would take
     * much more memory than the merged profile. */
    size_t threads;
    const ph_limits *limits; /* for each input; may be NULL */
    void *closure;

    /* Appends an input's bytes to the empty `content`, and may change *weight from 1. Runs on
     * several threads at once, and at most once for an input. A failure makes the input bad. */
    ph_status (*load)(void *closure, size_t input, ph_buffer *content, uint64_t *weight,
                      ph_error *err);

    /* One of these two is called for each input, in the inputs' order and one call at a time, but
     * on any thread. Either may be NULL. `skip_bad` returns true to go on without the input. */
    void (*merged)(void *closure, size_t input, const ph_read_report *report);
    bool (*skip_bad)(void *closure, size_t input, ph_status status, const ph_error *why);
} ph_merge_inputs;

/* Reads each input as ph_profile_add() does, multiplies its counts by its weight, and adds them up.
 * The first good input with a record sets the kind, and one of another kind is bad.
 *
 * Fails with the status and the error of the first bad input that is not skipped. A lack of memory
 * is never skipped. The caller frees *out, which is NULL on failure. */
ph_status ph_merge_files(const ph_merge_inputs *inputs, ph_profile **out, ph_error *err);

#endif
