#include "cli/trace/snapshot.h"

#include "common/memory.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/uio.h>

enum { MOST_PAGES = 2048, SLOTS = 4 * MOST_PAGES };

typedef struct {
    uint64_t page;
    uint32_t generation; /* the slot is empty unless this is the snapshot's */
    uint32_t copy;
} slot;

struct ph_snapshot {
    pid_t thread;
    uint32_t generation;
    uint32_t used;
    slot slots[SLOTS];
    uint8_t copies[MOST_PAGES][PH_PAGE];
};

ph_snapshot *ph_snapshot_new(void)
{
    return must_have(calloc(1, sizeof(ph_snapshot)));
}

void ph_snapshot_free(ph_snapshot *snapshot)
{
    free(snapshot);
}

void ph_snapshot_reset(ph_snapshot *snapshot, pid_t thread)
{
    snapshot->thread = thread;
    snapshot->generation++;
    snapshot->used = 0;
}

static bool fetch(ph_snapshot *snapshot, uint64_t page, slot *into)
{
    if (snapshot->used == MOST_PAGES)
        return false;
    const struct iovec ours = {snapshot->copies[snapshot->used], PH_PAGE};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process */
    const struct iovec theirs = {(void *)(uintptr_t)(page * PH_PAGE), PH_PAGE};
    if (process_vm_readv(snapshot->thread, &ours, 1, &theirs, 1, 0) != PH_PAGE)
        return false;
    *into = (slot){page, snapshot->generation, snapshot->used++};
    return true;
}

uint8_t *ph_snapshot_at(ph_snapshot *snapshot, uint64_t address)
{
    uint64_t page = address / PH_PAGE;
    for (uint64_t place = page * 0x9e3779b97f4a7c15U >> 40;; place++) {
        slot *found = &snapshot->slots[place % SLOTS];
        if (found->generation != snapshot->generation && !fetch(snapshot, page, found))
            return NULL;
        if (found->page == page)
            return snapshot->copies[found->copy] + address % PH_PAGE;
    }
}

bool ph_snapshot_read(ph_snapshot *snapshot, uint64_t address, void *out, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        const uint8_t *bytes = ph_snapshot_at(snapshot, address + done);
        if (!bytes)
            return false;
        part = MIN(size - done, PH_PAGE - (address + done) % PH_PAGE);
        memcpy((uint8_t *)out + done, bytes, part);
    }
    return true;
}

bool ph_snapshot_write(ph_snapshot *snapshot, uint64_t address, const void *data, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        uint8_t *bytes = ph_snapshot_at(snapshot, address + done);
        if (!bytes)
            return false;
        part = MIN(size - done, PH_PAGE - (address + done) % PH_PAGE);
        memcpy(bytes, (const uint8_t *)data + done, part);
    }
    return true;
}
