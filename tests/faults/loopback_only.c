/* loopback_only.c: preloaded into a server that has no option for its address, so that it listens
 * on 127.0.0.1 alone. */
#include <errno.h>
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

/* With _GNU_SOURCE, glibc declares the address as a union of pointers. */
__attribute__((visibility("default"))) int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    if (addr.__sockaddr__->sa_family == AF_INET6) {
        errno = EAFNOSUPPORT;
        return -1;
    }
    if (addr.__sockaddr__->sa_family != AF_INET)
        return (int)syscall(SYS_bind, fd, addr.__sockaddr__, len);
    struct sockaddr_in local = *addr.__sockaddr_in__;
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (int)syscall(SYS_bind, fd, &local, sizeof local);
}
