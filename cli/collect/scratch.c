#include "cli/collect/scratch.h"

#include "cli/memory.h"
#include "cli/output/message.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static char *directory;
static char *paths[PH_SCRATCH_FILES];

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
    return true;
}

const char *ph_scratch_path(ph_scratch_file file)
{
    return paths[file];
}

void ph_scratch_remove(bool keep_recording)
{
    for (int file = 0; file < PH_SCRATCH_FILES; file++) {
        if (file != PH_SCRATCH_RECORDING || !keep_recording)
            unlink(paths[file]);
    }
    rmdir(directory);
}

void ph_scratch_close(void)
{
    for (int file = 0; file < PH_SCRATCH_FILES; file++)
        free(paths[file]);
    free(directory);
}
