/* meter.h: counts what a job allocates on its thread, and grows the job's reservation to match.
 *
 * Only code that can undo its work is ever stopped: inside METERED(), by a failed allocation, and
 * elsewhere where it asks meter_may_continue(). Hold no lock of the cache in either place. On a
 * thread without a meter, nothing is counted or stopped. */
#ifndef PROFHUBD_RUNTIME_METER_H
#define PROFHUBD_RUNTIME_METER_H

#include <profhub/profile.h>

struct reservation;

void meter_start(struct reservation *reserved);

typedef struct {
    uint64_t in_use; /* allocated and not freed */
    uint64_t needed; /* if the job was stopped: at least what it needs. Else 0 */
} meter_reading;

meter_reading meter_stop(void);

/* Evaluates a ph_status from code that survives the failure of any allocation, as the library
 * does. It fails with PH_ENOMEM if the reservation cannot grow. */
#define METERED(status) (meter_begin_refusing(), meter_end_refusing(status))

void meter_begin_refusing(void);
ph_status meter_end_refusing(ph_status status);

/* False if the reservation does not cover what is in use, and cannot grow. */
bool meter_may_continue(void);

/* Whether the job has been stopped, so that it should fail and will be run again. */
bool meter_has_stopped_job(void);

/* For a job that can no longer be run again, as its reply has begun. Nothing stops it afterwards.
 */
void meter_settle(void);

/* Between these two, METERED() also fails once that many more bytes are in use. The second returns
 * whether that has happened. */
void meter_set_limit(uint64_t bytes);
bool meter_lift_limit(void);

/* For the allocator. The rest may be skipped while the first is false. */
bool meter_is_running(void);
bool meter_admits(uint64_t bytes);
void meter_count(uint64_t allocated, uint64_t freed);

#endif
