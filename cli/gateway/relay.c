/* The daemon is read only when the browser wants more, so a reply of any size takes little memory.
 */
#include "cli/gateway/relay.h"

#include "cli/client/request.h"
#include "common/memory.h"

#include <stdlib.h>

enum { POLL_MILLISECONDS = 200, BLOCK_SIZE = 64 * 1024 };

typedef struct {
    CURLM *transfers;
    CURL *handle;
    const atomic_bool *stopping;
    ph_buffer answer; /* what the daemon says about a file */
    ph_buffer received;
    size_t sent; /* of those bytes */
    bool ended;
    CURLcode result; /* once it has ended */
} relay;

static void await_bytes(relay *self)
{
    while (!self->received.size && !self->ended) {
        int running = 0;
        bool going = !*self->stopping && curl_multi_perform(self->transfers, &running) == CURLM_OK;
        const CURLMsg *outcome = curl_multi_info_read(self->transfers, &(int){0});
        self->ended = !going || !running;
        self->result = outcome ? outcome->data.result : CURLE_ABORTED_BY_CALLBACK;
        must(!self->received.failed);
        if (!self->received.size && !self->ended)
            curl_multi_poll(self->transfers, NULL, 0, POLL_MILLISECONDS, NULL);
    }
}

static ssize_t read_body(void *closure, uint64_t position, char *out, size_t capacity)
{
    (void)position;
    relay *self = closure;
    if (self->sent == self->received.size)
        self->sent = self->received.size = 0;
    await_bytes(self);
    size_t left = self->received.size - self->sent;
    if (!left)
        return self->result == CURLE_OK ? MHD_CONTENT_READER_END_OF_STREAM
                                        : MHD_CONTENT_READER_END_WITH_ERROR;
    size_t size = left < capacity ? left : capacity;
    memcpy(out, self->received.data + self->sent, size);
    self->sent += size;
    return (ssize_t)size;
}

static void free_relay(void *closure)
{
    relay *self = closure;
    curl_multi_remove_handle(self->transfers, self->handle);
    curl_easy_cleanup(self->handle);
    curl_multi_cleanup(self->transfers);
    ph_buffer_clear(&self->answer);
    ph_buffer_clear(&self->received);
    free(self);
}

static void copy_headers(relay *self, struct MHD_Response *response)
{
    const char *type = NULL;
    curl_easy_getinfo(self->handle, CURLINFO_CONTENT_TYPE, &type);
    if (type)
        MHD_add_response_header(response, "Content-Type", type);
    if (!self->answer.size)
        return;
    char *answer = must_have(ph_buffer_take_string(&self->answer));
    answer[strcspn(answer, "\r\n")] = '\0';
    MHD_add_response_header(response, "Profhub-Answer", answer + strspn(answer, " "));
    free(answer);
}

struct MHD_Response *ph_relay(const ph_endpoint *daemon, const char *target,
                              const atomic_bool *stopping, unsigned *status, char **why)
{
    relay *self = must_have(calloc(1, sizeof *self));
    ph_request request = {.endpoint = *daemon};
    ph_put_string(&request.url, ph_endpoint_root(daemon));
    ph_put_string(&request.url, target);
    self->stopping = stopping;
    self->handle = ph_request_handle(&request, &self->received);
    ph_http_keep_answer(self->handle, &self->answer);
    ph_buffer_clear(&request.url);
    self->transfers = must_have(curl_multi_init());
    must(curl_multi_add_handle(self->transfers, self->handle) == CURLM_OK);

    await_bytes(self);
    if (!self->received.size && self->result != CURLE_OK) {
        *why = ph_endpoint_failure(daemon, self->result);
        free_relay(self);
        return NULL;
    }
    *status = (unsigned)ph_http_status(self->handle);
    struct MHD_Response *response = must_have(MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_body, self, free_relay));
    copy_headers(self, response);
    return response;
}
