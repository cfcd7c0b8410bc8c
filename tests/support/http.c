#include "support/http.h"

#include "support/fields.h"
#include "support/openapi.h"
#include "support/run.h"

#include <curl/curl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

static void start_curl(void)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        abort();
}

static size_t collect(char *data, size_t size, size_t count, void *buffer)
{
    ph_put_bytes(buffer, data, size * count);
    return size * count;
}

http_reply http_send(const char *socket, http_request request)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);

    ph_buffer body = {0}, headers = {0};
    struct curl_slist *sent_headers = NULL;
    for (size_t i = 0; request.headers && request.headers[i]; i++)
        sent_headers = curl_slist_append(sent_headers, request.headers[i]);

    CURL *curl = curl_easy_init();
    bool is_url = strstr(socket, "http://") == socket;
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, is_url ? NULL : socket);
    curl_easy_setopt(curl, CURLOPT_URL,
                     format("%s%s", is_url ? socket : "http://localhost", request.path));
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, sent_headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &headers);
    if (request.body.data) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request.body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data);
    }
    CURLcode code = curl_easy_perform(curl);

    http_reply reply = {.body = keep_buffer(&body), .headers = keep_buffer(&headers).data};
    if (code == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
    else
        reply.body = blob_of(curl_easy_strerror(code));
    curl_easy_cleanup(curl);
    curl_slist_free_all(sent_headers);

    const char *type = http_header(reply, "Content-Type");
    if (reply.status && type && strstr(type, "application/json"))
        reply.json = parse_json(reply.body.data);
    const char *method = request.method ? request.method : request.body.data ? "POST" : "GET";
    if (reply.status)
        openapi_expect_none(request.path, openapi_faults_of_reply(method, request.path, reply));
    return reply;
}

const char *http_header(http_reply reply, const char *name)
{
    const char *start = format("\r\n%s: ", name);
    const char *found = strcasestr(reply.headers, start);
    if (!found)
        return NULL;
    found += strlen(start);
    return blob_copy(found, strcspn(found, "\r")).data;
}

const char *url_escape(const char *text)
{
    return keep_with(curl_easy_escape(NULL, text, 0), curl_free);
}

unsigned reserve_port(void)
{
    /* A socket that does not listen lets a server with SO_REUSEADDR in, and nobody else. */
    int held = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof at;
    if (held < 0 || setsockopt(held, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(held, (struct sockaddr *)&at, size) != 0 ||
        getsockname(held, (struct sockaddr *)&at, &size) != 0)
        fail_test("cannot reserve a port");
    return ntohs(at.sin_port);
}
