#include "cli/push/upload.h"

#include "cli/push/sender.h"
#include "common/memory.h"
#include "proto/bundle.h"

#include <assert.h>
#include <stdlib.h>

enum { ASK_FIRST_ABOVE = 16 << 20, CONTINUE_TIMEOUT_MS = 30000 };

ph_upload *ph_upload_new(ph_request *request)
{
    ph_upload *upload = must_have(calloc(1, sizeof *upload));
    upload->transfer.closure = upload;
    upload->request = request;
    return upload;
}

void ph_upload_free(ph_upload *upload)
{
    ph_transfer_clear(&upload->transfer);
    free(upload->parts.items);
    ph_body_clear(&upload->body);
    free(upload);
}

const char *ph_upload_load(ph_upload *upload, ph_source *source)
{
    ph_body *body = &upload->body;
    const char *problem = source->is_member ? NULL : ph_body_load(body, source->path);
    if (problem)
        return problem;
    if (source->is_member) {
        body->memory.size = 0;
        ph_put_bytes(&body->memory, source->content.data, source->content.size);
        must(ph_buffer_reserve(&body->memory, 1));
        body->size = body->memory.size;
    }
    PH_APPEND(&upload->parts, (ph_upload_part){source, body->size});
    upload->asks_first = body->size > ASK_FIRST_ABOVE;
    return NULL;
}

const char *ph_upload_set_key(ph_upload *upload, ph_key_inputs *key_inputs)
{
    assert(upload->parts.count == 1);
    upload->key = ph_key_of(key_inputs, upload->parts.items[0].source, &upload->body);
    return upload->key ? NULL : PH_BODY_READ_FAILURE;
}

void ph_upload_unload(ph_upload *upload)
{
    ph_body_unload(&upload->body);
    upload->key = NULL;
    upload->parts.count = 0;
    upload->asks_first = false;
    upload->retries = 0;
}

static char *name_of(const ph_upload *file)
{
    const ph_source *source = file->parts.items[0].source;
    return ph_fragment_name(source->made_from ? source->made_from : source->path);
}

void ph_upload_bundle(ph_upload *bundle, const ph_upload *file)
{
    assert(!bundle->key && file->parts.count == 1 && file->key && !file->body.on_disk);
    ph_buffer *memory = &bundle->body.memory;
    memory->size = bundle->body.size;
    char *name = name_of(file);
    ph_put_bundle_part(memory, file->key, name, file->body.memory.data, file->body.size);
    free(name);
    must(!memory->failed);
    bundle->body.size = memory->size;
    PH_APPEND(&bundle->parts, file->parts.items[0]);
}

void ph_upload_send(ph_upload *upload, ph_transport *transport)
{
    assert(upload->parts.count > 0);
    ph_transfer *transfer = &upload->transfer;
    ph_request_prepare(upload->request, transfer);
    ph_transfer_add_header(transfer, "Content-Type",
                           upload->key ? "application/octet-stream" : PH_BUNDLE_TYPE);
    if (upload->key) {
        ph_transfer_add_header(transfer, "Idempotency-Key", upload->key);
        char *name = name_of(upload);
        ph_request_add_to(upload->request, transfer, "name", name);
        free(name);
    }
    transfer->body = &upload->body;
    transfer->continue_timeout_ms = upload->asks_first ? CONTINUE_TIMEOUT_MS : 0;
    ph_transport_start(transport, transfer);
}
