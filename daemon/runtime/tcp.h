/* tcp.h: the optional TCP listener's address and certificate. */
#ifndef PROFHUBD_RUNTIME_TCP_H
#define PROFHUBD_RUNTIME_TCP_H

#include "proto/failure.h"

#include <sys/socket.h>

typedef struct {
    struct sockaddr_storage address;
    socklen_t length;
    bool is_loopback;
} tcp_address;

/* From 127.0.0.1:8080, [::1]:8080 or localhost:8080. Other names are not looked up. */
bool tcp_address_parse(const char *text, tcp_address *out);

/* Returns the listening socket, or -1. Logs where it listens, as the port may have been 0. */
int tcp_listen(const char *text, bool with_tls, failure *why);

/* The content of a PEM file, to free(), or NULL. */
char *tcp_read_pem(const char *path, failure *why);

/* Whether the first certificate in `pem` is for the name in a Host header. */
bool tcp_certificate_is_for(const char *pem, const char *host);

#endif
