/* pipeline.h: keeping the daemon fed with files, and retrying while it is busy or away. */
#ifndef PH_CLI_PUSH_PIPELINE_H
#define PH_CLI_PUSH_PIPELINE_H

#include "cli/client/request.h"
#include "cli/push/key.h"
#include "cli/push/report.h"

typedef struct {
    ph_request *request;
    ph_sources *sources;
    ph_key_inputs *key_inputs;
    size_t jobs;
    int64_t retry_for_ms;
} ph_push_plan;

/* Accounts for every file in the report, unless the daemon turns down the push as a whole. */
void ph_pipeline_run(const ph_push_plan *plan, ph_push_report *report);

#endif
