#include "cli/files/source_paths.h"

#include "cli/files/source_check.h"
#include "common/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

bool ph_is_system_source(const char *path)
{
    return fnmatch("@(/usr/?(local/)@(include|lib|lib64|go|share)/*|/rustc/*|/rust/deps/*|"
                   "*/.cargo/*|*/pkg/mod/*|*/lib/@(gcc|clang)/*|*/include/c++/*|*<*>)",
                   path, FNM_EXTMATCH) == 0;
}

/* The path without its first part, or NULL after the last. */
static const char *next_suffix(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

static const char *first_suffix(const char *path)
{
    while (*path == '/' || strncmp(path, "../", 3) == 0)
        path = next_suffix(path);
    return path;
}

typedef enum { ABSENT, PRESENT, SAME_MD5 = 4 } likeness; /* also its votes */

static likeness look_for(const ph_source_tree *tree, const char *suffix,
                         const ph_debug_file_entry *file)
{
    ph_buffer text = {0};
    ph_source_status status = ph_source_tree_read(tree, suffix, file->has_md5 ? &text : NULL);
    bool is_same = status == PH_SOURCE_READ && file->has_md5 && ph_source_has_md5(&text, file->md5);
    ph_buffer_clear(&text);
    if (is_same)
        return SAME_MD5;
    return status == PH_SOURCE_MISSING || status == PH_SOURCE_GENERATED ? ABSENT : PRESENT;
}

/* What the compiler may have called the top of the tree: the start of a path. */
typedef struct {
    const char *path;
    size_t length;
    size_t votes;
} prefix;

typedef PH_ARRAY(prefix) prefixes;

static void vote(prefixes *all, prefix given)
{
    for (size_t i = 0; i < all->count; i++) {
        prefix *known = &all->items[i];
        if (known->length == given.length && memcmp(known->path, given.path, given.length) == 0) {
            known->votes += given.votes;
            return;
        }
    }
    PH_APPEND(all, given);
}

static prefix elect_prefix(const ph_debug_sources *sources, const ph_source_tree *tree)
{
    prefixes all = {0};
    for (size_t i = 0; i < sources->files.count; i++) {
        const ph_debug_file_entry *file = &sources->files.items[i];
        if (ph_is_system_source(file->path))
            continue;
        for (const char *at = first_suffix(file->path); at; at = next_suffix(at)) {
            likeness found = look_for(tree, at, file);
            if (found)
                vote(&all, (prefix){file->path, (size_t)(at - file->path), found});
        }
    }
    prefix best = {0};
    for (size_t i = 0; i < all.count; i++) {
        const prefix *next = &all.items[i];
        if (next->votes > best.votes || (next->votes == best.votes && next->length < best.length))
            best = *next;
    }
    free(all.items);
    return best;
}

static const char *below(const char *directory, const char *path)
{
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static const char *path_in_tree(const ph_debug_file_entry *file, const ph_source_tree *tree,
                                prefix top)
{
    const char *path = file->path;
    if (below(tree->root, path))
        return below(tree->root, path);
    if (ph_is_system_source(path))
        return NULL;
    const char *expected = NULL;
    if (top.votes && strncmp(path, top.path, top.length) == 0 &&
        first_suffix(path) <= path + top.length)
        expected = path + top.length;
    if (expected && look_for(tree, expected, file))
        return expected;
    /* Units that were compiled in other directories, or with another -ffile-prefix-map. */
    bool name_will_do = *path != '/' && !file->has_md5 && !expected;
    for (const char *at = first_suffix(path); at; at = next_suffix(at))
        if (look_for(tree, at, file) >= (name_will_do ? PRESENT : SAME_MD5))
            return at;
    return expected;
}

ph_source_paths ph_source_paths_in_tree(const ph_debug_sources *sources, const ph_source_tree *tree)
{
    ph_source_paths paths = {0};
    prefix top = elect_prefix(sources, tree);
    for (size_t i = 0; i < sources->files.count; i++) {
        const char *path = path_in_tree(&sources->files.items[i], tree, top);
        PH_APPEND(&paths, path ? must_have(strdup(path)) : NULL);
    }
    return paths;
}

static bool has_entry(const char *directory, const char *name)
{
    char *path = ph_sprintf("%s/%s", directory, name);
    bool has = access(path, F_OK) == 0;
    free(path);
    return has;
}

/* Cuts the last part off an absolute path. False, rather than reach "/". */
static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash && slash != path)
        *slash = '\0';
    return slash && slash != path;
}

static bool has_build_file(const char *directory)
{
    static const char *const names[] = {"CMakeLists.txt", "Makefile",   "meson.build",
                                        "configure",      "Cargo.toml", "go.mod"};
    for (size_t i = 0; i < PH_LENGTH(names); i++)
        if (has_entry(directory, names[i]))
            return true;
    return false;
}

/* The highest of the nearest directories with a build file, or else the top of the checkout. */
static char *project_of(const char *file)
{
    char *at = must_have(strdup(file));
    char *top = NULL;
    for (bool is_checkout = false; !is_checkout && go_up(at);) {
        is_checkout = has_entry(at, ".git") || has_entry(at, ".hg");
        if (has_build_file(at) || (is_checkout && !top)) {
            free(top);
            top = must_have(strdup(at));
        } else if (top) {
            break;
        }
    }
    free(at);
    return top;
}

/* The deepest directory that holds the file and the others near it, or else where it was compiled,
 * if that is higher. */
static char *common_directory(const ph_debug_sources *sources, const ph_debug_file_entry *first)
{
    char *top = must_have(strdup(first->path));
    go_up(top);
    for (size_t i = 0; i < sources->files.count; i++) {
        const char *path = sources->files.items[i].path;
        char *wider = must_have(strdup(top));
        while (!below(wider, path) && go_up(wider))
            continue;
        if (!ph_is_system_source(path) && below(wider, path) && strchr(wider + 1, '/'))
            top[strlen(wider)] = '\0';
        free(wider);
    }
    if (*first->compile_directory && below(first->compile_directory, top))
        top[strlen(first->compile_directory)] = '\0';
    return top;
}

/* The directory above `inner` that has the file at `path`, to free(); or NULL. */
static char *holder_above(const char *inner, const char *path)
{
    char *at = must_have(strdup(inner));
    while (go_up(at))
        if (has_entry(at, path))
            return at;
    free(at);
    return NULL;
}

/* -ffile-prefix-map has left only a relative path, so look around the binary and around here. */
static char *holder_of(const char *path, const char *binary)
{
    char *here = getcwd(NULL, 0);
    char *inside_here = ph_sprintf("%s/.", here ? here : "");
    char *top = NULL;
    for (const char *at = first_suffix(path); at && !top; at = next_suffix(at)) {
        top = holder_above(binary, at);
        top = top ? top : holder_above(inside_here, at);
    }
    free(inside_here);
    free(here);
    return top;
}

char *ph_source_tree_guess(const ph_debug_sources *sources, const char *binary)
{
    char *top = NULL;
    for (size_t i = 0; i < sources->functions.count && !top; i++) {
        uint32_t id = sources->functions.items[i].file;
        const ph_debug_file_entry *file = &sources->files.items[id];
        if ((i && id == sources->functions.items[i - 1].file) || ph_is_system_source(file->path))
            continue;
        if (*file->path != '/') {
            top = holder_of(file->path, binary);
        } else if (access(file->path, F_OK) == 0) {
            top = project_of(file->path);
            top = top ? top : common_directory(sources, file);
        }
    }
    return top;
}
