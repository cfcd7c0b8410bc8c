/* memory_account.h: the memory that running jobs have reserved, and the jobs that wait for some.
 *
 * Jobs are served in the order in which they first asked. Only the oldest may go past the capacity,
 * and only while the total without the largest job stays within it. So some job can always finish,
 * and the total is at most the capacity plus one job. A job that cannot grow frees all it has, and
 * starts again when its turn has come. */
#ifndef PROFHUBD_RUNTIME_MEMORY_ACCOUNT_H
#define PROFHUBD_RUNTIME_MEMORY_ACCOUNT_H

#include "daemon/runtime/queue.h"

#include <sys/queue.h>

/* A job may allocate this much without asking. */
enum { SMALL_JOB_BYTES = 4 << 20 };

typedef struct {
    uint64_t capacity;
    uint64_t reserved;
    uint64_t unevictable;                        /* cached bytes that count against the capacity */
    TAILQ_HEAD(reservations, reservation) queue; /* those that wait or may grow, oldest first */
    struct reservations settled;
} memory_pool;

typedef struct memory_account {
    uv_mutex_t lock;
    memory_pool large;
    memory_pool small; /* apart, so that neither sort waits for the other */
    uint64_t tickets;
    uint64_t waiting;
    uint64_t untrimmed; /* bytes freed since malloc last returned memory to the system */
    /* Evicts what is idle until the cache has at most `bytes`. Returns the bytes that are left. */
    uint64_t (*shrink_cache)(void *cache, uint64_t bytes);
    void *cache;
} memory_account;

/* One job's part of an account. Set the first three fields, and zero the rest. */
typedef struct reservation {
    memory_account *account;
    job *retry; /* is put into the queue when a wait is over */
    job_queue *retry_queue;

    memory_pool *pool; /* NULL while it neither holds nor awaits anything */
    TAILQ_ENTRY(reservation) link;
    struct reservations *list; /* of its pool */
    uint64_t ticket;
    uint64_t bytes;
    uint64_t awaited; /* 0 unless it waits */
} reservation;

/* `capacity` is for jobs and the cache together. */
void account_init(memory_account *self, uint64_t capacity,
                  uint64_t (*shrink_cache)(void *cache, uint64_t bytes), void *cache);
void account_destroy(memory_account *self);

typedef struct {
    uint64_t reserved_bytes;
    uint64_t waiting_jobs;
    bool is_blocked; /* even the oldest large job waits, for memory that younger jobs or replies
                        hold */
} account_usage;

account_usage account_read(memory_account *self);

/* Returns freed memory to the system, if there is much. That can take a while. */
void account_trim(memory_account *self);

/* Replaces what the job holds with `bytes`. If this returns false, the job must leave its thread
 * at once: it waits, and is queued again when it has those bytes. */
bool reservation_request(reservation *self, uint64_t bytes);

/* Raises a running job's reservation to at least `bytes`, evicting from the cache to fit. False if
 * the job would have to wait for that. */
bool reservation_grow(reservation *self, uint64_t bytes);

/* The job keeps `bytes`, and will ask for no more. */
void reservation_settle(reservation *self, uint64_t bytes);

/* A later request keeps its place in the order. */
void reservation_release(reservation *self);

/* Any thread. True if the job was waiting, in which case it now belongs to the caller. */
bool reservation_cancel_wait(reservation *self);

#endif
