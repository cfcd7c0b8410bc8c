#include "daemon/runtime/file_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A failure here shows when the file is opened. */
static void make_folders_above(const char *path)
{
    char *folder = must_have(strdup(path));
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder, S_IRWXU);
        *slash = '/';
    }
    free(folder);
}

int file_lock_take(const char *file, const char *what, const char *shown, failure *why)
{
    make_folders_above(file);
    int lock = open(file, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    if (errno == EWOULDBLOCK)
        fail(why, FAIL_BUSY, "another profhubd is already using the %s %s", what, shown);
    else
        fail(why, FAIL_INTERNAL, "cannot open the %s %s: %s", what, shown, strerror(errno));
    if (lock >= 0)
        close(lock);
    return -1;
}
