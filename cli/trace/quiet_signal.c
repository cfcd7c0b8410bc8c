#include "cli/trace/quiet_signal.h"

#include "base/array.h"

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* glibc, musl and Go keep this one for themselves. Their handlers ignore it unless they have asked
 * for it, and they let no program block it. So it reaches workers that block all they can. */
enum { LIBC_SIGNAL = 33 };

enum { FILE_BYTES = 8192 };

static void read_file_of(pid_t thread, const char *name, char text[FILE_BYTES])
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", thread, thread, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, text, FILE_BYTES - 1);
    text[size > 0 ? size : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

static const char *value_of(const char *status, const char *label)
{
    const char *found = strstr(status, label);
    return found ? found + strlen(label) : NULL;
}

static bool has(uint64_t signals, int number)
{
    return signals >> (number - 1) & 1;
}

/* Inside sigwait() a thread shows as open to the signals that it would take for its own. */
static bool waits_for_signals(pid_t thread)
{
    char call[FILE_BYTES];
    read_file_of(thread, "syscall", call);
    return strtol(call, NULL, 10) == SYS_rt_sigtimedwait;
}

/* A real-time signal that cannot be queued would be replaced by SIGIO, which kills. */
static bool has_room_to_queue(const char *queue)
{
    enum { SPARE = 64 };
    char *limit;
    uint64_t used = strtoull(queue, &limit, 10);
    return *limit == '/' && used + SPARE < strtoull(limit + 1, NULL, 10);
}

static bool is_under_a_second_old(pid_t process)
{
    enum { FIELDS_FROM_NAME_TO_START = 20 };
    char fields[FILE_BYTES];
    read_file_of(process, "stat", fields);
    const char *at = strrchr(fields, ')');
    for (int field = 0; at && field < FIELDS_FROM_NAME_TO_START; field++)
        at = strchr(at + 1, ' ');
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    long hertz = sysconf(_SC_CLK_TCK);
    return at &&
           now.tv_sec * hertz + now.tv_nsec / (1000000000 / hertz) - strtol(at, NULL, 10) < hertz;
}

bool ph_thread_has_young_child(pid_t thread)
{
    char children[FILE_BYTES];
    read_file_of(thread, "children", children);
    pid_t youngest = 0;
    char *at = children;
    for (pid_t child; (child = (pid_t)strtol(at, &at, 10));)
        youngest = child;
    return youngest && is_under_a_second_old(youngest);
}

ph_quiet_signal ph_quiet_signal_of(pid_t thread, uint64_t blocked_before)
{
    static const int ignored_by_default[] = {SIGURG, SIGWINCH, SIGCHLD};
    char status[FILE_BYTES];
    read_file_of(thread, "status", status);
    const char *state = value_of(status, "\nState:\t"), *queue = value_of(status, "\nSigQ:\t");
    const char *blocking = value_of(status, "\nSigBlk:\t");
    const char *catching = value_of(status, "\nSigCgt:\t");
    const char *tracer = value_of(status, "\nTracerPid:\t");
    if (!tracer || !state || !queue || !blocking || !catching || *state == 'Z' || *state == 'X')
        return (ph_quiet_signal){0};
    uint64_t blocked = strtoull(blocking, NULL, 16) | blocked_before,
             caught = strtoull(catching, NULL, 16);
    ph_quiet_signal found = {true, *tracer != '0', blocked,
                             .child_would_disturb = !has(caught | blocked, SIGCHLD)};
    if (has(caught & ~blocked, LIBC_SIGNAL) && has_room_to_queue(queue))
        found.number = LIBC_SIGNAL;
    else if (*state != 'R' && waits_for_signals(thread))
        return found;
    for (size_t i = 0; i < PH_LENGTH(ignored_by_default) && !found.number; i++)
        found.number = has(caught | blocked, ignored_by_default[i]) ? 0 : ignored_by_default[i];
    return found;
}
