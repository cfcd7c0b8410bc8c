/* transformed.h: a profile after some steps, which is copied only once a step changes it. */
#ifndef PH_TRANSFORM_TRANSFORMED_H
#define PH_TRANSFORM_TRANSFORMED_H

#include "model/profile.h"

#include <profhub/transform.h>

typedef struct {
    const ph_profile *profile; /* the source, or `owned` */
    ph_profile *owned;         /* to free; NULL while nothing has changed */
    ph_transform_report report;
} ph_transformed;

/* Sets `owned`, for a step that works in place. */
ph_status ph_transformed_own(ph_transformed *result, ph_error *err);

/* Reports that the profile is what is left of so many records and samples. */
void ph_transformed_note_dropped(ph_transformed *result, size_t records, uint64_t samples);

#endif
