#include "daemon/store/disk_space.h"

#include "base/count.h"
#include "daemon/store/sql.h"

enum { PAGE_BYTES = 16384, MOST_SPARE_BYTES = 32 << 20 };

static uint64_t measure_usable_space(const store *self)
{
    disk_space disk = disk_space_at(self->db.path);
    if (!disk.size)
        return UINT64_MAX;
    uint64_t spare = disk.size / 4 < MOST_SPARE_BYTES ? disk.size / 4 : MOST_SPARE_BYTES;
    /* The log cannot be emptied unless the database can grow by as much. */
    return ph_count_less(disk.free, spare + (uint64_t)self->log_pages * PAGE_BYTES);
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
