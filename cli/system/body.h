/* body.h: a file's bytes, ready to be sent as often as it takes.
 *
 * An ordinary file or a pipe is read into memory. A large file stays on disk, so that one of any
 * size can be offered to the daemon. */
#ifndef PH_CLI_SYSTEM_BODY_H
#define PH_CLI_SYSTEM_BODY_H

#include "base/bytes.h"

#include <sys/types.h>

/* A zeroed body is unloaded. */
typedef struct {
    uint64_t size;
    bool is_stream;   /* standard input, a pipe or a device, which cannot be read again */
    ph_buffer memory; /* kept from file to file */
    bool on_disk;
    int fd; /* if on_disk */
} ph_body;

/* "-" is standard input. Returns NULL, or the cause of the failure. */
const char *ph_body_load(ph_body *body, const char *path);

/* Reads from a body that is on disk. Returns the size read, 0 at the end, or -1 if the file fails
 * or has shrunk. */
ssize_t ph_body_read(const ph_body *body, uint64_t offset, void *out, size_t capacity);

/* All of its bytes, until they are unmapped; NULL on failure. */
const void *ph_body_map(const ph_body *body);
void ph_body_unmap(const ph_body *body, const void *data);

#define PH_BODY_READ_FAILURE "the file shrank or failed while it was being read"

/* Unloading keeps the memory for the next file; clearing frees it. */
void ph_body_unload(ph_body *body);
void ph_body_clear(ph_body *body);

#endif
