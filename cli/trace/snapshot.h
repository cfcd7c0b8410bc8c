/* snapshot.h: the memory of a paused process, copied page by page as it is needed.
 *
 * Writes change only the copy. */
#ifndef PH_CLI_TRACE_SNAPSHOT_H
#define PH_CLI_TRACE_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { PH_PAGE = 4096 };

typedef struct ph_snapshot ph_snapshot;

ph_snapshot *ph_snapshot_new(void);
void ph_snapshot_free(ph_snapshot *snapshot);

/* Forgets all pages, and takes further ones from that thread's process. */
void ph_snapshot_reset(ph_snapshot *snapshot, pid_t thread);

/* The copy of the byte and of the rest of its page, until the next reset. NULL if the page cannot
 * be read, or if the snapshot is full. */
uint8_t *ph_snapshot_at(ph_snapshot *snapshot, uint64_t address);

/* Both are false if some page is not to be had. */
bool ph_snapshot_read(ph_snapshot *snapshot, uint64_t address, void *out, size_t size);
bool ph_snapshot_write(ph_snapshot *snapshot, uint64_t address, const void *data, size_t size);

#endif
