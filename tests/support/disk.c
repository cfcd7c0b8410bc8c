#include "support/disk.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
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

small_disk small_disk_mount(const char *size)
{
    const char *folder = temp_path("small-disk");
    mkdir(folder, S_IRWXU);
    const char *script = "mount -t tmpfs -o size=$1 none \"$0\" && echo && exec sleep 600";
    process *holder =
        process_start(ARGS("unshare", "-Urm", "sh", "-c", script, folder, size), (blob){0});
    for (unsigned tries = 0; !process_out(holder).size; wait_a_little(&tries, "the mount")) {
        if (!process_is_running(holder))
            cr_skip_test("cannot mount a file system: %s", process_err(holder).data);
    }
    const char *id = format("%d", process_id(holder));
    return (small_disk){folder, format("/proc/%s/root%s", id, folder),
                        ARGS_KEPT("nsenter", "-t", id, "-U", "-m", "--preserve-credentials")};
}

void small_disk_fill(small_disk disk, size_t left)
{
    int fd = open(format("%s/filler", disk.from_outside), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    struct statvfs space;
    if (fd < 0 || fstatvfs(fd, &space) != 0)
        fail_test("cannot fill %s", disk.folder);
    size_t bytes = space.f_bavail * space.f_frsize;
    if (bytes > left && posix_fallocate(fd, lseek(fd, 0, SEEK_END), (off_t)(bytes - left)) != 0)
        fail_test("cannot fill %s", disk.folder);
    close(fd);
}

void small_disk_free(small_disk disk)
{
    unlink(format("%s/filler", disk.from_outside));
}

void daemon_move_to(test_daemon *daemon, small_disk disk)
{
    daemon_stop(daemon);
    const char *moved = format("%s/store.db", disk.from_outside);
    file_write(moved, file_read(daemon->database));
    daemon->database = moved;
    daemon->argv = args_join(args_join(disk.enter, daemon->argv),
                             ARGS("--db", format("%s/store.db", disk.folder)));
    daemon_launch(daemon);
}
