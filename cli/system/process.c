#include "cli/system/process.h"

#include "base/count.h"
#include "common/memory.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_STEP = 1 << 20 };

/* The functions that return an int return 0 or an errno. */

static int fill(int fd, const ph_buffer *bytes)
{
    for (size_t done = 0; done < bytes->size;) {
        ssize_t written = pwrite(fd, bytes->data + done, bytes->size - done, (off_t)done);
        if (written < 0)
            return errno;
        done += (size_t)written;
    }
    return 0;
}

static int drain(int fd, ph_buffer *bytes)
{
    for (off_t done = 0;;) {
        must(ph_buffer_reserve(bytes, READ_STEP));
        ssize_t got = pread(fd, bytes->data + bytes->size, READ_STEP, done);
        if (got <= 0)
            return got < 0 ? errno : 0;
        bytes->size += (size_t)got;
        done += got;
    }
}

static int open_streams(const ph_process *process, int fds[PH_STREAMS])
{
    const ph_buffer *buffers[PH_STREAMS] = {process->input, process->output, process->errors};
    for (int i = 0; i < PH_STREAMS; i++) {
        if (buffers[i] && (fds[i] = memfd_create("profhub", MFD_CLOEXEC)) < 0)
            return errno;
    }
    return process->input ? fill(fds[STDIN_FILENO], process->input) : 0;
}

int ph_process_start(const char *const *argv, const int fds[PH_STREAMS], pid_t *child)
{
    posix_spawn_file_actions_t actions;
    must(posix_spawn_file_actions_init(&actions) == 0);
    for (int i = 0; i < PH_STREAMS; i++)
        must(fds[i] < 0 || posix_spawn_file_actions_adddup2(&actions, fds[i], i) == 0);
    /* If our parent left it ignored, the child's exit status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    int error = posix_spawnp(child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

int ph_process_await(pid_t child, int *status)
{
    while (waitpid(child, status, 0) < 0) {
        if (errno != EINTR)
            return errno;
    }
    return 0;
}

char *ph_process_failure(const char *program, int error, int status)
{
    if (error == ENOENT)
        return ph_sprintf("%s is not installed", program);
    if (error)
        return ph_sprintf("cannot run %s: %s", program, strerror(error));
    if (WIFSIGNALED(status))
        return ph_sprintf("%s was ended by a signal: %s", program, strsignal(WTERMSIG(status)));
    return status ? ph_sprintf("%s failed with status %d", program, WEXITSTATUS(status)) : NULL;
}

static int finish(const ph_process *process, const int fds[PH_STREAMS], pid_t child, int *status)
{
    int error = ph_process_await(child, status);
    if (!error && process->output)
        error = drain(fds[STDOUT_FILENO], process->output);
    return !error && process->errors ? drain(fds[STDERR_FILENO], process->errors) : error;
}

ph_process_outcome ph_process_run(const ph_process *process, char **why)
{
    int fds[PH_STREAMS] = {-1, -1, -1};
    pid_t child = 0;
    int status = 0;
    int error = open_streams(process, fds);
    if (!error)
        error = ph_process_start(process->argv, fds, &child);
    bool missing = error == ENOENT;
    if (!error)
        error = finish(process, fds, child, &status);
    for (int i = 0; i < PH_STREAMS; i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }

    *why = ph_process_failure(process->argv[0], error, status);
    return missing ? PH_PROCESS_NOT_INSTALLED : *why ? PH_PROCESS_FAILED : PH_PROCESS_DONE;
}

/* Whether the file is NAME, which counts as version 0, or NAME-VERSION. */
static bool is_version_of(const char *file, const char *name, uint64_t *version)
{
    size_t length = strlen(name);
    *version = 0;
    if (strncmp(file, name, length) != 0)
        return false;
    file += length;
    return !*file || (*file == '-' && ph_count_parse(file + 1, strlen(file + 1), version));
}

static bool is_program(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

static char *newest_in(const char *directory, const char *name)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return NULL;
    char *best = NULL;
    uint64_t best_version = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        uint64_t version;
        if (!is_version_of(entry->d_name, name, &version) || (best && version <= best_version))
            continue;
        char *path = ph_sprintf("%s/%s", directory, entry->d_name);
        if (is_program(path)) {
            free(best);
            best = path;
            best_version = version;
        } else {
            free(path);
        }
    }
    closedir(listing);
    return best;
}

char *ph_find_llvm_tool(const char *name)
{
    const char *path = getenv("PATH");
    char *directories = must_have(strdup(path ? path : "/usr/bin:/bin"));
    char *found = NULL;
    for (char *rest = directories; rest && !found;)
        found = newest_in(strsep(&rest, ":"), name);
    free(directories);
    return found;
}
