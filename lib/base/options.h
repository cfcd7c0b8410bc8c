/* options.h: reading a public struct that starts with its size, as <profhub/profile.h> describes.
 */
#ifndef PH_BASE_OPTIONS_H
#define PH_BASE_OPTIONS_H

#include <profhub/profile.h>

/* Copies the caller's struct into ours, and zeroes the fields that the caller's lacks. A NULL
 * `given` zeroes all. `type` names the struct in a message. Fails with PH_EUNSUPPORTED.
 *
 * Such a struct must end without padding, which a later field would otherwise inherit. */
ph_status ph_options_copy(void *out, size_t size, const void *given, const char *type,
                          ph_error *err);

/* The same, but the fields that the caller's struct lacks keep what `out` holds: their defaults. */
ph_status ph_options_overlay(void *out, size_t size, const void *given, const char *type,
                             ph_error *err);

/* The other way: fills the caller's struct, which may be NULL, as far as its size goes, and zeroes
 * the fields that ours lacks. */
void ph_sized_fill(void *given, const void *ours, size_t size);

#define PH_OPTIONS_READ(type, out, given, err) ph_options_copy(out, sizeof(type), given, #type, err)

#endif
