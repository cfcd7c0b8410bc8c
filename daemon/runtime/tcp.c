#include "daemon/runtime/tcp.h"

#include "common/values.h"
#include "daemon/runtime/log.h"

#include <errno.h>
#include <gnutls/x509.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>
#include <uv.h>

bool tcp_address_parse(const char *text, tcp_address *out)
{
    enum { LOOPBACK_NETWORK = 127 };
    const char *colon = strrchr(text, ':');
    uint64_t port;
    *out = (tcp_address){0};
    if (!colon || colon == text || ph_parse_number(colon + 1, &port) || port > UINT16_MAX)
        return false;
    bool bracketed = text[0] == '[' && colon[-1] == ']';
    char *host = must_have(strndup(text + bracketed, (size_t)(colon - text) - (bracketed ? 2 : 0)));
    struct sockaddr_in *v4 = (struct sockaddr_in *)&out->address;
    struct sockaddr_in6 *v6 = (struct sockaddr_in6 *)&out->address;
    int result =
        bracketed ? uv_ip6_addr(host, (int)port, v6)
                  : uv_ip4_addr(strcasecmp(host, "localhost") ? host : "127.0.0.1", (int)port, v4);
    free(host);
    out->length = bracketed ? sizeof *v6 : sizeof *v4;
    out->is_loopback = bracketed ? IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr)
                                 : ntohl(v4->sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
    return result == 0;
}

int tcp_listen(const char *text, bool with_tls, failure *why)
{
    tcp_address at;
    tcp_address_parse(text, &at);
    struct sockaddr *address = (struct sockaddr *)&at.address;
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, address, at.length) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, address, &at.length) != 0) {
        fail(why, FAIL_INTERNAL, "cannot listen on %s: %s", text, strerror(errno));
        if (fd >= 0)
            close(fd);
        return -1;
    }
    /* Both families have the port in the same place. */
    log_at(LEVEL_INFO, "also at %s://%.*s:%u", with_tls ? "https" : "http",
           (int)(strrchr(text, ':') - text), text,
           ntohs(((struct sockaddr_in *)address)->sin_port));
    return fd;
}

char *tcp_read_pem(const char *path, failure *why)
{
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "re");
    if (!file || getdelim(&text, &capacity, '\0', file) <= 0 || !strstr(text, "-----BEGIN ")) {
        fail(why, FAIL_BAD_PARAMETER, "cannot use %s: %s", path,
             !file || ferror(file) ? strerror(errno) : "it is not in PEM form");
        free(text);
        text = NULL;
    }
    if (file)
        fclose(file);
    return text;
}

bool tcp_certificate_is_for(const char *pem, const char *host)
{
    gnutls_x509_crt_t certificate;
    must(gnutls_x509_crt_init(&certificate) == 0);
    gnutls_datum_t text = {(unsigned char *)pem, (unsigned)strlen(pem)};
    char *name = must_have(strndup(host, strcspn(host, ":")));
    bool matches = gnutls_x509_crt_import(certificate, &text, GNUTLS_X509_FMT_PEM) == 0 &&
                   gnutls_x509_crt_check_hostname(certificate, name);
    free(name);
    gnutls_x509_crt_deinit(certificate);
    return matches;
}
