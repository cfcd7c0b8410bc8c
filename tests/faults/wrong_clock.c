/* wrong_clock.c: a library to preload, which adds the seconds in the file $CLOCK_OFFSET_FILE to
 * what time() says. The file may change at any moment. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

time_t time(time_t *timer)
{
    char offset[32] = "";
    long fd = syscall(SYS_openat, AT_FDCWD, getenv("CLOCK_OFFSET_FILE"), O_RDONLY | O_CLOEXEC);
    struct timespec now;
    if (fd < 0 || syscall(SYS_read, fd, offset, sizeof offset - 1) < 0 ||
        syscall(SYS_close, fd) != 0 || syscall(SYS_clock_gettime, CLOCK_REALTIME, &now) != 0)
        abort();
    now.tv_sec += strtol(offset, NULL, 10);
    if (timer)
        *timer = now.tv_sec;
    return now.tv_sec;
}
