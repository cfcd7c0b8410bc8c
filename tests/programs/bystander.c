/* A program that notices if a tracer changes anything: it then says what, and exits with 1.
 *
 *     bystander ROUNDS PART...
 *
 * Each round computes a known sum and does each PART: epoll, signals, fork or dlopen. With
 * "threads", one more thread sleeps in epoll_wait() and another computes; with "deaf", it blocks
 * all signals. It prints a dot a round. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

static void check(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, strerror(errno));
    _exit(1);
}

__attribute__((noinline)) static void compute(void)
{
    enum { TERMS = 100000 };
    volatile uint64_t sum = 0;
    volatile double halves = 0;
    for (uint64_t i = 0; i < TERMS; i++) {
        sum += i;
        halves += 0.5;
    }
    check(sum == (uint64_t)TERMS * (TERMS - 1) / 2 && 2 * halves == (double)TERMS, "a wrong sum");
}

static void sleep_in_epoll(int milliseconds)
{
    int poll = epoll_create1(EPOLL_CLOEXEC);
    check(epoll_wait(poll, &(struct epoll_event){0}, 1, milliseconds) == 0, "epoll_wait");
    close(poll);
}

static volatile sig_atomic_t received;

static void count_signal(int number)
{
    (void)number;
    received++;
}

/* Two of the signals that a tracer might use. Each must come exactly once. */
static void signal_itself(void)
{
    static sig_atomic_t sent;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count_signal}, NULL);
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = count_signal}, NULL);
    for (int i = 0; i < 20; i++) {
        raise(i % 2 ? SIGURG : SIGWINCH);
        check(received == ++sent, "a signal lost or added");
    }
}

/* The child ends while the parent computes or sleeps, and its SIGCHLD is ignored. */
static void fork_and_exec(const char *self)
{
    pid_t child = fork();
    if (!child) {
        for (int i = getpid() % 16; i >= 0; i--)
            compute();
        execl(self, self, "0", NULL);
        _exit(2);
    }
    compute();
    sleep_in_epoll(2);
    int status;
    check(waitpid(child, &status, 0) == child && status == 0, "the child");
}

static void load_library(void)
{
    void *library = dlopen("libm.so.6", RTLD_NOW);
    check(library, "dlopen");
    double (*root)(double);
    *(void **)&root = dlsym(library, "cbrt");
    for (int i = 0; i < 40000; i++)
        check(root(8) == 2, "cbrt");
    dlclose(library);
}

static void *sleep_for_ever(void *unused)
{
    sleep_in_epoll(-1);
    return unused;
}

static void *compute_for_ever(void *unused)
{
    for (;;) {
        compute();
        sleep_in_epoll(1);
    }
    return unused;
}

static bool has(char **parts, const char *part)
{
    while (*parts && strcmp(*parts, part) != 0)
        parts++;
    return *parts;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (has(argv, "threads")) {
        pthread_create(&thread, NULL, sleep_for_ever, NULL);
        pthread_create(&thread, NULL, compute_for_ever, NULL);
    }
    if (has(argv, "deaf")) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
    }
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0; rounds > 0; rounds--) {
        compute();
        if (has(argv, "epoll"))
            sleep_in_epoll(1);
        if (has(argv, "signals"))
            signal_itself();
        if (has(argv, "fork"))
            fork_and_exec(argv[0]);
        if (has(argv, "dlopen"))
            load_library();
        check(write(STDOUT_FILENO, ".", 1) == 1, "write");
    }
    return 0;
}
