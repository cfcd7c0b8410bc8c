/* bolt_export.h: the branches of a selection as a file for BOLT. They are summed as addresses, so
 * this needs no binary, no conversion and no merged profile. */
#ifndef PROFHUBD_API_BOLT_EXPORT_H
#define PROFHUBD_API_BOLT_EXPORT_H

#include "daemon/api/query.h"
#include "daemon/cache/export_cache.h"

/* Refuses the parameters that only shape a compiler's profile, and sets the call's needs. */
void bolt_export_read_options(api_call *call);

/* Adds the selection, the binary and the file's hash to the reply. Returns the file with its
 * content, to release; or NULL after a refusal. */
exported_file *bolt_export_record(query *q);

#endif
