#include "daemon/convert/slots.h"

#include <pthread.h>
#include <stdatomic.h>

enum { LONGEST_WAIT_SECONDS = 5 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, slot) taken;
static atomic_bool is_stopped;

static bool has_room(const slot *wanted, uint64_t slots)
{
    uint64_t all = 0, of_profile = 0;
    for (const slot *other = LIST_FIRST(&taken); other; other = LIST_NEXT(other, link)) {
        if (other->is_for_check != wanted->is_for_check)
            continue;
        all++;
        if (strcmp(other->profile, wanted->profile) != 0)
            continue;
        of_profile++;
        if (strcmp(other->build_id, wanted->build_id) == 0)
            return false;
    }
    return all < slots && of_profile < slots / 2;
}

bool slot_take(slot *self, uint64_t slots, failure *why)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += LONGEST_WAIT_SECONDS;
    pthread_mutex_lock(&lock);
    while (!is_stopped && !has_room(self, slots) &&
           pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    bool admitted = !is_stopped && has_room(self, slots);
    if (admitted)
        LIST_INSERT_HEAD(&taken, self, link);
    pthread_mutex_unlock(&lock);
    return admitted ||
           fail(why, FAIL_BUSY, "%s",
                is_stopped ? "the daemon is stopping"
                           : "other conversions are under way; try again, or raise converter.jobs");
}

void slot_release(slot *self)
{
    pthread_mutex_lock(&lock);
    LIST_REMOVE(self, link);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

void slots_stop(void)
{
    pthread_mutex_lock(&lock);
    is_stopped = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

bool slots_are_stopped(void)
{
    return is_stopped;
}
