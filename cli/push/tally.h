/* tally.h: telling the user what became of each file, and of them all. */
#ifndef PH_CLI_PUSH_TALLY_H
#define PH_CLI_PUSH_TALLY_H

#include "cli/command.h"

#include <json.h>
#include <stdint.h>

typedef struct {
    bool json;
    bool omits_file; /* from the JSON, where the user did not name it */
    size_t files;
    size_t pushed;
    size_t duplicates;
    size_t refused;
    size_t abandoned;
    uint64_t bytes;       /* of the files pushed */
    ph_exit stopped_with; /* once the daemon has refused what all files share */
    int64_t start_ms;
    json_object *warnings_shown; /* as its keys */
} ph_tally;

ph_tally ph_tally_start(size_t files, bool json);

/* Each file ends in one of these four. */
void ph_tally_accepted(ph_tally *tally, const char *path, uint64_t size, const char *reply);
void ph_tally_refused(ph_tally *tally, const char *path, long http_status, const char *reply);
void ph_tally_unreadable(ph_tally *tally, const char *path, const char *cause);
void ph_tally_abandoned(ph_tally *tally, const char *path, const char *cause);

void ph_tally_show_progress(const ph_tally *tally);

/* Prints the summary and releases the tally. */
ph_exit ph_tally_finish(ph_tally *tally, const char *profile);

#endif
