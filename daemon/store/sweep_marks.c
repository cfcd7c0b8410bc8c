#include "daemon/store/sweep_marks.h"

#include "common/must.h"

#include <stdlib.h>

id_marks id_marks_for(size_t count)
{
    return (id_marks){must_have(calloc(count + 1, sizeof(bool))), count, count};
}

void sweep_clear(sweep *self)
{
    free(self->names.used);
    free(self->contexts.used);
    *self = (sweep){0};
}

void sweep_spare(sweep *self, int64_t dictionary, const ph_id_map *stored)
{
    if (self->dictionary != dictionary)
        return;
    for (size_t i = 0; i < stored->names.count; i++)
        id_marks_set(&self->names, stored->names.items[i]);
    for (size_t i = 0; i < stored->contexts.count; i++)
        id_marks_set(&self->contexts, stored->contexts.items[i]);
}
