#include "cli/trace/watch.h"

#include "cli/system/process.h"
#include "common/clock.h"
#include "common/memory.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A signal handler may run on any thread. */
static _Atomic bool is_watching;
static _Atomic pid_t running_command;

char *ph_watch_open(ph_watch *watch, const ph_targets *targets, ph_ticker ticker)
{
    assert(targets->pids || targets->command);
    ticker.poll = epoll_create1(EPOLL_CLOEXEC);
    *watch = (ph_watch){*targets, .ticker = ticker};
    getrlimit(RLIMIT_NOFILE, &watch->files);
    int error = targets->command ? ph_launch_prepare(&watch->launch, targets->command) : 0;
    /* Each thread takes a descriptor for each processor. */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){watch->files.rlim_max, watch->files.rlim_max});
    return error ? must_have(strdup(strerror(error))) : NULL;
}

char *ph_watch_each(ph_watch *watch, char *(*attach)(void *closure, pid_t process), void *closure)
{
    if (watch->targets.command)
        return attach(closure, watch->launch.process);
    char *why = NULL;
    for (char *at = (char *)watch->targets.pids; *at && !why; at += *at == ',') {
        pid_t process = (pid_t)strtol(at, &at, 10);
        why = attach(closure, process);
        if (why && kill(process, 0) != 0 && errno == ESRCH) { /* it has just ended */
            free(why);
            why = NULL;
        }
    }
    return why;
}

/* All are listed first: one that starts later inherits the events, and would count twice. */
static int watch_threads(ph_watch *watch, pid_t process)
{
    char *path = ph_sprintf("/proc/%d/task", process);
    struct dirent **threads = NULL;
    int count = scandir(path, &threads, NULL, NULL);
    free(path);
    int error = 0;
    for (int i = 0; i < count; i++) {
        pid_t thread = (pid_t)strtol(threads[i]->d_name, NULL, 10);
        if (thread && !error && ph_ticker_watch(&watch->ticker, thread, watch->targets.command) &&
            errno != ESRCH)
            error = errno;
        free(threads[i]);
    }
    free((void *)threads);
    return error;
}

int ph_watch_process(ph_watch *watch, pid_t process)
{
    int ending = (int)syscall(SYS_pidfd_open, process, 0);
    if (ending < 0)
        return errno;
    PH_APPEND(&watch->endings, ending);
    struct epoll_event once = {.events = EPOLLIN | EPOLLONESHOT, .data.fd = -1};
    return epoll_ctl(watch->ticker.poll, EPOLL_CTL_ADD, ending, &once) != 0
               ? errno
               : watch_threads(watch, process);
}

static void close_descriptors(ph_watch *watch)
{
    ph_ticker_close(&watch->ticker);
    for (size_t i = 0; i < watch->endings.count; i++)
        close(watch->endings.items[i]);
    free(watch->endings.items);
    close(watch->ticker.poll);
    setrlimit(RLIMIT_NOFILE, &watch->files);
}

void ph_watch_cancel(ph_watch *watch)
{
    if (watch->launch.process > 0)
        ph_launch_cancel(&watch->launch);
    close_descriptors(watch);
}

static void settle(const ph_watcher *watcher)
{
    if (watcher->settle)
        watcher->settle(watcher->closure);
}

/* A tracer that is stopped, as by Ctrl-Z, must not have a thread paused. */
static void stop_if_asked(const ph_watcher *watcher, const sigset_t *stops)
{
    sigset_t pending;
    sigpending(&pending);
    if (!sigismember(&pending, SIGTSTP) && !sigismember(&pending, SIGTTIN) &&
        !sigismember(&pending, SIGTTOU))
        return;
    settle(watcher);
    pthread_sigmask(SIG_UNBLOCK, stops, NULL);
    pthread_sigmask(SIG_BLOCK, stops, NULL);
}

static void drain_to_the_end(ph_watch *watch, const ph_watcher *watcher)
{
    enum { LOOK_UP_MS = 100, EVENTS = 16 };
    int64_t end =
        watch->targets.command ? INT64_MAX : ph_now_ms() + (int64_t)watch->targets.seconds * 1000;
    size_t running = watch->endings.count;
    sigset_t stops, former;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTSTP);
    sigaddset(&stops, SIGTTIN);
    sigaddset(&stops, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &stops, &former);
    while (running && is_watching && ph_now_ms() < end) {
        struct epoll_event events[EVENTS];
        for (int i = epoll_wait(watch->ticker.poll, events, EVENTS, LOOK_UP_MS); i-- > 0;)
            running -= events[i].data.fd < 0;
        watcher->drain(watcher->closure, &watch->ticker);
        stop_if_asked(watcher, &stops);
    }
    settle(watcher);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

int ph_watch_run(ph_watch *watch, const ph_watcher *watcher, int *status)
{
    pid_t command = watch->launch.process;
    *status = 0;
    is_watching = true;
    running_command = command;
    int error = command ? ph_launch_run(&watch->launch) : 0;
    if (!error)
        drain_to_the_end(watch, watcher);
    close_descriptors(watch);
    bool was_interrupted = !is_watching;
    is_watching = false;
    if (command && !error) {
        if (was_interrupted)
            ph_watch_terminate();
        ph_process_await(command, status);
    }
    running_command = 0;
    *status = was_interrupted ? 0 : *status;
    return error;
}

bool ph_watch_interrupt(void)
{
    bool was_watching = is_watching;
    is_watching = false;
    return was_watching;
}

void ph_watch_terminate(void)
{
    if (running_command)
        kill(running_command, SIGTERM);
}
