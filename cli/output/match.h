/* match.h: how a profile fits the binaries of a build, for people or as JSON. */
#ifndef PH_CLI_OUTPUT_MATCH_H
#define PH_CLI_OUTPUT_MATCH_H

#include "predict/match.h"

#include <json.h>

/* What the match rests on. */
typedef enum {
    PH_COMPARED_NAMES, /* alone, in another build than the profile's */
    PH_COMPARED_BUILD_ID,
    PH_COMPARED_CHECKSUMS,
    PH_COMPARED_LINES
} ph_comparison_basis;

typedef struct {
    const ph_match *match;
    const char *const *binaries;
    size_t binary_count;
    bool is_unlinked; /* they are all object files or archives */
    bool has_source;
    ph_comparison_basis basis;
    ph_verdict verdict;
    size_t rows; /* how many of the misfits to show */
} ph_match_report;

void ph_match_print(const ph_match_report *report);

/* Adds it to an answer that has the selection. */
void ph_match_put(json_object *answer, const ph_match_report *report);

#endif
