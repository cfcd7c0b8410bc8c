#include "daemon/runtime/listener.h"

#include "daemon/runtime/file_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

bool listener_check_path(const char *path, failure *why)
{
    size_t limit = sizeof((struct sockaddr_un *)NULL)->sun_path - 1;
    return (*path && strlen(path) <= limit) ||
           fail(why, FAIL_BAD_PARAMETER, "the socket path must be 1 to %zu bytes long: %s", limit,
                path);
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool remove_stale_socket(const struct sockaddr_un *address, failure *why)
{
    const char *path = address->sun_path;
    struct stat info;
    if (lstat(path, &info) != 0)
        return true;
    if (!S_ISSOCK(info.st_mode))
        return fail(why, FAIL_INTERNAL, "%s exists and is not a socket", path);
    int probe = new_socket();
    if (probe < 0)
        return fail(why, FAIL_INTERNAL, "cannot make a socket: %s", strerror(errno));
    bool stale = connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
                 errno == ECONNREFUSED;
    close(probe);
    if (!stale)
        return fail(why, FAIL_BUSY, "another program is already using the socket %s", path);
    unlink(path);
    return true;
}

static bool bind_and_listen(listener *self, failure *why)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, self->path, strlen(self->path));
    if (!remove_stale_socket(&address, why))
        return false;
    /* Nobody can connect before listen(), so the mode is set in time. */
    int fd = new_socket();
    if (fd >= 0 && bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        chmod(self->path, S_IRUSR | S_IWUSR) == 0 && listen(fd, SOMAXCONN) == 0) {
        self->socket = fd;
        return true;
    }
    fail(why, FAIL_INTERNAL, "cannot listen on %s: %s", self->path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return false;
}

static bool inherit(listener *self, int passed, failure *why)
{
    int fd = SD_LISTEN_FDS_START;
    if (passed != 1 || sd_is_socket_unix(fd, SOCK_STREAM, true, NULL, 0) <= 0)
        return fail(why, FAIL_INTERNAL,
                    "systemd must pass one listening Unix socket, and no other");
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
    *self = (listener){"the socket from systemd", -1, fd, true};
    return true;
}

void listener_admit_others(const listener *self, bool admitted)
{
    if (!self->inherited && self->socket >= 0)
        chmod(self->path, admitted ? DEFFILEMODE : S_IRUSR | S_IWUSR);
}

bool listener_open(listener *out, const char *path, failure *why)
{
    *out = (listener){path, -1, -1, false};
    int passed = sd_listen_fds(true);
    if (passed)
        return inherit(out, passed, why);
    if (!listener_check_path(path, why))
        return false;
    char *lock_file;
    must(asprintf(&lock_file, "%s.lock", path) >= 0);
    out->lock = file_lock_take(lock_file, "socket", path, why);
    free(lock_file);
    if (out->lock >= 0 && bind_and_listen(out, why))
        return true;
    listener_close(out);
    return false;
}

void listener_close(listener *self)
{
    if (self->socket >= 0 && !self->inherited)
        unlink(self->path);
    if (self->socket >= 0)
        close(self->socket);
    if (self->lock >= 0)
        close(self->lock);
    self->socket = self->lock = -1;
}
