/* url_transport.c: transfers over TCP and TLS, with libcurl. */
#include "cli/client/transport.h"

#include "common/memory.h"

#include <curl/curl.h>
#include <pthread.h>
#include <stdlib.h>

enum { BUFFER_SIZE = 256 << 10 };

typedef struct {
    ph_transfer *transfer;
    CURL *handle;
    struct curl_slist *headers;
    uint64_t body_offset;
} attempt;

typedef struct {
    const ph_endpoint *endpoint;
    CURLM *multi;
    PH_ARRAY(attempt *) attempts;
} url_transport;

static size_t read_from_disk(char *out, size_t size, size_t count, void *closure)
{
    attempt *self = closure;
    ssize_t got = ph_body_read(self->transfer->body, self->body_offset, out, size * count);
    if (got < 0)
        return CURL_READFUNC_ABORT;
    self->body_offset += (size_t)got;
    return (size_t)got;
}

static size_t take_header(char *data, size_t size, size_t count, void *closure)
{
    attempt *self = closure;
    char *line = must_have(strndup(data, size * count));
    line[strcspn(line, "\r\n")] = '\0';
    char *value = line;
    const char *name = strsep(&value, ":");
    long status = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    if (status >= PH_HTTP_OK)
        self->transfer->status = status;
    if (value)
        ph_transfer_take_header(self->transfer, name, value + strspn(value, " \t"));
    free(line);
    return size * count;
}

static size_t take_body(char *data, size_t size, size_t count, void *transfer)
{
    return ph_transfer_take_body(transfer, data, size * count) ? size * count : 0;
}

static int prepare_socket(void *closure, curl_socket_t fd, curlsocktype purpose)
{
    (void)closure, (void)purpose;
    ph_widen_send_buffer(fd);
    return CURL_SOCKOPT_OK;
}

static void set_endpoint(CURL *handle, const ph_endpoint *endpoint, const char *target)
{
    char *url = ph_sprintf("%s%s", endpoint->name, target);
    must(curl_easy_setopt(handle, CURLOPT_URL, url) == CURLE_OK);
    free(url);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L); /* ".." is a profile's name, not a step up */
    if (*endpoint->token.text) {
        curl_easy_setopt(handle, CURLOPT_HTTPAUTH, (long)CURLAUTH_BEARER);
        curl_easy_setopt(handle, CURLOPT_XOAUTH2_BEARER, endpoint->token.text);
    }
    if (endpoint->ca_file)
        curl_easy_setopt(handle, CURLOPT_CAINFO, endpoint->ca_file);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)PH_MAX_SILENCE_SECONDS);
}

static void set_headers(attempt *self)
{
    /* A header without a value keeps libcurl from sending its own. */
    const char *expect = self->transfer->continue_timeout_ms ? "Expect: 100-continue" : "Expect:";
    char *lines = ph_sprintf("%s%s", ph_buffer_text(&self->transfer->headers), expect);
    char *rest;
    for (char *line = strtok_r(lines, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
        self->headers = must_have(curl_slist_append(self->headers, line));
    free(lines);
    curl_easy_setopt(self->handle, CURLOPT_HTTPHEADER, self->headers);
}

static void set_body(attempt *self, const ph_body *body)
{
    CURL *handle = self->handle;
    curl_easy_setopt(handle, CURLOPT_POST, 1L);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->size);
    if (!body->on_disk)
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, ph_body_map(body));
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, read_from_disk);
    curl_easy_setopt(handle, CURLOPT_READDATA, self);
    curl_easy_setopt(handle, CURLOPT_SOCKOPTFUNCTION, prepare_socket);
    curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, (long)BUFFER_SIZE);
    curl_easy_setopt(handle, CURLOPT_EXPECT_100_TIMEOUT_MS,
                     (long)self->transfer->continue_timeout_ms);
}

static void start(void *state, ph_transfer *transfer)
{
    url_transport *transport = state;
    attempt *self = must_have(malloc(sizeof *self));
    CURL *handle = must_have(curl_easy_init());
    *self = (attempt){.transfer = transfer, .handle = handle};
    set_endpoint(handle, transport->endpoint, ph_buffer_text(&transfer->target));
    set_headers(self);
    if (transfer->body)
        set_body(self, transfer->body);
    if (transfer->receive)
        curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)BUFFER_SIZE);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, transfer->method);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, self);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    PH_APPEND(&transport->attempts, self);
    must(curl_multi_add_handle(transport->multi, handle) == CURLM_OK);
}

static void drop(url_transport *transport, size_t index)
{
    attempt *self = transport->attempts.items[index];
    transport->attempts.items[index] = transport->attempts.items[--transport->attempts.count];
    curl_multi_remove_handle(transport->multi, self->handle);
    curl_easy_cleanup(self->handle);
    curl_slist_free_all(self->headers);
    free(self);
}

static ph_transfer_result result_of(CURLcode code)
{
    switch (code) {
    case CURLE_OK:
        return PH_TRANSFER_COMPLETE;
    case CURLE_COULDNT_CONNECT:
        return PH_TRANSFER_UNREACHABLE;
    case CURLE_PEER_FAILED_VERIFICATION:
        return PH_TRANSFER_UNTRUSTED;
    case CURLE_SSL_CACERT_BADFILE:
        return PH_TRANSFER_BAD_CA_FILE;
    case CURLE_OPERATION_TIMEDOUT:
        return PH_TRANSFER_TIMED_OUT;
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
        return PH_TRANSFER_CONNECTION_LOST;
    case CURLE_ABORTED_BY_CALLBACK:
        return PH_TRANSFER_BODY_UNREADABLE;
    case CURLE_WRITE_ERROR:
        return PH_TRANSFER_RECEIVER_FAILED;
    default:
        return PH_TRANSFER_FAILED;
    }
}

static ph_transfer *take_ended(url_transport *transport)
{
    const CURLMsg *done = curl_multi_info_read(transport->multi, &(int){0});
    if (!done)
        return NULL;
    size_t index = 0;
    while (transport->attempts.items[index]->handle != done->easy_handle)
        index++;
    ph_transfer *transfer = transport->attempts.items[index]->transfer;
    transfer->result = result_of(done->data.result);
    transfer->cause = curl_easy_strerror(done->data.result);
    /* Unlike ph_transfer_take_header(), libcurl also reads a date, which a proxy may send. */
    curl_off_t seconds = 0;
    curl_easy_getinfo(done->easy_handle, CURLINFO_RETRY_AFTER, &seconds);
    transfer->retry_after_seconds = seconds > 0 ? seconds : 0;
    drop(transport, index);
    return transfer;
}

static ph_transfer *advance(void *state, int wait_ms)
{
    url_transport *transport = state;
    ph_transfer *ended = take_ended(transport);
    if (ended)
        return ended;
    curl_multi_poll(transport->multi, NULL, 0, wait_ms, NULL);
    must(curl_multi_perform(transport->multi, &(int){0}) == CURLM_OK);
    return take_ended(transport);
}

static void initialize_curl(void)
{
    must(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK);
}

static void *open_transport(const ph_endpoint *endpoint)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_curl);
    url_transport *transport = must_have(malloc(sizeof *transport));
    *transport = (url_transport){.endpoint = endpoint, .multi = must_have(curl_multi_init())};
    curl_multi_setopt(transport->multi, CURLMOPT_MAXCONNECTS, (long)PH_MAX_TRANSFERS);
    curl_multi_setopt(transport->multi, CURLMOPT_PIPELINING, (long)CURLPIPE_NOTHING);
    return transport;
}

static void close_transport(void *state)
{
    url_transport *transport = state;
    while (transport->attempts.count)
        drop(transport, 0);
    free((void *)transport->attempts.items);
    curl_multi_cleanup(transport->multi);
    free(transport);
}

const ph_transport_driver ph_url_driver = {open_transport, close_transport, start, advance};
