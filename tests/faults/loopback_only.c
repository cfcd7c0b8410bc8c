/* loopback_only.c: preloaded into a server that has no option for its address, so that it listens
 * on 127.0.0.1 alone. */
#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind_to_loopback(int fd, const struct sockaddr *address, socklen_t size) __asm__("bind");

__attribute__((visibility("default"))) int bind_to_loopback(int fd, const struct sockaddr *address,
                                                            socklen_t size)
{
    if (address->sa_family == AF_INET6) {
        errno = EAFNOSUPPORT;
        return -1;
    }
    if (address->sa_family != AF_INET)
        return (int)syscall(SYS_bind, fd, address, size);
    struct sockaddr_in local;
    memcpy(&local, address, sizeof local);
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (int)syscall(SYS_bind, fd, &local, sizeof local);
}
