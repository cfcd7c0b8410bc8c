#include "cli/trace/launch.h"

#include "cli/system/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* As exec would, so that no signal runs our handlers in the child meanwhile. */
static void forget_handlers(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            signal(number, SIG_DFL);
    }
}

static _Noreturn void await_word(int channel, const char *const *argv)
{
    char word;
    forget_handlers();
    if (read(channel, &word, 1) == 1) {
        execvp(argv[0], (char *const *)argv);
        int error = errno;
        send(channel, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(1);
}

int ph_launch_prepare(ph_launch *launch, const char *const *argv)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    /* If our parent left it ignored, the exit status would be thrown away. */
    sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    *launch = (ph_launch){fork(), ends[0]};
    int error = launch->process < 0 ? errno : 0;
    if (launch->process <= 0)
        close(ends[0]);
    if (launch->process == 0) {
        signal(SIGCHLD, inherited);
        await_word(ends[1], argv);
    }
    close(ends[1]);
    return error;
}

int ph_launch_run(ph_launch *launch)
{
    int error = 0;
    send(launch->channel, "!", 1, MSG_NOSIGNAL);
    while (read(launch->channel, &error, sizeof error) < 0 && errno == EINTR)
        continue;
    if (error)
        ph_launch_cancel(launch);
    else
        close(launch->channel);
    return error;
}

void ph_launch_cancel(ph_launch *launch)
{
    close(launch->channel);
    ph_process_await(launch->process, &(int){0});
}
