#include "answers/places.h"

#include "common/memory.h"
#include "query/subject.h"
#include "source/line.h"

#include <stdlib.h>

struct places {
    const ph_profile *profile;
    PH_ARRAY(function_place) functions; /* by name, once loaded */
};

places *places_open(query *q)
{
    if (!q->host->has_places || !q->host->has_places(q))
        return NULL;
    places *self = must_have(calloc(1, sizeof *self));
    *self = (places){.profile = q->profile};
    return self;
}

static uint32_t name_of(const places *self, const char *function)
{
    size_t length = strlen(function);
    uint32_t name = ph_subject_name(self->profile, function, length);
    if (name != PH_NONE || length < 2 || *function != '[')
        return name;
    const char *at = function + 1;
    for (ph_frame_text frame; ph_frame_parse(&at, function + length - 1, &frame);) {
        if (frame.is_leaf)
            return ph_subject_name(self->profile, frame.name, frame.length);
    }
    return PH_NONE;
}

void places_want(places *self, const char *function)
{
    uint32_t name = self ? name_of(self, function) : PH_NONE;
    if (name != PH_NONE)
        PH_APPEND(&self->functions, (function_place){.name = name});
}

static int compare_names(const void *a, const void *b)
{
    return ph_compare(((const function_place *)a)->name, ((const function_place *)b)->name);
}

bool places_load(query *q, places *self)
{
    if (!self || !self->functions.count)
        return q->why->code == FAIL_NONE;
    function_place *items = self->functions.items;
    qsort(items, self->functions.count, sizeof *items, compare_names);
    size_t kept = 0;
    for (size_t i = 0; i < self->functions.count; i++) {
        if (!kept || items[kept - 1].name != items[i].name)
            items[kept++] = items[i];
    }
    self->functions.count = kept;
    q->host->find_places(q, items, kept);
    return q->why->code == FAIL_NONE;
}

void places_free(places *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->functions.count; i++)
        free(self->functions.items[i].path);
    free(self->functions.items);
    free(self);
}

static void put_line(json_object *out, const places *self, const char *function, uint32_t offset)
{
    if (!self || !self->functions.count)
        return;
    const function_place *place =
        bsearch(&(function_place){.name = name_of(self, function)}, self->functions.items,
                self->functions.count, sizeof *place, compare_names);
    int64_t line =
        place && place->path ? ph_line_at_offset(place->first_line, place->last_line, offset) : 0;
    /* A later line is of another file, which the function's body includes. */
    if (line > 0 && line <= place->last_line) {
        put_text(out, "file", place->path);
        put_count(out, "line", (uint64_t)line);
    }
}

void put_place(json_object *out, const places *self, const char *function, ph_location location)
{
    put_location(out, "location", location);
    put_line(out, self, function, ph_location_offset(location));
}

void put_first_line(json_object *out, const places *self, const char *function)
{
    put_line(out, self, function, 0);
}
