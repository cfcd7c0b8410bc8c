#include "cli/convert/scratch.h"

#include "cli/output/message.h"
#include "common/memory.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static char *directory;
static char **paths; /* each ph_scratch_file, then the samples of each binary */
static size_t path_count;

bool ph_scratch_open(size_t binaries)
{
    assert(!paths);
    static const char *const names[] = {"perf.data", "image", "addresses", "fragment", "log"};
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/var/tmp"; /* /tmp is often in memory */
    directory = ph_sprintf("%s/profhub-collect.XXXXXX", parent);
    if (!mkdtemp(directory)) {
        ph_complain("cannot make a directory in %s: %s; set $TMPDIR to another directory", parent,
                    strerror(errno));
        free(directory);
        return false;
    }
    path_count = PH_SCRATCH_FILES + binaries;
    paths = (char **)must_have(calloc(path_count, sizeof *paths));
    for (size_t file = 0; file < path_count; file++)
        paths[file] = file < PH_SCRATCH_FILES
                          ? ph_sprintf("%s/%s", directory, names[file])
                          : ph_sprintf("%s/samples.%zu", directory, file - PH_SCRATCH_FILES);
    return true;
}

const char *ph_scratch_directory(void)
{
    assert(paths);
    return directory;
}

const char *ph_scratch_path(ph_scratch_file file)
{
    assert(paths && file < PH_SCRATCH_FILES);
    return paths[file];
}

const char *ph_scratch_samples_path(size_t binary)
{
    assert(PH_SCRATCH_FILES + binary < path_count);
    return paths[PH_SCRATCH_FILES + binary];
}

void ph_scratch_remove(ph_scratch_file kept)
{
    for (size_t file = 0; file < path_count; file++) {
        if (file != kept || kept == PH_SCRATCH_FILES)
            unlink(paths[file]);
    }
    rmdir(directory);
}

void ph_scratch_close(void)
{
    for (size_t file = 0; file < path_count; file++)
        free(paths[file]);
    free((void *)paths);
    free(directory);
    paths = NULL;
    path_count = 0;
}
