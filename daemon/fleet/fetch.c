/* fetch.c: asking the broker for no more than the link can carry.
 *
 * The broker sends all that a request asks for at once, and sends again what is not acknowledged in
 * time. So one request is under way at a time, and its size follows the speed of the link. */
#include "daemon/fleet/consumer.h"

#include <sys/param.h>

enum { MOST_MESSAGES = 32, WAIT_MILLISECONDS = 500 };
enum { QUICK_MILLISECONDS = 250, SLOW_MILLISECONDS = 1000 };

/* The broker counts a message's subjects too. */
enum { LEAST_BYTES = MOST_MESSAGE_BYTES + 4096, MOST_BYTES = 8 * LEAST_BYTES };

static natsStatus fetch_waiting(consumer *self, natsMsgList *list)
{
    int64_t allowed = MIN(MAX(self->fetch_bytes, LEAST_BYTES), MOST_BYTES);
    jsFetchRequest request = {.Batch = (int)MIN(self->waiting, MOST_MESSAGES),
                              .MaxBytes = allowed,
                              .Expires = REPLY_MILLISECONDS * INT64_C(1000000),
                              .NoWait = true};
    uint64_t started = milliseconds_now();
    natsStatus status = natsSubscription_FetchRequest(list, self->subscription, &request);
    uint64_t taken = milliseconds_now() - started;
    int64_t bytes = 0;
    for (int i = 0; i < list->Count; i++)
        bytes += natsMsg_GetDataLength(list->Msgs[i]);
    if (taken > SLOW_MILLISECONDS)
        self->fetch_bytes = bytes / 2;
    else if (taken < QUICK_MILLISECONDS)
        self->fetch_bytes = MAX(allowed, 2 * bytes);
    return status;
}

static uint64_t waiting_behind(const natsMsgList *list)
{
    jsMsgMetaData *about = NULL;
    bool is_known =
        list->Count && natsMsg_GetMetaData(&about, list->Msgs[list->Count - 1]) == NATS_OK;
    uint64_t count = is_known ? about->NumPending : 0;
    jsMsgMetaData_Destroy(about);
    return count;
}

bool consumer_fetch(consumer *self, natsMsgList *list, failure *why)
{
    natsStatus status = self->waiting ? fetch_waiting(self, list)
                                      : natsSubscription_Fetch(list, self->subscription, 1,
                                                               WAIT_MILLISECONDS, NULL);
    self->waiting = waiting_behind(list);
    /* A message may still be on its way. The answer to a ping comes after it. */
    if (status == NATS_TIMEOUT || status == NATS_NOT_FOUND)
        status = natsConnection_FlushTimeout(self->broker.connection, REPLY_MILLISECONDS);
    return broker_did(status, "fetch deltas", why);
}
