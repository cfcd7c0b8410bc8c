/* download.h: the steps of a command that writes a reply to -o FILE. */
#ifndef PH_CLI_CLIENT_DOWNLOAD_H
#define PH_CLI_CLIENT_DOWNLOAD_H

#include "cli/client/request.h"
#include "cli/output/file.h"

#include <json.h>

typedef struct {
    bool is_text; /* and so fit for a terminal */
    /* Adds to what people are told of the Profhub-Answer header. May be NULL. */
    void (*describe)(json_object *answer);
    /* If not NULL, an old file stays unless the profile's similarity to it is below this. */
    const double *min_similarity;
    /* If not NULL, this makes the request, as ph_export_request_init() does. */
    ph_exit (*init_request)(ph_request *request, const ph_invocation *call, ph_buffer *body);
} ph_download;

/* Opens what -o names. Whatever this returns, the caller ends with ph_file_close(). */
ph_exit ph_output_open(const ph_invocation *call, bool is_text, ph_file *file);

/* The same, for a command that has a default for -o. */
ph_exit ph_output_open_named(const ph_invocation *call, const char *output, bool is_text,
                             ph_file *file);

/* Prints the answer with the file's name and size added. */
void ph_output_print_json(json_object *answer, const ph_file *file);

/* Sends the arguments to the command's route, and writes the reply to the file. */
ph_exit ph_download_run(const ph_invocation *call, const ph_download *what);

#endif
