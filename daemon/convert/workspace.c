#include "daemon/convert/workspace.h"

#include "base/error.h"
#include "common/memory.h"
#include "daemon/runtime/log.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static char *parent_of_all(const config *settings)
{
    return ph_sprintf("%s-workspaces", settings->database);
}

bool workspace_open(workspace *self, const config *settings, const char *profile, failure *why)
{
    char *parent = parent_of_all(settings);
    *self = (workspace){ph_sprintf("%s/XXXXXX", parent), must_have(strdup(profile))};
    bool made = (mkdir(parent, 0700) == 0 || errno == EEXIST) && mkdtemp(self->directory);
    if (!made) {
        int error = errno;
        fail(why, error == ENOSPC || error == EDQUOT ? FAIL_DISK_FULL : FAIL_INTERNAL,
             "cannot make a directory in %s: %s", parent, strerror(error));
        free(self->directory);
        self->directory = NULL;
    }
    free(parent);
    return made;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    if (remove(path) != 0)
        log_at(LEVEL_WARNING, "cannot remove %s: %s", PH_SHOW(path), strerror(errno));
    return 0;
}

static void remove_tree(const char *path)
{
    enum { OPEN_DIRECTORIES = 4 };
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

void workspace_close(workspace *self)
{
    if (self->directory)
        remove_tree(self->directory);
    free(self->directory);
    free(self->profile);
    *self = (workspace){0};
}

void workspace_remove_all(const config *settings)
{
    char *parent = parent_of_all(settings);
    remove_tree(parent);
    free(parent);
}
