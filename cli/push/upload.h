/* upload.h: a transfer that posts one file, or one bundle of small ones, after another. */
#ifndef PH_CLI_PUSH_UPLOAD_H
#define PH_CLI_PUSH_UPLOAD_H

#include "cli/client/request.h"
#include "cli/client/transport.h"
#include "cli/push/key.h"

typedef struct {
    ph_source *source;
    uint64_t size;
} ph_upload_part;

typedef struct {
    ph_transfer transfer; /* its closure is this upload */
    ph_request *request;
    PH_ARRAY(ph_upload_part) parts;
    ph_body body;
    const char *key; /* NULL in a bundle */
    bool asks_first; /* with Expect: 100-continue, so that a refusal comes before the body goes */
    unsigned retries;
    int64_t retry_at_ms;
} ph_upload;

ph_upload *ph_upload_new(ph_request *request);
void ph_upload_free(ph_upload *upload);

/* Read the file, and then derive its key. Each returns NULL, or the cause of the failure. */
const char *ph_upload_load(ph_upload *upload, ph_source *source);
const char *ph_upload_set_key(ph_upload *upload, ph_key_inputs *key_inputs);
void ph_upload_unload(ph_upload *upload);

/* Copies a file that is loaded in memory into an upload that is empty or a bundle. */
void ph_upload_bundle(ph_upload *bundle, const ph_upload *file);

/* Starts an attempt to send what is loaded. */
void ph_upload_send(ph_upload *upload, ph_transport *transport);

#endif
