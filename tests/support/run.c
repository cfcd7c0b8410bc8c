#include "support/run.h"

#include "support/files.h"
#include "support/openapi.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STREAM_COUNT = 3, POLL_MS = 2 };

struct process {
    const char *name;
    const char **argv;
    pid_t pid; /* 0 once reaped */
    int status;
    int streams[STREAM_COUNT]; /* files in memory, which unlike pipes never fill */
};

static size_t args_count(const char *const *args)
{
    size_t count = 0;
    while (args && args[count])
        count++;
    return count;
}

const char *const *args_join(const char *const *first, const char *const *second)
{
    size_t head = args_count(first), total = head + args_count(second);
    const char **joined = keep_new((total + 1) * sizeof *joined);
    for (size_t i = 0; i < total; i++)
        joined[i] = i < head ? first[i] : second[i - head];
    return joined;
}

void sleep_ms(unsigned milliseconds)
{
    struct timespec left = {milliseconds / 1000, (long)(milliseconds % 1000) * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

void wait_a_little(unsigned *tries, const char *awaited)
{
    if (++*tries > PATIENCE_SECONDS * 1000 / POLL_MS)
        fail_test("gave up waiting for %s", awaited);
    sleep_ms(POLL_MS);
}

static _Noreturn void become(const char *const *argv, const int *streams, pid_t parent)
{
    /* This holds even if the test crashes or is killed. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(127);
    for (int i = 0; i < STREAM_COUNT; i++)
        dup2(streams[i], i);
    closefrom(STREAM_COUNT);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGPIPE, SIG_DFL);
    execvp(argv[0], (char *const *)argv);
    perror(argv[0]);
    _exit(127);
}

static void kill_and_reap(void *closure)
{
    process *child = closure;
    if (child->pid && kill(child->pid, SIGKILL) == 0)
        waitpid(child->pid, NULL, 0);
}

process *process_start(const char *const *argv, blob input)
{
    temp_dir(); /* for the environment that it sets */
    process *child = keep_with(keep_new(sizeof *child), kill_and_reap);
    child->name = format("%s", argv[0]);
    child->argv = keep_new((args_count(argv) + 1) * sizeof *argv);
    for (size_t i = 0; argv[i]; i++)
        child->argv[i] = format("%s", argv[i]);
    for (int i = 0; i < STREAM_COUNT; i++) {
        child->streams[i] = memfd_create("stream", MFD_CLOEXEC);
        if (child->streams[i] < 0)
            fail_test("memfd_create: %s", strerror(errno));
    }
    if (input.size &&
        pwrite(child->streams[STDIN_FILENO], input.data, input.size, 0) != (ssize_t)input.size)
        fail_test("cannot write the input of %s", child->name);

    pid_t parent = getpid(), pid = fork();
    if (pid < 0)
        fail_test("fork: %s", strerror(errno));
    if (pid == 0)
        become(argv, child->streams, parent);
    child->pid = pid;
    return child;
}

pid_t process_id(const process *child)
{
    return child->pid;
}

bool process_is_running(process *child)
{
    int status;
    if (child->pid && waitpid(child->pid, &status, WNOHANG) == child->pid) {
        child->pid = 0;
        child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return child->pid != 0;
}

void process_signal(process *child, int signal_number)
{
    if (process_is_running(child))
        kill(child->pid, signal_number);
}

static blob stream_contents(int stream)
{
    struct stat status;
    if (fstat(stream, &status) != 0)
        fail_test("fstat: %s", strerror(errno));
    size_t size = (size_t)status.st_size;
    char *data = keep_new(size + 1);
    if (pread(stream, data, size, 0) != status.st_size)
        fail_test("cannot read a program's output");
    return (blob){data, size};
}

blob process_out(const process *child)
{
    return stream_contents(child->streams[STDOUT_FILENO]);
}

blob process_err(const process *child)
{
    return stream_contents(child->streams[STDERR_FILENO]);
}

run_result process_wait(process *child)
{
    for (unsigned tries = 0; process_is_running(child);)
        wait_a_little(&tries, child->name);
    blob out = process_out(child), err = process_err(child);
    for (int i = 0; i < STREAM_COUNT; i++) {
        close(child->streams[i]);
        child->streams[i] = -1;
    }
    /* A sanitizer exits with 1, which a test of a refusal would take for the right answer. */
    if (strstr(err.data, "Sanitizer:") || strstr(err.data, ": runtime error: "))
        fail_test("%s:\n%s", child->name, err.data);
    openapi_expect_none("the client's output", openapi_faults_of_output(child->argv, out.data));
    return (run_result){child->status, out.data, out.size, err.data};
}

run_result run_with_input(const char *const *argv, blob input)
{
    return process_wait(process_start(argv, input));
}

run_result run(const char *const *argv)
{
    return run_with_input(argv, (blob){0});
}

run_result run_ok(const char *const *argv)
{
    run_result result = run(argv);
    if (result.status != 0) {
        const char *command = argv[0];
        for (size_t i = 1; argv[i]; i++)
            command = format("%s %s", command, argv[i]);
        fail_test("status %d from %s\n%s", result.status, command, result.err);
    }
    return result;
}
