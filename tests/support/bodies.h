/* bodies.h: making what tests push, and looking into what the daemon exports. */
#ifndef TESTS_SUPPORT_BODIES_H
#define TESTS_SUPPORT_BODIES_H

#include "support/scope.h"

#include <profhub/profile.h>

ph_profile *body_parse(blob body);
void body_merge(ph_profile *profile, blob body);
blob body_write(const ph_profile *profile, ph_format output, unsigned options);

/* A text profile as extbinary, with ph_profile_flags() and write options added. */
blob body_extbinary(const char *text, unsigned flags, unsigned options);

/* A text profile as extbinary, with a symbol list of one name. */
blob body_with_symbol(const char *text, const char *symbol);

blob body_gzip(blob body);

/* Canonical text of `count` functions with one sample each, 21 bytes a function. */
blob body_of_functions(size_t count);

/* The Content-Digest header line for it. */
const char *body_digest(blob body);

/* Of a file with two lines, and a function f from its first line to `last_line`. */
blob body_of_source_map(const char *path, uint32_t last_line);

#endif
