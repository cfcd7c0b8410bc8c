/* faulty_disk.c: a library to preload, which puts the store $FAULTY_STORE on a disk that fails.
 *
 * Each of the store's files gets a twin, FILE.synced, with what a power cut could not take away.
 * The link STORE.fault names the fault in force, if any; tests/support/disk.h lists them. As on
 * Linux, a failed sync forgets the writes that it was to save. Removing a file takes effect at
 * once.
 *
 * It makes its own system calls, so that it needs nothing from a sanitizer's interceptors. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BLOCK = 4096, MOST_BLOCKS = 1 << 18 };

static const char *const suffixes[] = {"", "-wal", "-journal"};
enum { DATABASE, TRACKED = sizeof suffixes / sizeof *suffixes };

/* All false at first, as an earlier process may have left any block unsynced. */
static bool settled[TRACKED][MOST_BLOCKS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static const char *store(void)
{
    const char *path = getenv("FAULTY_STORE");
    if (!path)
        abort();
    return path;
}

static bool fault_is(const char *name)
{
    char path[PATH_MAX];
    char fault[32] = "";
    int before = errno;
    snprintf(path, sizeof path, "%s.fault", store());
    syscall(SYS_readlinkat, AT_FDCWD, path, fault, sizeof fault - 1);
    errno = before;
    return strcmp(fault, name) == 0;
}

enum { UNTRACKED = -1, ELSEWHERE = -2 };

static int file_at(const char *path)
{
    size_t length = strlen(store());
    if (strncmp(path, store(), length) != 0)
        return ELSEWHERE;
    for (int file = 0; file < TRACKED; file++) {
        if (strcmp(path + length, suffixes[file]) == 0)
            return file;
    }
    return UNTRACKED;
}

static int file_of(int fd)
{
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    syscall(SYS_readlinkat, AT_FDCWD, link, path, sizeof path - 1);
    return file_at(path);
}

static off_t size_of(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || status.st_size / BLOCK >= MOST_BLOCKS)
        abort();
    return status.st_size;
}

static void unsettle(int file, off_t from, off_t to)
{
    pthread_mutex_lock(&lock);
    for (off_t block = from / BLOCK; file >= 0 && block * BLOCK < to; block++)
        settled[file][block] = false;
    pthread_mutex_unlock(&lock);
}

static int failure(int code)
{
    errno = code;
    return -1;
}

static bool is_time_to_die(void)
{
    static _Atomic unsigned writes;
    char fault[32];
    snprintf(fault, sizeof fault, "killed-at-write-%u", ++writes);
    return fault_is(fault);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    int file = file_of(fd);
    off_t end = offset + (off_t)n;
    if (file >= 0 && is_time_to_die())
        syscall(SYS_kill, getpid(), SIGKILL);
    if (file != ELSEWHERE && fault_is("failing-writes"))
        return failure(EIO);
    if (file != ELSEWHERE && fault_is("full") && end > size_of(fd))
        return failure(ENOSPC);
    ssize_t written = syscall(SYS_pwrite64, fd, buf, n, offset);
    if (written > 0)
        unsettle(file, offset, end);
    return written;
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    return pwrite64(fd, buf, n, offset);
}

static void twin_path(int file, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s%s.synced", store(), suffixes[file]);
}

static void settle(int file, int fd, bool saved)
{
    char path[PATH_MAX];
    twin_path(file, path);
    int twin = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    off_t size = size_of(fd);
    pthread_mutex_lock(&lock);
    for (off_t block = 0; block * BLOCK < size; block++) {
        char bytes[BLOCK];
        if (saved && !settled[file][block]) {
            long length = syscall(SYS_pread64, fd, bytes, sizeof bytes, block * BLOCK);
            if (length < 0 || syscall(SYS_pwrite64, twin, bytes, length, block * BLOCK) != length)
                abort();
        }
        settled[file][block] = true;
    }
    pthread_mutex_unlock(&lock);
    if (saved && ftruncate(twin, size) != 0)
        abort();
    close(twin);
}

int fdatasync(int fildes)
{
    int file = file_of(fildes);
    if (file < 0 || fault_is("ignored-syncs"))
        return 0;
    while (fault_is("stalled-syncs"))
        usleep(10000);
    int error = fault_is("full-at-sync") ? ENOSPC : 0;
    if (fault_is("failing-syncs") || (file == DATABASE && fault_is("failing-checkpoints")))
        error = EIO;
    settle(file, fildes, !error);
    return error ? failure(error) : 0;
}

int fsync(int fd)
{
    return fdatasync(fd);
}

int statvfs(const char *file, struct statvfs *buf)
{
    (void)file;
    enum { MIB = 1 << 20 };
    *buf = (struct statvfs){.f_frsize = MIB, .f_blocks = 4096, .f_bavail = 2048};
    if (fault_is("nearly-full"))
        buf->f_bavail = 16;
    return 0;
}

int unlink(const char *name)
{
    int file = file_at(name);
    if (file >= 0) {
        char twin[PATH_MAX];
        twin_path(file, twin);
        unlinkat(AT_FDCWD, twin, 0);
    }
    return unlinkat(AT_FDCWD, name, 0);
}
