/* build_file.h: sending a text file that tells a compiler or linker what to do with named
 * functions. */
#ifndef PROFHUBD_API_BUILD_FILE_H
#define PROFHUBD_API_BUILD_FILE_H

#include "daemon/api/query.h"
#include "predict/build_file.h"

typedef struct {
    query *q;
    ph_build_file file; /* for the library to write to */
    bool started;
} build_file_sender;

/* In the export lane. The reply so far goes into a header, before the file's first bytes. */
void build_file_sender_init(build_file_sender *self, query *q);

#endif
