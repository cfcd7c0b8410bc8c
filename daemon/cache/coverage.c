#include "daemon/cache/coverage.h"

#include <stdlib.h>
#include <sys/param.h>

static uint64_t graphs_seq_of(const plan *from)
{
    uint64_t seq = 0;
    for (size_t i = 0; i < from->builds.count; i++)
        seq += from->builds.items[i]->graphs_seq;
    return seq;
}

void coverage_set(coverage *self, const plan *from)
{
    *self = (coverage){self->windows,
                       .flags = from->extent.flags,
                       .symbols_seq = from->symbols_seq,
                       .spellings_seq = from->spellings_seq,
                       .graphs_seq = graphs_seq_of(from),
                       .binaries_hash = from->binaries_hash};
    self->windows.count = 0;
    for (size_t i = 0; i < from->windows.count; i++) {
        const planned_window *planned = &from->windows.items[i];
        must(PH_PUSH(&self->windows, (covered_window){planned->window->id,
                                                      planned->window->last_seq, planned->weight}));
    }
    for (size_t i = 0; i < from->catalog.windows.count; i++)
        self->newest_window = MAX(self->newest_window, from->catalog.windows.items[i].id);
}

void coverage_clear(coverage *self)
{
    free(self->windows.items);
    *self = (coverage){0};
}

static int compare_with_id(const void *id, const void *window)
{
    return ph_compare((uint64_t)*(const int64_t *)id,
                      (uint64_t)((const covered_window *)window)->id);
}

uint64_t coverage_seq_of(const coverage *self, int64_t window)
{
    if (!self->windows.count)
        return 0;
    const covered_window *found =
        bsearch(&window, self->windows.items, self->windows.count, sizeof *found, compare_with_id);
    return found ? found->last_seq : 0;
}

bool coverage_leads_to(const coverage *self, const plan *next)
{
    size_t count = self->windows.count;
    if (!count || count > next->windows.count)
        return false;
    for (size_t i = 0; i < count; i++) {
        const planned_window *planned = &next->windows.items[i];
        if (planned->window->id != self->windows.items[i].id ||
            !same_weight(planned->weight, self->windows.items[i].weight))
            return false;
    }
    return count == next->windows.count ||
           next->windows.items[count].window->id > self->newest_window;
}

bool coverage_equals(const coverage *self, const plan *next)
{
    bool equal = self->windows.count == next->windows.count && coverage_leads_to(self, next) &&
                 self->flags == next->extent.flags && self->symbols_seq == next->symbols_seq &&
                 self->spellings_seq == next->spellings_seq &&
                 self->graphs_seq == graphs_seq_of(next) &&
                 self->binaries_hash == next->binaries_hash;
    for (size_t i = 0; equal && i < self->windows.count; i++)
        equal = self->windows.items[i].last_seq == next->windows.items[i].window->last_seq;
    return equal;
}
