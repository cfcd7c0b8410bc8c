#include "cli/collect/scratch.h"

#include "cli/input.h"
#include "cli/memory.h"
#include "cli/output/message.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
enum { ENDINGS = sizeof endings / sizeof *endings };

/* Shared with the signal handler. */
static char *directory;
static char *paths[PH_SCRATCH_FILES];
static volatile sig_atomic_t running_tool;
static volatile sig_atomic_t passes_interrupt;

static void remove_files(bool keep_recording)
{
    for (int file = 0; file < PH_SCRATCH_FILES; file++) {
        if (file != PH_SCRATCH_RECORDING || !keep_recording)
            unlink(paths[file]);
    }
    rmdir(directory);
}

static void on_signal(int number)
{
    if (number == SIGINT && passes_interrupt && running_tool) {
        int saved = errno;
        passes_interrupt = false;
        kill(running_tool, SIGINT);
        errno = saved;
        return;
    }
    if (running_tool)
        kill(running_tool, SIGTERM);
    remove_files(false);
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that is ignored, as under nohup, stays so. */
static void handle_endings(void (*handler)(int))
{
    for (size_t i = 0; i < ENDINGS; i++) {
        struct sigaction old;
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            signal(endings[i], handler);
    }
}

bool ph_scratch_open(void)
{
    static const char *const names[] = {"perf.data", "samples", "fragment", "log"};
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/var/tmp"; /* /tmp is often in memory */
    directory = ph_sprintf("%s/profhub-collect.XXXXXX", parent);
    if (!mkdtemp(directory)) {
        ph_complain("cannot make a directory in %s: %s; name another place with $TMPDIR", parent,
                    strerror(errno));
        free(directory);
        return false;
    }
    for (int file = 0; file < PH_SCRATCH_FILES; file++)
        paths[file] = ph_sprintf("%s/%s", directory, names[file]);
    handle_endings(on_signal);
    /* If our parent left it ignored, exit statuses would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    return true;
}

const char *ph_scratch_path(ph_scratch_file file)
{
    return paths[file];
}

void ph_scratch_close(bool keep_recording)
{
    remove_files(keep_recording);
    handle_endings(SIG_DFL);
    for (int file = 0; file < PH_SCRATCH_FILES; file++)
        free(paths[file]);
    free(directory);
}

static bool start(const char *const *argv, const posix_spawn_file_actions_t *actions)
{
    pid_t child;
    int error = posix_spawnp(&child, argv[0], actions, NULL, (char *const *)argv, environ);
    if (error)
        ph_complain("cannot run %s: %s", argv[0], strerror(error));
    else
        running_tool = child;
    return !error;
}

static bool start_logged(const char *const *argv, int output)
{
    posix_spawn_file_actions_t actions;
    ph_need(!posix_spawn_file_actions_init(&actions) &&
            !posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
            !posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, paths[PH_SCRATCH_LOG],
                                              O_WRONLY | O_CREAT | O_TRUNC, 0600) &&
            !posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO));
    bool started = start(argv, &actions);
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

static int await_tool(void)
{
    int status = -1;
    while (waitpid(running_tool, &status, 0) < 0 && errno == EINTR)
        continue;
    running_tool = 0;
    return status;
}

bool ph_tool_run(const char *const *argv)
{
    return start_logged(argv, STDERR_FILENO) && await_tool() == 0;
}

bool ph_tool_read(const char *const *argv, bool (*read)(void *closure, FILE *output), void *closure)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        ph_complain("cannot run %s: %s", argv[0], strerror(errno));
        return false;
    }
    FILE *output = ph_must(fdopen(ends[0], "r"));
    bool started = start_logged(argv, ends[1]);
    close(ends[1]);
    bool was_read = started && read(closure, output);
    fclose(output);
    bool succeeded = started && await_tool() == 0;
    if (was_read && !succeeded) {
        ph_tool_show_log(argv[0]);
        ph_complain("%s %s failed", argv[0], argv[1]);
    }
    return was_read && succeeded;
}

int ph_tool_run_in_foreground(const char *const *argv)
{
    passes_interrupt = true;
    int status = start(argv, NULL) ? await_tool() : -1;
    bool was_interrupted = !passes_interrupt;
    passes_interrupt = false;
    return was_interrupted ? 0 : status;
}

static char *read_log(void)
{
    ph_buffer log = {0};
    ph_input_read(paths[PH_SCRATCH_LOG], &log);
    return ph_must(ph_buffer_take_string(&log));
}

bool ph_tool_said(const char *part)
{
    char *log = read_log();
    bool found = strstr(log, part);
    free(log);
    return found;
}

void ph_tool_show_log(const char *tool)
{
    char *log = read_log();
    for (char *rest = log; rest;) {
        const char *line = strsep(&rest, "\n");
        if (*line)
            ph_complain("%s: %s", tool, line);
    }
    free(log);
}
