#include "daemon/cache/view_samples.h"

enum { READER_WAIT_NANOSECONDS = 3 * 1000 * 1000 };

bool view_is_complete(const acquisition *asked)
{
    const merged *current = asked->view->current;
    return current && !(asked->order.extras & ~current->extras) &&
           !converted_may_retry(current, &asked->cache->converter, asked->order.selection->profile);
}

/* What is replaced lives on until its last reader leaves. */
static void replace_current(view *self, merged *next)
{
    if (self->current && !self->current->readers)
        merged_free(self->current);
    self->current = next;
}

/* The converter runs between two transactions, and without the view's lock. */
static void convert(acquisition *asked, merged *loaded, const ph_addresses *addresses)
{
    failure why = {0};
    uv_mutex_unlock(&asked->view->lock);
    bool converted =
        db_finish(asked->db, &why) && converted_finish(loaded, &asked->cache->converter, asked->db,
                                                       &asked->plan->plan, addresses, &why);
    db_begin_reading(asked->db);
    if (!converted)
        asked->db->why = why;
    uv_mutex_lock(&asked->view->lock);
}

static void load(acquisition *asked)
{
    view *self = asked->view;
    const plan *next = &asked->plan->plan;
    /* What has to be converted is loaded again for each extra that it lacks. */
    unsigned kept_extras = next->binaries_hash ? ALL_EXTRAS : WITH_SYMBOLS;
    unsigned extras =
        asked->order.extras | (self->current ? self->current->extras & kept_extras : 0);
    asked->cache->loads++;
    replace_current(self, NULL);
    ph_addresses addresses = {0};
    merged *loaded = converted_begin(asked->db, next, extras, &addresses);
    if (addresses.count)
        convert(asked, loaded, &addresses);
    ph_addresses_clear(&addresses);
    self->current = loaded;
}

static void update(acquisition *asked)
{
    view *self = asked->view;
    merged *current = self->current;
    asked->cache->updates++;
    while (current->readers &&
           uv_cond_timedwait(&self->changed, &self->lock, READER_WAIT_NANOSECONDS) == 0)
        continue;
    merged *target = current->readers ? merged_hand_over(current) : current;
    if (!target) {
        db_check_decoded(asked->db, PH_ENOMEM, "a selection");
        return;
    }
    merged_advance(target, asked->db, &self->covers, &asked->plan->plan, asked->order.extras);
    self->current = target;
}

bool view_samples_advance(acquisition *asked)
{
    view *self = asked->view;
    plan *next = &asked->plan->plan;
    bool is_same = coverage_equals(&self->covers, next);
    if (!self->current && asked->order.only)
        asked->partial = partial_load(asked->db, next, asked->order.only, &self->spent);
    asked->cache->partial_loads += asked->partial != NULL;
    uv_mutex_lock(&self->lock);
    bool keeps_samples = is_same && view_is_complete(asked);
    /* The plans of other selections also describe what was converted. */
    is_same &= keeps_samples || !next->binaries_hash;
    if (!asked->partial && !keeps_samples) {
        if (self->current && merged_can_advance(self->current, asked->db, &self->covers, next))
            update(asked);
        else
            load(asked);
    }
    if (!db_ok(asked->db))
        replace_current(self, NULL);
    uv_mutex_unlock(&self->lock);
    return is_same;
}
