/* source.h: who sent a fragment, and from which file. Neither is part of its idempotency key. */
#ifndef PH_PROTO_SOURCE_H
#define PH_PROTO_SOURCE_H

/* "file 'a.prof', sender 'web1'", to free(). Either may be NULL, and is then left out. */
char *ph_source_in_words(const char *name, const char *sender);

#endif
