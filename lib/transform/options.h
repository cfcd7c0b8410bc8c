/* options.h: the defaults of ph_transform_options, and which options apply to a profile. */
#ifndef PH_TRANSFORM_OPTIONS_H
#define PH_TRANSFORM_OPTIONS_H

#include <profhub/transform.h>

ph_transform_options ph_transform_defaults(void);

/* Completes a caller's options, which may be NULL or of another size, and checks their ranges. */
ph_status ph_transform_options_read(const ph_transform_options *given, ph_transform_options *out,
                                    ph_error *err);

/* Fails with PH_EUNSUPPORTED if a step does not apply to a profile with these flags. */
ph_status ph_transform_check(const ph_transform_options *options, unsigned flags, ph_error *err);

/* Gives the summary those thresholds that the options set. */
void ph_override_thresholds(ph_summary *summary, const ph_transform_options *options);

static inline bool ph_transform_filters(const ph_transform_options *options)
{
    return options->function || options->no_function;
}

#endif
