#include "support/files.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_tree(void *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void isolate_environment(const char *home)
{
    setenv("HOME", home, 1);
    setenv("XDG_RUNTIME_DIR", home, 1);
    unsetenv("XDG_DATA_HOME");
    unsetenv("XDG_CONFIG_HOME");
    /* Unset, the client would fall back to the machine's daemon. */
    setenv("PROFHUB_SOCKET", format("%s/profhub.sock", home), 1);
    unsetenv("PROFHUB_URL");
    unsetenv("PROFHUB_TOKEN");
}

const char *temp_dir(void)
{
    static char *directory;
    if (!directory) {
        directory = format("%s/profhub-test-XXXXXX", variable_or("TMPDIR", "/tmp"));
        if (!mkdtemp(directory))
            fail_test("cannot make %s: %s", directory, strerror(errno));
        keep_with(directory, remove_tree);
        isolate_environment(directory);
    }
    return directory;
}

const char *temp_path(const char *name)
{
    return format("%s/%s", temp_dir(), name);
}

const char *temp_file(const char *name, blob content)
{
    const char *path = temp_path(name);
    file_write(path, content);
    return path;
}

const char *temp_text(const char *name, const char *text)
{
    return temp_file(name, blob_of(text));
}

void file_write(const char *path, blob content)
{
    FILE *file = fopen(path, "wbe");
    if (!file)
        fail_test("cannot create %s: %s", path, strerror(errno));
    size_t written = content.size ? fwrite(content.data, 1, content.size, file) : 0;
    if (fclose(file) != 0 || written != content.size)
        fail_test("cannot write %s", path);
}

blob file_read(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "rbe") : NULL;
    if (!file)
        fail_test("cannot open %s: %s", path, strerror(errno));
    size_t size = (size_t)status.st_size;
    char *data = keep_new(size + 1);
    size_t got = fread(data, 1, size, file);
    if (fclose(file) != 0 || got != size)
        fail_test("cannot read %s", path);
    return (blob){data, size};
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *const *files_matching(const char *pattern)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        fail_test("no file matches %s", pattern);
    const char **paths = keep_new((found.gl_pathc + 1) * sizeof *paths);
    for (size_t i = 0; i < found.gl_pathc; i++)
        paths[i] = format("%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

const char *source_path(const char *relative)
{
    return format("%s/%s", SOURCE_DIR, relative);
}

const char *program_path(const char *name)
{
    return format("%s/%s", variable_or("PROFHUB_PROGRAMS", PROGRAM_DIR), name);
}

static void skip_for_lack_of(const char *what)
{
    if (strcmp(variable_or("CI", ""), "true") == 0)
        fail_test("%s is missing, and CI skips nothing", what);
    /* Not cr_log_warn(): a warning fails the whole run. */
    (void)fprintf(stderr, "%s::%s skipped: %s is missing\n", criterion_current_suite->name,
                  criterion_current_test->name, what);
    cr_skip_test("%s is missing", what);
}

void require_tool(const char *name)
{
    if (*name == '/' && access(name, X_OK) == 0)
        return;
    char *rest = format("%s", variable_or("PATH", ""));
    for (const char *directory; (directory = strsep(&rest, ":"));) {
        if (access(format("%s/%s", directory, name), X_OK) == 0)
            return;
    }
    skip_for_lack_of(name);
}

void require_root(void)
{
    if (geteuid() != 0)
        skip_for_lack_of("the right to act as other users");
}

static const char *corpus_root(void)
{
    return variable_or("PROFHUB_CORPUS", SOURCE_DIR "/../shared/corpus");
}

void require_corpus(void)
{
    if (!file_exists(corpus_root()))
        skip_for_lack_of(format("the corpus (%s)", corpus_root()));
}

const char *corpus_path(const char *relative)
{
    require_corpus();
    return format("%s/%s", corpus_root(), relative);
}
