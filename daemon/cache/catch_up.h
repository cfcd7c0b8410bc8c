/* catch_up.h: adding a push to a view before the next question comes.
 *
 * Only the first push after a question does that, so a stream of pushes causes no more catch-ups
 * than there are questions. Nothing depends on it: a question always checks its view itself. */
#ifndef PROFHUBD_CACHE_CATCH_UP_H
#define PROFHUBD_CACHE_CATCH_UP_H

#include "daemon/cache/views.h"

enum { MAX_RECENT_ORDERS = 4 };

/* The selections that were asked last, and have had no push since. Any thread may use it. */
typedef struct recent_orders {
    view_cache *views;
    struct memory_account *memory;
    job_queue *queue; /* whose threads have a reading connection as their local */
    uv_mutex_t lock;
    struct recent_order *items[MAX_RECENT_ORDERS]; /* some may be NULL */
} recent_orders;

/* Set the first three fields, and zero the rest. */
void recent_orders_init(recent_orders *self);
void recent_orders_destroy(recent_orders *self);

/* `now` is from milliseconds_now(). */
void recent_orders_note(recent_orders *self, const view_order *order, uint64_t now);

/* After a commit to the profile. Queues a job for each of its selections that was just asked. */
void recent_orders_catch_up(recent_orders *self, const char *profile, uint64_t now);

#endif
