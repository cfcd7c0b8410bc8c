#include "daemon/cache/name_list.h"

#include "base/error.h"
#include "common/memory.h"

#include <stdlib.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void name_list_sort(name_list *self)
{
    if (!self->count)
        return;
    qsort((void *)self->items, self->count, sizeof *self->items, compare_names);
    size_t kept = 1;
    for (size_t i = 1; i < self->count; i++) {
        if (strcmp(self->items[kept - 1], self->items[i]) != 0)
            self->items[kept++] = self->items[i];
    }
    self->count = kept;
}

bool name_list_has(const name_list *sorted, const char *name)
{
    return sorted->count && bsearch((const void *)&name, (const void *)sorted->items, sorted->count,
                                    sizeof name, compare_names);
}

char *name_list_take_text(name_list *self)
{
    enum { MAX_BYTES = 250 };
    name_list_sort(self);
    ph_buffer text = {0};
    for (size_t i = 0; i < self->count && text.size <= MAX_BYTES; i++) {
        ph_put_string(&text, i ? ", " : "");
        ph_put_string(&text, PH_SHOW(self->items[i]));
        ph_put_string(&text, text.size > MAX_BYTES ? ", ..." : "");
    }
    free((void *)self->items);
    *self = (name_list){0};
    return must_have(ph_buffer_take_string(&text));
}
