#include "cli/collect/program.h"

#include "cli/output/message.h"
#include "cli/system/process.h"
#include "cli/trace/code_map.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ADVICE "give --binary the program to profile"

/* Whoever does want to profile one of these names it with --binary. */
static bool is_wrapper(const char *path)
{
    static const char *const wrappers[] = {
        "bash",   "busybox", "chrt",  "dash",    "doas",    "env",     "ionice",  "ksh",    "make",
        "nice",   "ninja",   "nohup", "numactl", "runuser", "setarch", "setpriv", "setsid", "sh",
        "stdbuf", "su",      "sudo",  "taskset", "time",    "timeout", "unshare", "xargs",  "zsh"};
    for (size_t i = 0; i < PH_LENGTH(wrappers); i++) {
        if (strcmp(basename(path), wrappers[i]) == 0)
            return true;
    }
    return false;
}

static bool is_script(const char *path)
{
    char start[sizeof "#!"] = "";
    FILE *file = fopen(path, "re");
    bool found = file && fgets(start, sizeof start, file) && strcmp(start, "#!") == 0;
    if (file)
        fclose(file);
    return found;
}

/* As execvp() does it. Returns a path to free(), or NULL. */
static char *look_up(const char *command)
{
    if (strchr(command, '/'))
        return must_have(strdup(command));
    const char *given = getenv("PATH");
    char *directories = must_have(strdup(given ? given : "/bin:/usr/bin"));
    char *found = NULL;
    for (char *rest = directories; rest && !found;) {
        const char *directory = strsep(&rest, ":");
        found = ph_sprintf("%s/%s", *directory ? directory : ".", command);
        struct stat info;
        if (stat(found, &info) != 0 || !S_ISREG(info.st_mode) || access(found, X_OK) != 0) {
            free(found);
            found = NULL;
        }
    }
    free(directories);
    return found;
}

static bool find_of_command(ph_program *program, const char *command)
{
    program->name = look_up(command);
    if (!program->name) {
        char *why = ph_process_failure(command, ENOENT, 0);
        ph_complain("%s", why);
        free(why);
        return false;
    }
    bool is_a_script = is_script(program->name);
    if (is_a_script)
        ph_complain("%s is a script; " ADVICE, program->name);
    return !is_a_script;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* A process that has ended, or is the kernel's, has no program and is passed over. */
static bool add_process(ph_program *program, pid_t process)
{
    char link[64];
    snprintf(link, sizeof link, "/proc/%d/exe", process);
    int fd = open(link, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        bool has_none = errno == ENOENT || errno == ESRCH;
        if (!has_none)
            ph_complain("cannot read the program of process %d: %s; run as its user, or " ADVICE,
                        process, strerror(errno));
        return has_none;
    }
    char *path = ph_sprintf("/proc/%d/fd/%d", getpid(), fd);
    char *name = ph_link_target(path);
    if (!program->name) {
        *program = (ph_program){name, path, fd};
        return true;
    }
    bool is_same = is_same_file(program->path, path);
    if (!is_same)
        ph_complain("the processes run different files, such as %s and %s; " ADVICE, program->name,
                    name);
    free(name);
    free(path);
    close(fd);
    return is_same;
}

static bool find_of_processes(ph_program *program, const char *pids)
{
    for (char *at = (char *)pids; *at; at += *at == ',') {
        if (!add_process(program, (pid_t)strtol(at, &at, 10)))
            return false;
    }
    if (!program->name) {
        ph_complain("--pid %s: no such process runs a program", pids);
        return false;
    }
    if (is_same_file(program->name, program->path)) {
        free(program->path);
        program->path = NULL;
    }
    return true;
}

bool ph_program_find(ph_program *program, const ph_targets *targets)
{
    *program = (ph_program){0};
    if (targets->command ? !find_of_command(program, targets->command[0])
                         : !find_of_processes(program, targets->pids))
        return false;
    if (!is_wrapper(program->name))
        return true;
    ph_complain("%s starts other programs; " ADVICE, program->name);
    return false;
}

void ph_program_clear(ph_program *program)
{
    if (program->fd > 0)
        close(program->fd);
    free(program->name);
    free(program->path);
}
