/* tags.h: the low bits of the number that starts a node or an entry; see delta.h. */
#ifndef PH_FORMATS_DELTA_TAGS_H
#define PH_FORMATS_DELTA_TAGS_H

enum {
    HAS_CHECKSUM = 1,
    HAS_HEAD = 2,
    HAS_ATTRIBUTES = 4,
    HAS_NEXT_VARIANT = 8,
    NODE_FLAG_BITS = 4
};
enum { KIND_MASK = 3, HAS_DISCRIMINATOR = 4, ENTRY_FLAG_BITS = 3 };

#endif
