/* match.h: how a profile fits a binary, for people or as JSON. */
#ifndef PH_CLI_OUTPUT_MATCH_H
#define PH_CLI_OUTPUT_MATCH_H

#include "analysis/match.h"
#include "cli/elf_file.h"

#include <json.h>

typedef struct {
    const ph_match *match;
    const ph_elf_file *binary;
    ph_verdict verdict;
    size_t rows; /* how many of the misfits to show */
} ph_match_report;

void ph_match_print(const ph_match_report *report);

/* Adds it to an answer that has the selection. */
void ph_match_put(json_object *answer, const ph_match_report *report);

#endif
