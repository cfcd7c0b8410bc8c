#include "daemon/cached.h"

static void destroy_views(void *views)
{
    view_cache_destroy(views);
}

cached_store *cached_store_new(uint64_t budget)
{
    cached_store *self = keep_new(sizeof *self);
    self->store = store_new(PLENTY);
    self->reader = reader_of(self->store);
    view_cache_init(&self->views, budget);
    keep_with(&self->views, destroy_views);
    return self;
}

lease acquire(cached_store *self, const char *const *pairs)
{
    lease taken;
    failure why = {0};
    view_order order = {selection_with(pairs), .seq = self->store->committed.seq};
    cr_assert_eq(view_acquire(&self->views, self->reader, order, &taken, &why), VIEW_LEASED, "%s",
                 why.error.message);
    return taken;
}

const char *text_now(cached_store *self, const char *const *pairs)
{
    lease taken = acquire(self, pairs);
    const char *text = text_of_profile(taken.merged->profile);
    view_release(&self->views, &taken);
    return text;
}
