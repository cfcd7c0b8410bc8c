#include "daemon/runtime/meter.h"

#include "base/count.h"
#include "daemon/runtime/memory_account.h"

#include <assert.h>

typedef struct {
    reservation *reserved; /* NULL while nothing is counted */
    meter_reading reading;
    uint64_t covered;
    uint64_t limit;
    bool hit_limit;
    bool is_refusing;
    bool is_settled;
} thread_meter;

static _Thread_local thread_meter meter;

void meter_start(reservation *reserved)
{
    assert(!meter.reserved);
    meter = (thread_meter){reserved, .covered = SMALL_JOB_BYTES, .limit = UINT64_MAX};
}

meter_reading meter_stop(void)
{
    assert(meter.reserved);
    meter.reserved = NULL;
    return meter.reading;
}

void meter_begin_refusing(void)
{
    meter.is_refusing = true;
}

ph_status meter_end_refusing(ph_status status)
{
    meter.is_refusing = false;
    return status;
}

static bool cover(uint64_t bytes)
{
    if (!meter.reserved || meter.is_settled)
        return true;
    if (meter.reading.needed || bytes <= meter.covered)
        return !meter.reading.needed;
    /* What an eviction frees was never the job's. */
    reservation *reserved = meter.reserved;
    meter.reserved = NULL;
    meter.covered = ph_count_add(bytes, SMALL_JOB_BYTES);
    meter.reading.needed = reservation_grow(reserved, meter.covered) ? 0 : meter.covered;
    meter.reserved = reserved;
    return !meter.reading.needed;
}

bool meter_may_continue(void)
{
    return cover(meter.reading.in_use);
}

bool meter_has_stopped_job(void)
{
    return meter.reserved && meter.reading.needed;
}

void meter_settle(void)
{
    if (!meter.reserved || meter.is_settled)
        return;
    meter.is_settled = true;
    meter.reading.needed = 0;
    reservation_settle(meter.reserved, meter.reading.in_use);
}

void meter_set_limit(uint64_t bytes)
{
    meter.limit = ph_count_add(meter.reading.in_use, bytes);
    meter.hit_limit = false;
}

bool meter_lift_limit(void)
{
    meter.limit = UINT64_MAX;
    return meter.hit_limit;
}

bool meter_is_running(void)
{
    return meter.reserved;
}

bool meter_admits(uint64_t bytes)
{
    if (!meter.is_refusing)
        return true;
    uint64_t total = ph_count_add(meter.reading.in_use, bytes);
    meter.hit_limit |= total > meter.limit;
    return total <= meter.limit && cover(total);
}

void meter_count(uint64_t allocated, uint64_t freed)
{
    meter.reading.in_use = ph_count_less(meter.reading.in_use + allocated, freed);
}
