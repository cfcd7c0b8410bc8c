/* exporter.h: a selection as a file for the compiler. It is the state of an endpoint. */
#ifndef PROFHUBD_API_EXPORTER_H
#define PROFHUBD_API_EXPORTER_H

#include "daemon/api/query.h"
#include "daemon/cache/export_cache.h"

#include <profhub/transform.h>

typedef struct {
    ph_export_options options;
    ph_transform_options steps;
    bool is_for_bolt;    /* and then the two above are not used */
    exported_file *file; /* held until the reply has been sent */
} exporter;

/* These two are an endpoint's `handle` and `clear_state`. */
void exporter_read_options(api_call *call);
void exporter_clear(void *state);

/* Runs the export's steps. Returns what to write, which must be freed within the answer; or NULL.
 */
ph_export *exporter_prepare(query *q);

/* Sets the exporter's file, with its content if that is at most `keep` bytes. Adds its hash, and
 * what it lacks, to the reply. */
bool exporter_record(query *q, ph_export *prepared, uint64_t keep);

/* In place of those two. The file always has its content. */
bool exporter_record_for_bolt(query *q);

/* Those of the request's parameters that shape the file. To json_object_put(). */
json_object *exporter_given_options(const request *req);

#endif
