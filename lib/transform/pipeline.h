/* pipeline.h: running the steps of a transformation in their order. */
#ifndef PH_TRANSFORM_PIPELINE_H
#define PH_TRANSFORM_PIPELINE_H

#include "transform/transformed.h"

/* `options` are complete, as from ph_transform_options_read(). Free out->owned whatever this
 * returns. */
ph_status ph_transform_run(const ph_profile *source, const ph_transform_options *options,
                           ph_transformed *out, ph_error *err);

#endif
