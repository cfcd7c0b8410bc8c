/* download.h: the common course of a command that writes a reply to -o FILE. */
#ifndef PH_CLI_DOWNLOAD_H
#define PH_CLI_DOWNLOAD_H

#include "cli/command.h"

#include <json.h>

typedef struct {
    bool is_text; /* and so fit for a terminal */
    /* Adds to what people are told of the Profhub-Answer header. May be NULL. */
    void (*describe)(json_object *answer);
} ph_download;

extern const ph_option ph_output_option[];

/* Asks the resource that has the command's name, of the profile that is its first operand. */
ph_exit ph_download_run(const ph_invocation *call, const ph_download *what);

#endif
