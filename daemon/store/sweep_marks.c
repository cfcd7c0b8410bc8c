#include "daemon/store/sweep_marks.h"

#include <stdlib.h>

void sweep_clear(sweep *self)
{
    free(self->names.used);
    free(self->contexts.used);
    *self = (sweep){0};
}

void sweep_spare(sweep *self, int64_t build, const ph_id_map *stored)
{
    if (self->build != build)
        return;
    for (size_t i = 0; i < stored->names.count; i++)
        id_marks_set(&self->names, stored->names.items[i]);
    for (size_t i = 0; i < stored->contexts.count; i++)
        id_marks_set(&self->contexts, stored->contexts.items[i]);
}
