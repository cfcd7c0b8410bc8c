#include "cli/push/sources.h"

#include "common/memory.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The directories being walked, innermost first. */
typedef struct walk {
    const char *path;
    const char *real_path;
    const struct walk *outer;
} walk;

static void add_directory(ph_sources *sources, const walk *directory);

static void add_file(ph_sources *sources, const char *path)
{
    PH_APPEND(&sources->files, (ph_source){.path = must_have(strdup(path))});
}

static void add_problem(ph_sources *sources, const char *path, const char *problem)
{
    add_file(sources, path);
    sources->files.items[sources->files.count - 1].problem = must_have(strdup(problem));
}

static char *join(const char *directory, const char *name)
{
    return ph_sprintf("%s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/",
                      name);
}

static bool is_being_walked(const walk *directory, const char *real_path)
{
    while (directory && strcmp(directory->real_path, real_path) != 0)
        directory = directory->outer;
    return directory != NULL;
}

/* `outer` is NULL for an operand, which may also be a pipe or a device. */
static void add_path(ph_sources *sources, const char *path, const walk *outer)
{
    struct stat info;
    if (stat(path, &info) != 0) {
        add_problem(sources, path, strerror(errno));
    } else if (S_ISDIR(info.st_mode)) {
        char *real_path = realpath(path, NULL);
        sources->has_directory = true;
        if (!real_path)
            add_problem(sources, path, strerror(errno));
        else if (!is_being_walked(outer, real_path))
            add_directory(sources, &(walk){path, real_path, outer});
        free(real_path);
    } else if (S_ISREG(info.st_mode) || !outer) {
        add_file(sources, path);
    }
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void add_directory(ph_sources *sources, const walk *directory)
{
    /* The program stays in the C locale, where alphasort() compares bytes. */
    struct dirent **entries;
    int count = scandir(directory->path, &entries, is_visible, alphasort);
    if (count < 0) {
        add_problem(sources, directory->path, strerror(errno));
        return;
    }
    for (int i = 0; i < count; i++) {
        char *path = join(directory->path, entries[i]->d_name);
        /* The usual case needs no system call. */
        if (entries[i]->d_type == DT_REG)
            add_file(sources, path);
        else
            add_path(sources, path, directory);
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
}

void ph_sources_add(ph_sources *sources, const char *operand)
{
    size_t before = sources->files.count;
    if (strcmp(operand, "-") == 0)
        add_file(sources, operand);
    else
        add_path(sources, operand, NULL);
    if (sources->files.count == before)
        add_problem(sources, operand, "no files in this directory (hidden ones are skipped)");
}

void ph_source_clear(ph_source *source)
{
    free(source->path);
    free(source->problem);
    free(source->key);
    ph_buffer_clear(&source->content);
}

void ph_sources_clear(ph_sources *sources)
{
    for (size_t i = 0; i < sources->files.count; i++)
        ph_source_clear(&sources->files.items[i]);
    free(sources->files.items);
    *sources = (ph_sources){0};
}
