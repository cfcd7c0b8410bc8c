/* export_request.h: the request for an export, which --source carries to another source tree. */
#ifndef PH_CLI_CLIENT_EXPORT_REQUEST_H
#define PH_CLI_CLIENT_EXPORT_REQUEST_H

#include "cli/client/request.h"

/* ph_request_init() and ph_request_add_arguments(). With --source and an empty `body`, it first
 * plans the line moves into the body, which must outlast the request. Reports failures. Either way,
 * the caller clears the request and the body. */
ph_exit ph_export_request_init(ph_request *request, const ph_invocation *call, ph_buffer *body);

/* Changes a planned body, so that a second request exports only the samples that stayed. */
void ph_export_body_drop_moved(ph_buffer *body);

/* ph_request_add_arguments(), but for `--binary FILE` it adds the file's build id. */
ph_exit ph_export_add_arguments(ph_request *request);

#endif
