#include "cli/convert/tool.h"

#include "cli/convert/scratch.h"
#include "cli/output/message.h"
#include "cli/system/input.h"
#include "cli/system/process.h"
#include "common/memory.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { TO_LOG = -1 };

static volatile sig_atomic_t running_tool;
static volatile sig_atomic_t takes_interrupt;
static int last_status;

static bool cannot_start(const char *tool, int error)
{
    ph_complain("cannot run %s: %s", tool, strerror(error));
    last_status = -1;
    return false;
}

static bool start(const char *const *argv, const int fds[PH_STREAMS])
{
    assert(!running_tool);
    pid_t child;
    int error = ph_process_start(argv, fds, &child);
    if (error)
        return cannot_start(argv[0], error);
    running_tool = child;
    return true;
}

static bool start_logged(const char *const *argv, int output)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing < 0)
        return cannot_start(argv[0], errno);
    int log = open(ph_scratch_path(PH_SCRATCH_LOG), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool started = log < 0 ? cannot_start(argv[0], errno)
                           : start(argv, (int[]){nothing, output == TO_LOG ? log : output, log});
    if (log >= 0)
        close(log);
    close(nothing);
    return started;
}

static int await_tool(void)
{
    int status;
    int error = ph_process_await(running_tool, &status);
    running_tool = 0;
    last_status = error ? -1 : status;
    return last_status;
}

int ph_tool_last_status(void)
{
    return last_status;
}

bool ph_tool_run(const char *const *argv)
{
    return start_logged(argv, TO_LOG) && await_tool() == 0;
}

bool ph_tool_read(const char *const *argv, bool (*read)(void *closure, FILE *output), void *closure)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_start(argv[0], errno);
    FILE *output = must_have(fdopen(ends[0], "r"));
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
    takes_interrupt = true;
    int status = start(argv, (int[]){-1, -1, -1}) ? await_tool() : -1;
    bool was_interrupted = !takes_interrupt;
    takes_interrupt = false;
    return was_interrupted ? 0 : status;
}

static char *read_log(void)
{
    ph_buffer log = {0};
    ph_input_read(ph_scratch_path(PH_SCRATCH_LOG), &log);
    return must_have(ph_buffer_take_string(&log));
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

bool ph_tool_interrupt(void)
{
    if (!takes_interrupt || !running_tool)
        return false;
    int saved = errno;
    takes_interrupt = false;
    kill(running_tool, SIGINT);
    errno = saved;
    return true;
}

void ph_tool_terminate(void)
{
    if (running_tool)
        kill(running_tool, SIGTERM);
}
