#include "cli/output/file.h"

#include "base/array.h"
#include "cli/output/message.h"
#include "common/memory.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXFSZ};

static char temporary[PATH_MAX];
static volatile sig_atomic_t temporary_exists;

static void remove_temporary(void)
{
    if (temporary_exists)
        unlink(temporary);
    temporary_exists = false;
}

static void die_without_temporary(int number)
{
    remove_temporary();
    signal(number, SIG_DFL);
    raise(number);
}

static void arrange_removal(void)
{
    for (size_t i = 0; i < PH_LENGTH(fatal_signals); i++) {
        /* Under nohup, a hang-up must stay harmless. */
        if (signal(fatal_signals[i], die_without_temporary) == SIG_IGN)
            signal(fatal_signals[i], SIG_IGN);
    }
    atexit(remove_temporary);
    at_quick_exit(remove_temporary);
}

static bool fail(const ph_file *file)
{
    const char *name = file->is_stdout ? "standard output" : file->name;
    ph_complain("cannot write to %s: %s", name, strerror(errno));
    return false;
}

/* The path of `name` in the directory of `path`, to free(). */
static char *beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return ph_sprintf("%.*s%s", slash && *name != '/' ? (int)(slash + 1 - path) : 0, path, name);
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. */
static char *follow_links(const char *name)
{
    char *path = must_have(strdup(name));
    char link[PATH_MAX];
    for (int links = 0; links < MAX_LINKS; links++) {
        ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0)
            break;
        link[length] = '\0';
        char *next = beside(path, link);
        free(path);
        path = next;
    }
    return path;
}

static int create_temporary(const char *target)
{
    char *pattern = beside(target, ".profhub-XXXXXX");
    snprintf(temporary, sizeof temporary, "%s", pattern);
    free(pattern);

    /* No signal may come between making the file and noting that it is there. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    arrange_removal();
    int fd = mkostemp(temporary, O_CLOEXEC);
    temporary_exists = fd >= 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fd;
}

/* As far as we may: only root gives a file away, and some file systems have no modes. */
static void set_permissions(int fd, const struct stat *old)
{
    mode_t mask = umask(0);
    umask(mask);
    if (old && fchown(fd, old->st_uid, old->st_gid) != 0)
        (void)!fchown(fd, (uid_t)-1, old->st_gid);
    fchmod(fd, old ? old->st_mode & ACCESSPERMS : DEFFILEMODE & ~mask);
}

/* As /dev/stdout does. Replacing that file would cut it off from whoever opened it for us. */
static bool leads_to_stdout(const char *name, const struct stat *info)
{
    struct stat out;
    struct stat link;
    return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == info->st_dev &&
           out.st_ino == info->st_ino && lstat(name, &link) == 0 && S_ISLNK(link.st_mode);
}

bool ph_file_open(ph_file *file, const char *name)
{
    assert(!temporary_exists);
    *file = (ph_file){.name = name, .fd = -1, .is_stdout = strcmp(name, "-") == 0};
    struct stat old;
    bool exists = !file->is_stdout && stat(name, &old) == 0;
    if (!file->is_stdout && !exists && errno != ENOENT)
        return fail(file);

    if (file->is_stdout || (exists && leads_to_stdout(name, &old))) {
        file->is_stdout = true;
        file->fd = STDOUT_FILENO;
    } else if (exists && !S_ISREG(old.st_mode)) {
        file->fd = open(name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    } else {
        file->target = follow_links(name);
        file->fd = create_temporary(file->target);
        if (file->fd >= 0)
            set_permissions(file->fd, exists ? &old : NULL);
    }
    return file->fd >= 0 || fail(file);
}

bool ph_file_write(ph_file *file, const void *data, size_t size)
{
    assert(file->fd >= 0);
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file->fd, (const char *)data + done, size - done);
        if (written < 0)
            return fail(file);
        done += (size_t)written;
    }
    file->size += size;
    return true;
}

/* Best effort: without it a power cut may bring back the old file, but never half of the new. */
static void sync_directory_of(const char *path)
{
    char *directory = beside(path, ".");
    int fd = open(directory, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    free(directory);
}

bool ph_file_commit(ph_file *file)
{
    if (!file->target)
        return true;
    assert(temporary_exists);
    if (fsync(file->fd) != 0 || rename(temporary, file->target) != 0)
        return fail(file);
    temporary_exists = false;
    sync_directory_of(file->target);
    return true;
}

void ph_file_close(ph_file *file)
{
    if (file->fd >= 0 && !file->is_stdout)
        close(file->fd);
    remove_temporary();
    free(file->target);
    *file = (ph_file){.fd = -1};
}
