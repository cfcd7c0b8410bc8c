#include "support/disk.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

test_daemon *daemon_start_on_faulty_disk(const char *yaml)
{
    test_daemon *daemon = daemon_start(yaml);
    daemon_stop(daemon);
    file_write(format("%s.synced", daemon->database), file_read(daemon->database));
    const char *options = getenv("ASAN_OPTIONS");
    const char *store = keep_with(realpath(daemon->database, NULL), free);
    daemon->argv = args_join(
        ARGS("env", format("LD_PRELOAD=%s", FAULTY_DISK), format("FAULTY_STORE=%s", store),
             format("ASAN_OPTIONS=%s:verify_asan_link_order=0", options ? options : "")),
        daemon->argv);
    daemon_launch(daemon);
    return daemon;
}

void disk_set_fault(const test_daemon *daemon, const char *fault)
{
    const char *link = format("%s.fault", daemon->database);
    unlink(link);
    if (fault && symlink(fault, link) != 0)
        fail_test("cannot make %s", link);
}

static void lose_unsynced(const char *path, random_source *luck)
{
    enum { BLOCK = 4096 };
    if (!file_exists(path))
        return;
    const char *twin = format("%s.synced", path);
    blob synced = file_exists(twin) ? file_read(twin) : blob_of("");
    blob written = luck ? file_read(path) : blob_of("");
    size_t size = written.size > synced.size ? written.size : synced.size;
    char *left = calloc(size + 1, 1);
    if (!left)
        fail_test("out of memory");
    memcpy(left, synced.data, synced.size);
    for (size_t at = 0; at < written.size; at += BLOCK) {
        if (random_below(luck, 2))
            memcpy(left + at, written.data + at,
                   written.size - at < BLOCK ? written.size - at : BLOCK);
    }
    file_write(path, (blob){left, size});
    file_write(twin, (blob){left, size});
    free(left);
}

void disk_cut_power(const test_daemon *daemon, random_source *luck)
{
    lose_unsynced(daemon->database, luck);
    lose_unsynced(format("%s-wal", daemon->database), luck);
    lose_unsynced(format("%s-journal", daemon->database), luck);
    unlink(format("%s-shm", daemon->database));
}
