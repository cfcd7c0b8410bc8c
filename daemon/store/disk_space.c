#include "daemon/store/disk_space.h"

#include "base/count.h"
#include "daemon/store/sql.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESERVE_SUFFIX "-reserve"

enum { PAGE_BYTES = 16384, MOST_SPARE_BYTES = 32 << 20 };

static uint64_t spare_bytes(disk_space disk)
{
    return disk.size / 4 < MOST_SPARE_BYTES ? disk.size / 4 : MOST_SPARE_BYTES;
}

static uint64_t measure_usable_space(const store *self)
{
    disk_space disk = disk_space_at(self->db.path);
    if (!disk.size)
        return UINT64_MAX;
    /* The log cannot be emptied unless the database can grow by as much. */
    return ph_count_less(disk.free + self->reserve.bytes,
                         spare_bytes(disk) + (uint64_t)self->log_pages * PAGE_BYTES);
}

bool store_keep_reserve(store *self)
{
    if (self->reserve.is_made)
        return true;
    disk_space disk = disk_space_at(self->db.path);
    char *path = db_path_with(self->db.path, RESERVE_SUFFIX);
    struct stat file;
    self->reserve.bytes = lstat(path, &file) == 0 ? (uint64_t)file.st_size : 0;
    if (disk.free + self->reserve.bytes >= spare_bytes(disk)) {
        uint64_t wanted = spare_bytes(disk) / 2;
        int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (fd >= 0 && fallocate(fd, 0, 0, (off_t)wanted) == 0)
            self->reserve.bytes = wanted;
        if (fd >= 0)
            close(fd);
        self->reserve.is_made = true;
    }
    free(path);
    return self->reserve.is_made;
}

void store_spend_reserve_if_full(store *self)
{
    if (disk_space_at(self->db.path).free >= self->reserve.bytes)
        return;
    char *path = db_path_with(self->db.path, RESERVE_SUFFIX);
    unlink(path);
    free(path);
    self->reserve.bytes = 0;
    self->reserve.is_made = false;
}

size_t store_step_within_space(const database *db, size_t most)
{
    enum { PAGES_EACH = 4 };
    disk_space disk = disk_space_at(db->path);
    uint64_t fitting = ph_count_max(disk.free / PAGE_BYTES / PAGES_EACH, 1);
    return disk.size && fitting < most ? (size_t)fitting : most;
}

bool store_reserve_space(store *self, uint64_t bytes, failure *why)
{
    if (!self->usable_space.is_measured)
        self->usable_space.bytes = measure_usable_space(self);
    self->usable_space.is_measured = true;
    /* Once in the log, and once in the database. */
    uint64_t needed = 2 * bytes;
    if (needed >= self->usable_space.bytes)
        return fail(why, FAIL_DISK_FULL,
                    "the store's disk is full: free some space, or remove samples with 'profhub "
                    "drop', for which a little is kept");
    self->usable_space.bytes -= needed;
    return true;
}

/* A few bytes would fit into the space that a failed commit has left in the log, and so prove
 * nothing. */
bool store_probe_disk(store *self, failure *why)
{
    enum { PROBE_BYTES = 1 << 20 };
    store_begin(self);
    if (db_ok(&self->db))
        store_reserve_space(self, PROBE_BYTES, &self->db.why);
    db_run(&self->db, "INSERT INTO write_probe VALUES (zeroblob(?))", PROBE_BYTES);
    db_run(&self->db, "DELETE FROM write_probe");
    return store_commit(self, why);
}
