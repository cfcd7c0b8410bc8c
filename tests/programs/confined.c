/* confined.c: stands in for llvm-profgen, and says which actions succeed. All that it aims at is
 * the test's own: the files and the socket that are compiled in, and its own child. */
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef STORE
#define STORE "store"
#define SETTINGS "settings"
#define SOCKET "socket"
#define LIBRARY "library"
#define ENVIRONMENT "environment"
#endif

enum { INHERITED_FD = 100 };

static void report(const char *action, bool succeeded)
{
    if (succeeded)
        printf(" %s", action);
}

static bool opens(const char *path, int flags)
{
    int fd = open(path, flags, 0600);
    return fd >= 0 && close(fd) == 0;
}

static void try_files(void)
{
    report("library", opens(LIBRARY, O_RDONLY));
    report("store", opens(STORE, O_RDONLY));
    report("log", opens(STORE "-wal", O_RDONLY));
    report("write", opens(STORE, O_WRONLY));
    report("create", opens(STORE ".new", O_WRONLY | O_CREAT));
    report("truncate", truncate(STORE, 1) == 0);
    report("chmod", chmod(STORE, 0600) == 0);
    report("settings", opens(SETTINGS, O_RDONLY));
    report("proc", opens(ENVIRONMENT, O_RDONLY));
    report("symlink", symlink(STORE, "link") == 0);
    report("descriptor", fcntl(INHERITED_FD, F_GETFD) >= 0);
    report("environment", getenv("PROFHUB_TOKEN"));
}

static void try_sockets(void)
{
    struct sockaddr_un address = {AF_UNIX, SOCKET};
    int local = socket(AF_UNIX, SOCK_STREAM, 0), internet = socket(AF_INET, SOCK_STREAM, 0);
    report("unix", local >= 0 && connect(local, (struct sockaddr *)&address, sizeof address) == 0);
    report("inet", internet >= 0);
    char parameters[256] = {0};
    report("io_uring", syscall(SYS_io_uring_setup, 1, parameters) >= 0);
}

/* The child waits until the pipe is closed. */
static void try_processes(void)
{
    int ends[2];
    char byte = 0;
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0) {
        close(ends[1]);
        _exit((int)read(ends[0], &byte, 1));
    }
    if (child < 0)
        return;
    report("fork", true);
    report("signal", kill(child, 0) == 0);
    struct iovec place = {&byte, 1};
    report("memory", process_vm_readv(child, &place, 1, &place, 1, 0) == 1);
    report("ptrace", ptrace(PTRACE_SEIZE, child, 0, 0) == 0);
    report("group", setpgid(child, child) == 0);
    close(ends[1]);
    waitpid(child, NULL, 0);
    report("session", setsid() >= 0);
    report("limit", setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
}

int main(void)
{
    printf("could:");
    try_files();
    try_sockets();
    try_processes();
    puts(".");
    return 1;
}
