#include "daemon/store/backup.h"

#include "common/random.h"
#include "daemon/store/catalog.h"
#include "daemon/store/files.h"
#include "daemon/store/sql.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRATCH_SUFFIX "-scratch"

/* Two bytes of SQLite's header say whether the file uses a write-ahead log. A store in use does. */
enum { LOG_MARK_OFFSET = 18 };
static const uint8_t without_log[] = {1, 1};

void backup_remove_leftover(const char *store_path)
{
    char *path = db_path_with(store_path, SCRATCH_SUFFIX);
    unlink(path);
    free(path);
}

bool backup_check_restored(const char *path, int fd, failure *why)
{
    uint8_t mark[sizeof without_log];
    if (pread(fd, mark, sizeof mark, LOG_MARK_OFFSET) != sizeof mark ||
        memcmp(mark, without_log, sizeof mark) != 0 || !db_log_bytes(path))
        return true;
    return fail(why, FAIL_INTERNAL,
                "it is a backup, but the -wal file beside it is from another store: move the -wal "
                "and -shm files away");
}

/* A copy must not take the space that pushes need meanwhile. */
static bool has_space(const char *path, uint64_t bytes, failure *why)
{
    enum { MIB = 1 << 20, SPARE_MIB = 64 };
    disk_space disk = disk_space_at(path);
    uint64_t needed = bytes / MIB + SPARE_MIB;
    uint64_t available = disk.free / MIB;
    return !disk.size || available >= needed ||
           fail(why, FAIL_DISK_FULL,
                "it needs %" PRIu64 " MiB, and the store's disk has %" PRIu64 " MiB free", needed,
                available);
}

static void fail_with_errno(failure *why)
{
    fail(why, db_failure_of(errno), "%s", strerror(errno));
}

/* SQLite opens files only by name, so the name lasts until it has. */
static int open_nameless(database *scratch)
{
    static pthread_mutex_t name_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&name_lock);
    int fd = open(scratch->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0) {
        fail_with_errno(&scratch->why);
    } else {
        db_open(scratch, DB_WRITE);
        unlink(scratch->path);
    }
    pthread_mutex_unlock(&name_lock);
    db_script(scratch, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    return fd;
}

bool backup_make(database *db, backup_file *out, failure *why)
{
    /* A store whose folder was deleted or moved needs its backup most. */
    bool is_gone = access(db->path, F_OK) != 0;
    const char *disk = is_gone ? "/var/tmp" : db->path;
    char *path = NULL;
    if (is_gone)
        must(asprintf(&path, "%s/profhubd-%08x" SCRATCH_SUFFIX, disk,
                      ph_random_below(UINT32_MAX)) >= 0);
    else
        path = db_path_with(db->path, SCRATCH_SUFFIX);
    database scratch = {.path = path};
    db_begin_reading(db);
    *out = (backup_file){.fd = -1, .seq = catalog_seq(db)};
    out->bytes = db_number(db, "PRAGMA page_count") * db_number(db, "PRAGMA page_size");
    if (db_ok(db) && has_space(disk, out->bytes, &scratch.why)) {
        out->fd = open_nameless(&scratch);
        db_copy_pages(db, &scratch);
    }
    db_close(&scratch);
    free(path);
    if (db_finish(db, &scratch.why) && db_ok(&scratch) &&
        pwrite(out->fd, without_log, sizeof without_log, LOG_MARK_OFFSET) < 0)
        fail_with_errno(&scratch.why);
    if (db_ok(&scratch))
        return true;
    if (out->fd >= 0)
        close(out->fd);
    return fail(why, scratch.why.code, "cannot make the backup's scratch copy beside the store: %s",
                scratch.why.error.message);
}
