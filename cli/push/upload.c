#include "cli/push/upload.h"

#include "cli/push/sender.h"
#include "common/memory.h"
#include "proto/bundle.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    ASK_FIRST_ABOVE = 16 << 20,
    CONSENT_TIMEOUT_MS = 30000,
    UPLOAD_BUFFER = 256 << 10,
    SOCKET_BUFFER = 1 << 20
};

static size_t read_from_disk(char *out, size_t size, size_t count, void *closure)
{
    ph_upload *upload = closure;
    ssize_t got = ph_body_read(&upload->body, upload->read_offset, out, size * count);
    if (got < 0)
        return CURL_READFUNC_ABORT;
    upload->read_offset += (size_t)got;
    return (size_t)got;
}

/* The more of a file the socket takes at once, the less often the two ends wake each other. */
static int widen_socket(void *closure, curl_socket_t fd, curlsocktype purpose)
{
    (void)closure;
    (void)purpose;
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER}, sizeof(int));
    return CURL_SOCKOPT_OK;
}

ph_upload *ph_upload_new(ph_request *request)
{
    ph_upload *upload = must_have(calloc(1, sizeof *upload));
    CURL *handle = ph_request_handle(request, &upload->reply);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, upload);
    curl_easy_setopt(handle, CURLOPT_POST, 1L);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, read_from_disk);
    curl_easy_setopt(handle, CURLOPT_READDATA, upload);
    curl_easy_setopt(handle, CURLOPT_SOCKOPTFUNCTION, widen_socket);
    curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, (long)UPLOAD_BUFFER);
    curl_easy_setopt(handle, CURLOPT_EXPECT_100_TIMEOUT_MS, (long)CONSENT_TIMEOUT_MS);
    upload->handle = handle;
    upload->request = request;
    return upload;
}

void ph_upload_free(ph_upload *upload)
{
    curl_easy_cleanup(upload->handle);
    curl_slist_free_all(upload->headers);
    free(upload->parts.items);
    ph_body_clear(&upload->body);
    ph_buffer_clear(&upload->reply);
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

static void set_headers(ph_upload *upload)
{
    /* A header without a value keeps libcurl from sending its own. */
    char *key = ph_sprintf("Idempotency-Key: %s", upload->key ? upload->key : "");
    const char *lines[] = {key,
                           upload->key ? "Content-Type: application/octet-stream"
                                       : "Content-Type: " PH_BUNDLE_TYPE,
                           "Accept:", upload->asks_first ? "Expect: 100-continue" : "Expect:"};
    curl_slist_free_all(upload->headers);
    upload->headers = NULL;
    for (size_t i = 0; i < PH_LENGTH(lines); i++)
        upload->headers = must_have(curl_slist_append(upload->headers, lines[i]));
    curl_easy_setopt(upload->handle, CURLOPT_HTTPHEADER, upload->headers);
    free(key);
}

static void set_url(ph_upload *upload)
{
    ph_request own = *upload->request;
    own.url = (ph_buffer){0};
    ph_put_string(&own.url, ph_buffer_text(&upload->request->url));
    if (upload->key) {
        char *name = name_of(upload);
        ph_request_add(&own, "name", name);
        free(name);
    }
    must(curl_easy_setopt(upload->handle, CURLOPT_URL, ph_buffer_text(&own.url)) == CURLE_OK);
    ph_buffer_clear(&own.url);
}

void ph_upload_send(ph_upload *upload, CURLM *multi)
{
    assert(upload->parts.count > 0);
    const ph_body *body = &upload->body;
    const char *in_memory = body->on_disk ? NULL : (const char *)body->memory.data;
    set_url(upload);
    set_headers(upload);
    curl_easy_setopt(upload->handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->size);
    curl_easy_setopt(upload->handle, CURLOPT_POSTFIELDS, in_memory);
    upload->read_offset = 0;
    upload->reply.size = 0;
    must(curl_multi_add_handle(multi, upload->handle) == CURLM_OK);
}
