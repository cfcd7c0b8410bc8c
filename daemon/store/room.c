#include "daemon/store/room.h"

#include "base/count.h"

#include <sys/statvfs.h>

enum { PAGE_BYTES = 16384, MOST_SPARE_BYTES = 32 << 20 };

disk_space disk_space_at(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0)
        return (disk_space){0};
    return (disk_space){(uint64_t)disk.f_blocks * disk.f_frsize,
                        (uint64_t)disk.f_bavail * disk.f_frsize};
}

static uint64_t measure_room(const store *self)
{
    disk_space disk = disk_space_at(self->db.path);
    if (!disk.size)
        return UINT64_MAX;
    uint64_t spare = disk.size / 4 < MOST_SPARE_BYTES ? disk.size / 4 : MOST_SPARE_BYTES;
    /* The log cannot be emptied unless the database can grow by as much. */
    return ph_count_less(disk.free, spare + (uint64_t)self->log_pages * PAGE_BYTES);
}

bool store_take_room(store *self, uint64_t bytes, failure *why)
{
    if (!self->room.is_measured)
        self->room.bytes = measure_room(self);
    self->room.is_measured = true;
    /* Once in the log, and once in the database. */
    uint64_t needed = 2 * bytes;
    if (needed >= self->room.bytes)
        return fail(why, FAIL_DISK_FULL,
                    "the store's disk is full, but for the room that 'profhub drop' needs");
    self->room.bytes -= needed;
    return true;
}
