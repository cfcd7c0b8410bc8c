/* bundle.h: several small fragments in one request, which costs more than any of them.
 *
 *   bundle = {size SP key [TAB name] LF bytes}+        the size in decimal; an empty key is none */
#ifndef PH_PROTO_BUNDLE_H
#define PH_PROTO_BUNDLE_H

#include "base/bytes.h"

#define PH_BUNDLE_TYPE "application/x-profhub-bundle"

enum { PH_MAX_BUNDLE_PARTS = 256 };

typedef struct {
    ph_cursor key;
    bool has_name;
    ph_cursor name;
    ph_cursor data;
} ph_bundle_part;

/* The name may be NULL. */
void ph_put_bundle_part(ph_buffer *out, const char *key, const char *name, const void *data,
                        size_t size);

/* False if the next part is malformed or cut short. */
bool ph_get_bundle_part(ph_cursor *in, ph_bundle_part *out);

#endif
