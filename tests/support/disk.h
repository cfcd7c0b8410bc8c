/* disk.h: a daemon on a disk that fails or loses power, through tests/faults/faulty_disk.c. */
#ifndef TESTS_SUPPORT_DISK_H
#define TESTS_SUPPORT_DISK_H

#include "support/daemon.h"
#include "support/random_profile.h"

/* As daemon_start(). It stays on that disk through daemon_launch(). */
test_daemon *daemon_start_on_faulty_disk(const char *yaml);

/* Puts one fault in force, or none with NULL:
 *   full                 no file can grow
 *   nearly-full          16 MiB are free
 *   full-at-sync         syncs fail with ENOSPC, as on a thin volume
 *   failing-writes       with EIO
 *   failing-syncs        with EIO
 *   failing-checkpoints  only syncs of the database file fail, not those of its log
 *   killed-at-write-N    the daemon gets SIGKILL in place of its Nth write to the store
 *   stalled-syncs        they wait until the fault is lifted
 *   ignored-syncs        they succeed, and save nothing */
void disk_set_fault(const test_daemon *daemon, const char *fault);

/* Once the daemon is dead: discards the writes that were not synced. With `luck`, a random half of
 * their blocks has reached the disk all the same. */
void disk_cut_power(const test_daemon *daemon, random_source *luck);

/* A real file system of a few megabytes, in a mount namespace that ends with the test. */
typedef struct {
    const char *folder;       /* as programs in the namespace see it */
    const char *from_outside; /* the same folder for the test */
    const char *const *enter; /* goes before a command line */
} small_disk;

/* `size` is as for tmpfs. Skips the test where user namespaces are not allowed. */
small_disk small_disk_mount(const char *size);

/* Takes all its free space but `left` bytes, until small_disk_free(). */
void small_disk_fill(small_disk disk, size_t left);
void small_disk_free(small_disk disk);

/* Stops the daemon, and starts it on a copy of its store on that disk. */
void daemon_move_to(test_daemon *daemon, small_disk disk);

#endif
