/* export_options.h: the parameters that shape an exported file, and the steps that they ask for. */
#ifndef PH_ANSWERS_EXPORT_OPTIONS_H
#define PH_ANSWERS_EXPORT_OPTIONS_H

#include "answers/query.h"

#include <profhub/transform.h>

/* Reads all but `format`, since the daemon has a format more than the library. *out points to
 * *steps, and both point into `given`. */
bool read_export_options(const parameter_list *given, ph_format format, ph_export_options *out,
                         ph_transform_options *steps, failure *why);

/* Runs the steps on the query's profile. Returns what to write and free, or NULL after a refusal.
 */
ph_export *prepare_export(query *q, const ph_export_options *options);

#endif
