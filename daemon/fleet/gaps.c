#include "daemon/fleet/gaps.h"

#include "daemon/store/arrivals.h"
#include "daemon/store/outbox.h"

#include <endian.h>
#include <stdlib.h>
#include <sys/param.h>

enum { FIRST_PAUSE_MILLISECONDS = 2000, MOST_DOUBLINGS = 7 };

typedef struct {
    uint8_t origin[PH_ORIGIN_SIZE];
    uint64_t first; /* both little-endian */
    uint64_t last;
} gap_request;

static char *subject_of_host(const broker *at, const char *host)
{
    ph_buffer subject = {0};
    ph_put_string(&subject, at->settings->stream);
    ph_put_string(&subject, ".resend.");
    put_escaped(&subject, host);
    return must_have(ph_buffer_take_string(&subject));
}

typedef struct {
    const broker *asked; /* or NULL */
    natsStatus status;
    failure warning;
} survey;

static void take_gap(void *closure, const arrival_gap *gap)
{
    survey *self = closure;
    if (!self->warning.code)
        fail(&self->warning, FAIL_BUSY,
             "this replica has only a part of the profile '%s', and is asking %s for the rest",
             PH_SHOW(gap->profile), PH_SHOW(gap->host));
    if (!self->asked || self->status != NATS_OK || !*gap->host)
        return;
    gap_request request = {.first = htole64(gap->first.number),
                           .last = htole64(gap->first.number + gap->count - 1)};
    memcpy(request.origin, gap->first.origin, PH_ORIGIN_SIZE);
    char *subject = subject_of_host(self->asked, gap->host);
    self->status =
        natsConnection_Publish(self->asked->connection, subject, &request, sizeof request);
    free(subject);
}

bool gaps_check(gap_requests *self, fleet *owner, const broker *at, bool has_caught_up,
                failure *why)
{
    uint64_t now = milliseconds_now();
    survey found = {.asked = has_caught_up && now >= self->next_time ? at : NULL};
    db_begin_reading(&owner->reader);
    arrivals_visit_gaps(&owner->reader, NULL, 0, take_gap, &found);
    if (!db_finish(&owner->reader, why))
        return false;
    fleet_warn(owner, FILLING_GAPS, &found.warning);
    if (!found.warning.code) {
        *self = (gap_requests){0};
    } else if (found.asked) {
        self->next_time = now + ((uint64_t)FIRST_PAUSE_MILLISECONDS << self->attempts);
        self->attempts += self->attempts < MOST_DOUBLINGS;
    }
    return broker_did(found.status, "ask for missing deltas", why);
}

bool gaps_listen(const broker *at, natsSubscription **requests, failure *why)
{
    char *subject = subject_of_host(at, at->settings->name);
    natsStatus status = natsConnection_SubscribeSync(requests, at->connection, subject);
    free(subject);
    return broker_did(status, "subscribe", why);
}

bool gaps_take_requests(natsSubscription *requests, database *db, int64_t *after, int64_t *last,
                        failure *why)
{
    *after = *last = 0;
    int waiting = 0;
    natsSubscription_GetPending(requests, &waiting, NULL);
    if (!waiting)
        return true;
    db_begin_reading(db);
    for (natsMsg *message; waiting-- && natsSubscription_NextMsg(&message, requests, 1) == NATS_OK;
         natsMsg_Destroy(message)) {
        gap_request request;
        if (natsMsg_GetDataLength(message) != sizeof request)
            continue;
        memcpy(&request, natsMsg_GetData(message), sizeof request);
        outbox_rows rows =
            outbox_find_sent(db, request.origin, le64toh(request.first), le64toh(request.last));
        if (rows.last) {
            *after = *last ? MIN(*after, rows.first - 1) : rows.first - 1;
            *last = MAX(*last, rows.last);
        }
    }
    return db_finish(db, why);
}
