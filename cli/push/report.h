/* report.h: telling the user what became of each file, and of them all. */
#ifndef PH_CLI_PUSH_REPORT_H
#define PH_CLI_PUSH_REPORT_H

#include "cli/args/command.h"

#include <json.h>
#include <stdint.h>

typedef struct {
    bool json;
    bool omits_file; /* from the JSON and from warnings, where the user did not name it */
    /* So that other bytes under a known key are a duplicate too. */
    bool key_stands_for_samples;
    char *sender;
    size_t files;
    size_t pushed;
    size_t duplicates;
    size_t refused;
    size_t abandoned;
    uint64_t bytes;       /* of the files pushed */
    ph_exit stopped_with; /* once the daemon has refused what all files share */
    int64_t start_ms;
    json_object *warnings_shown; /* as its keys */
} ph_push_report;

ph_push_report ph_report_start(const ph_invocation *call, size_t files);

/* Each file ends in one of these four. */
void ph_report_accepted(ph_push_report *report, const char *path, uint64_t size, const char *reply);
void ph_report_refused(ph_push_report *report, const char *path, long http_status,
                       const char *reply);
void ph_report_unreadable(ph_push_report *report, const char *path, const char *cause);
void ph_report_abandoned(ph_push_report *report, const char *path, const char *cause);

void ph_report_show_progress(const ph_push_report *report);

/* Prints the summary and releases the report. */
ph_exit ph_report_finish(ph_push_report *report, const char *profile);

#endif
