#include "cli/files/source_tree.h"

#include "cli/output/message.h"
#include "cli/system/input.h"
#include "common/memory.h"
#include "source/map.h"

#include <assert.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool ph_source_tree_open(ph_source_tree *tree, const char *directory)
{
    *tree = (ph_source_tree){directory, realpath(directory, NULL)};
    struct stat status;
    if (!tree->root || stat(tree->root, &status) != 0) {
        ph_complain("cannot read the source directory %s: %s", directory, strerror(errno));
        return false;
    }
    if (!S_ISDIR(status.st_mode))
        ph_complain("%s is not a directory; give --source the top of the source tree", directory);
    return S_ISDIR(status.st_mode);
}

void ph_source_tree_close(ph_source_tree *tree)
{
    free(tree->root);
    tree->root = NULL;
}

/* What follows the root in an absolute path, or NULL. */
static const char *below_root(const ph_source_tree *tree, const char *path)
{
    size_t length = strcmp(tree->root, "/") == 0 ? 0 : strlen(tree->root);
    return strncmp(path, tree->root, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

/* By its name, or by a file beside it that a generator would read. */
static bool looks_generated(const ph_source_tree *tree, const char *path)
{
    static const char *const names[] = {"build/*",     "build-*/*",   "target/*",
                                        "*generated*", "*_autogen/*", "*.pb.*",
                                        "*.pb-c.*",    "*.tab.[ch]",  "*.yy.c"};
    static const char *const inputs[] = {".y", ".yy", ".l", ".ll", ".re", ".rl", ".c.in", ".h.in"};
    bool found = false;
    for (size_t i = 0; !found && i < PH_LENGTH(names); i++)
        found = fnmatch(names[i], path, 0) == 0;
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && !found && i < PH_LENGTH(inputs); i++) {
        char *input = ph_sprintf("%s/%.*s%s", tree->root, (int)(dot - path), path, inputs[i]);
        found = access(input, F_OK) == 0;
        free(input);
    }
    return found;
}

static ph_source_status read_resolved(const char *path, ph_buffer *out)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return PH_SOURCE_UNREADABLE;
    if (status.st_size > PH_SOURCE_FILE_MAX)
        return PH_SOURCE_HUGE;
    return out && ph_input_read(path, out) ? PH_SOURCE_UNREADABLE : PH_SOURCE_READ;
}

ph_source_status ph_source_tree_read(const ph_source_tree *tree, const char *path, ph_buffer *out)
{
    if (out)
        ph_buffer_clear(out);
    if (!ph_source_path_is_valid(path))
        return PH_SOURCE_OUTSIDE;
    char *joined = ph_sprintf("%s/%s", tree->root, path);
    char *resolved = realpath(joined, NULL);
    ph_source_status status = PH_SOURCE_UNREADABLE;
    if (resolved)
        status = below_root(tree, resolved) ? read_resolved(resolved, out) : PH_SOURCE_OUTSIDE;
    else if (errno == ENOENT || errno == ENOTDIR)
        status = looks_generated(tree, path) ? PH_SOURCE_GENERATED : PH_SOURCE_MISSING;
    free(resolved);
    free(joined);
    return status;
}

char *ph_source_tree_problem(const ph_source_tree *tree, const char *path, ph_source_status status)
{
    assert(status != PH_SOURCE_READ);
    switch (status) {
    case PH_SOURCE_MISSING:
        return ph_sprintf("%s is not in %s", path, tree->name);
    case PH_SOURCE_OUTSIDE:
        return ph_sprintf("%s leads outside %s, and is not read", path, tree->name);
    case PH_SOURCE_GENERATED:
        return ph_sprintf("%s is not in %s, and looks like a generated file; generate the file "
                          "first",
                          path, tree->name);
    case PH_SOURCE_HUGE:
        return ph_sprintf("%s in %s is larger than the limit of %d MiB for a source file", path,
                          tree->name, PH_SOURCE_FILE_MAX >> 20);
    default:
        return ph_sprintf("%s in %s is not a regular file that you may read", path, tree->name);
    }
}

static bool is_source_name(const char *name)
{
    return fnmatch("*.@(c|h|cc|hh|cpp|hpp|cxx|hxx|c++|h++|C|H|inc|inl|ipp|tcc|cppm|m|mm|cu|rs|go)",
                   name, FNM_EXTMATCH) == 0;
}

static int compare_paths(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(*(char *const *)a, *(char *const *)b);
}

ph_source_paths ph_source_tree_list(const ph_source_tree *tree)
{
    ph_source_paths paths = {0};
    FTS *walk = must_have(fts_open((char *[]){tree->root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        const char *path = below_root(tree, entry->fts_path);
        if (entry->fts_info == FTS_D && entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && path && is_source_name(entry->fts_name) &&
                 ph_source_path_is_valid(path))
            PH_APPEND(&paths, must_have(strdup(path)));
    }
    fts_close(walk);
    PH_SORT(&paths, compare_paths, NULL);
    return paths;
}

void ph_source_paths_clear(ph_source_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free((void *)paths->items);
    *paths = (ph_source_paths){0};
}
