#include "daemon/cache/catch_up.h"

#include "daemon/runtime/memory_account.h"
#include "daemon/runtime/meter.h"

#include <stdlib.h>

enum { RECENT_MILLISECONDS = 60 * 1000 };

typedef struct recent_order {
    job job;
    const recent_orders *owner;
    ph_selection selection; /* which owns its strings */
    ph_buffer key;
    unsigned extras;
    uint64_t asked;
} recent_order;

static ph_selection copy_selection(const ph_selection *from)
{
    ph_selection copy = *from;
    copy.profile = must_have(strdup(from->profile));
    memset(&copy.builds, 0, sizeof copy.builds);
    memset(&copy.workloads, 0, sizeof copy.workloads);
    for (size_t i = 0; i < from->builds.count; i++)
        must(PH_PUSH(&copy.builds, must_have(strdup(from->builds.items[i]))));
    for (size_t i = 0; i < from->workloads.count; i++) {
        ph_workload workload = from->workloads.items[i];
        workload.name = workload.as_given = must_have(strdup(workload.as_given));
        must(PH_PUSH(&copy.workloads, workload));
    }
    return copy;
}

static void free_order(recent_order *self)
{
    if (!self)
        return;
    free((void *)self->selection.profile);
    for (size_t i = 0; i < self->selection.builds.count; i++)
        free((void *)self->selection.builds.items[i]);
    for (size_t i = 0; i < self->selection.workloads.count; i++)
        free((void *)self->selection.workloads.items[i].as_given);
    ph_selection_clear(&self->selection);
    ph_buffer_clear(&self->key);
    free(self);
}

static void run_order(job *task, void *db)
{
    recent_order *self = CONTAINER_OF(task, recent_order, job);
    reservation memory = {.account = self->owner->memory};
    meter_start(&memory);
    view_catch_up(self->owner->views, db, &self->selection, self->extras);
    meter_stop();
    reservation_release(&memory);
    free_order(self);
}

void recent_orders_init(recent_orders *self)
{
    must(uv_mutex_init(&self->lock) == 0);
}

void recent_orders_destroy(recent_orders *self)
{
    for (size_t i = 0; i < MAX_RECENT_ORDERS; i++)
        free_order(self->items[i]);
    uv_mutex_destroy(&self->lock);
}

static bool has_key(const recent_order *self, const ph_buffer *key)
{
    return self && self->key.size == key->size && memcmp(self->key.data, key->data, key->size) == 0;
}

/* The slot with that key, or else an empty one, or else the oldest. */
static recent_order **find_slot(recent_orders *self, const ph_buffer *key)
{
    recent_order **best = self->items;
    for (recent_order **slot = self->items; slot < self->items + MAX_RECENT_ORDERS; slot++) {
        if (has_key(*slot, key))
            return slot;
        if (!*slot || (*best && (*slot)->asked < (*best)->asked))
            best = slot;
    }
    return best;
}

void recent_orders_note(recent_orders *self, const view_order *order, uint64_t now)
{
    ph_buffer key = {0};
    ph_put_selection_key(&key, order->selection);
    must(!key.failed);
    uv_mutex_lock(&self->lock);
    recent_order **slot = find_slot(self, &key);
    if (has_key(*slot, &key)) {
        ph_buffer_clear(&key);
    } else {
        free_order(*slot);
        *slot = must_have(malloc(sizeof **slot));
        **slot =
            (recent_order){{.run = run_order}, self, copy_selection(order->selection), .key = key};
    }
    (*slot)->extras |= order->extras;
    (*slot)->asked = now;
    uv_mutex_unlock(&self->lock);
}

void recent_orders_catch_up(recent_orders *self, const char *profile, uint64_t now)
{
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < MAX_RECENT_ORDERS; i++) {
        recent_order *order = self->items[i];
        if (!order || strcmp(order->selection.profile, profile) != 0)
            continue;
        self->items[i] = NULL;
        if (now <= order->asked + RECENT_MILLISECONDS)
            queue_push(self->queue, &order->job);
        else
            free_order(order);
    }
    uv_mutex_unlock(&self->lock);
}
