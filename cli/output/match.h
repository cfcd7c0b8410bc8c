/* match.h: how a profile fits the binaries of a build, for people or as JSON. */
#ifndef PH_CLI_OUTPUT_MATCH_H
#define PH_CLI_OUTPUT_MATCH_H

#include "predict/match.h"

#include <json.h>

typedef struct {
    const ph_match *match;
    const char *const *binaries;
    size_t binary_count;
    bool is_unlinked; /* they are all object files or archives */
    ph_verdict verdict;
    size_t rows; /* how many of the misfits to show */
} ph_match_report;

void ph_match_print(const ph_match_report *report);

/* Adds it to an answer that has the selection. */
void ph_match_put(json_object *answer, const ph_match_report *report);

#endif
