/* What is not listed fails with ENOSYS. Among that are sockets, io_uring, ptrace, process_vm_readv,
 * every way to send a signal or to leave the process group, and the changes to a file that Landlock
 * does not control, such as chmod and truncate. */
#include "cli/converter/confine.h"

#include "cli/output/message.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <stdlib.h>

static const char allowed_names[] =
    "read readv pread64 write writev pwrite64 lseek _llseek close close_range dup dup2 dup3 pipe "
    "pipe2 "
    "ftruncate ftruncate64 fadvise64 poll ppoll select pselect6 "
    "stat lstat fstat newfstatat stat64 lstat64 fstat64 fstatat64 statx statfs fstatfs "
    "access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir umask unlink unlinkat "
    "brk mmap mmap2 munmap mremap mprotect madvise "
    "execve fork vfork wait4 waitid exit exit_group "
    "arch_prctl set_thread_area set_tls set_tid_address set_robust_list rseq futex futex_time64 "
    "sched_yield sched_getaffinity "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigreturn rt_sigsuspend sigaltstack restart_syscall "
    "pause "
    "clock_gettime clock_gettime64 clock_getres gettimeofday time nanosleep clock_nanosleep "
    "getpid getppid gettid getpgrp getuid geteuid getgid getegid getrlimit ugetrlimit getrusage "
    "getrandom sysinfo uname";

static int allow_names(scmp_filter_ctx filter)
{
    char *names = must_have(strdup(allowed_names));
    int error = 0;
    for (char *rest = names; rest && !error;) {
        int call = seccomp_syscall_resolve_name(strsep(&rest, " "));
        if (call >= 0) /* else this architecture lacks it */
            error = seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);
    }
    free(names);
    return error;
}

static int allow_some_uses(scmp_filter_ctx filter)
{
    enum {
        NAMESPACES = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER |
                     CLONE_NEWPID | CLONE_NEWNET
    };
    /* Each allows a call if one argument, under a mask, has a value. */
    static const struct {
        int call;
        unsigned argument;
        scmp_datum_t mask, value;
    } uses[] = {
        {SCMP_SYS(clone), 0, NAMESPACES | CLONE_PARENT, 0},
        /* To read limits, and not to set them. */
        {SCMP_SYS(prlimit64), 2, UINT64_MAX, 0},
        /* From F_DUPFD to F_GETFL, and two more. F_SETOWN would send signals. */
        {SCMP_SYS(fcntl), 1, UINT32_MAX & ~3U, 0},
        {SCMP_SYS(fcntl), 1, UINT32_MAX, F_SETFL},
        {SCMP_SYS(fcntl), 1, UINT32_MAX, F_DUPFD_CLOEXEC},
        /* O_TRUNC only where Landlock asks for the right to write. */
        {SCMP_SYS(open), 1, O_TRUNC, 0},
        {SCMP_SYS(open), 1, O_ACCMODE, O_WRONLY},
        {SCMP_SYS(open), 1, O_ACCMODE, O_RDWR},
        {SCMP_SYS(openat), 2, O_TRUNC, 0},
        {SCMP_SYS(openat), 2, O_ACCMODE, O_WRONLY},
        {SCMP_SYS(openat), 2, O_ACCMODE, O_RDWR},
    };
    int error = 0;
    for (size_t i = 0; i < PH_LENGTH(uses) && !error; i++)
        error = seccomp_rule_add(
            filter, SCMP_ACT_ALLOW, uses[i].call, 1,
            SCMP_CMP(uses[i].argument, SCMP_CMP_MASKED_EQ, uses[i].mask, uses[i].value));
    return error;
}

bool ph_confine_system_calls(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int error = filter ? allow_names(filter) : -ENOSYS;
    if (!error)
        error = allow_some_uses(filter);
    /* Programs ask whether a stream is a terminal, and expect this answer. */
    if (!error)
        error = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOTTY), SCMP_SYS(ioctl), 0);
    if (!error)
        error = seccomp_load(filter);
    seccomp_release(filter);
    if (error)
        ph_complain(
            "cannot confine the converter with seccomp: %s; allow the daemon to call seccomp",
            strerror(-error));
    return !error;
}
