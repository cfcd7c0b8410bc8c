#include "cli/merge/named.h"

#include "base/error.h"
#include "cli/args/arguments.h"
#include "cli/merge/lists.h"
#include "cli/output/message.h"
#include "cli/system/input.h"
#include "common/memory.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef enum { INPUT_LIST, SYMBOL_LIST, RENAMING, LIST_COUNT } list_kind;

static const char *const list_options[LIST_COUNT] = {"input-files", "prof-sym-list",
                                                     "remapping-file"};

/* As in llvm-profdata, an empty value names no file. */
static const char *list_path(const ph_invocation *call, list_kind kind)
{
    const char *path = ph_option_value(call, list_options[kind]);
    return path && *path ? path : NULL;
}

static bool read_list(const char *path, list_kind kind, ph_weighted_paths *paths,
                      ph_named_files *out)
{
    ph_buffer content;
    const char *problem = ph_input_read(path, &content);
    ph_cursor text = ph_cursor_over(content.data, content.size);
    ph_error error;
    ph_status status;
    if (problem)
        status = ph_fail(&error, PH_EIO, "%s", problem);
    else if (kind == INPUT_LIST)
        status = ph_parse_input_list(text, paths, &error);
    else if (kind == SYMBOL_LIST)
        status = ph_parse_symbol_list(text, &out->symbols, &error);
    else
        status = ph_parse_renaming(text, &out->renaming, &error);
    if (status != PH_OK)
        ph_complain_of_file(path, "", &error);
    ph_buffer_clear(&content);
    return status == PH_OK;
}

/* llvm-profdata passes over all but the last list without a word, and so may lose inputs. */
static ph_exit check_repeats(const ph_invocation *call, list_kind kind)
{
    const char *name = list_options[kind];
    size_t uses = 0;
    for (size_t i = 0; i < call->settings.count; i++)
        uses += strcmp(call->settings.items[i].option->name, name) == 0;
    if (uses > 1 && !ph_option_value(call, "sample"))
        return ph_wrong_usage(call, "--%s can be given only once; join the lists in one file",
                              name);
    if (uses > 1)
        ph_complain("warning: only the last --%s counts", name);
    return PH_EXIT_DONE;
}

static ph_exit add_arguments(const ph_invocation *call, ph_weighted_paths *paths)
{
    for (size_t i = 0; i < call->operands.count; i++)
        PH_APPEND(paths, (ph_weighted_path){must_have(strdup(call->operands.items[i])), 1});
    for (size_t i = 0; i < call->settings.count; i++) {
        const ph_setting *setting = &call->settings.items[i];
        ph_error error;
        if (strcmp(setting->option->name, "weighted-input") == 0 &&
            ph_parse_weighted_path(setting->value, paths, &error) != PH_OK)
            return ph_wrong_usage(call, "--weighted-input: %s", error.message);
    }
    return PH_EXIT_DONE;
}

static ph_exit check_standard_input(const ph_invocation *call, const ph_weighted_paths *paths)
{
    size_t uses = 0;
    for (list_kind kind = 0; kind < LIST_COUNT; kind++) {
        const char *path = list_path(call, kind);
        uses += path && strcmp(path, "-") == 0;
    }
    for (size_t i = 0; i < paths->count; i++)
        uses += strcmp(paths->items[i].path, "-") == 0;
    return uses > 1 ? ph_wrong_usage(call, "standard input can be read only once") : PH_EXIT_DONE;
}

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* Whether the output is among the files, from `first` on, that were found in `directory`. Comparing
 * names first spares a system call for each file. */
static bool holds_output(const ph_inputs *inputs, size_t first, const char *directory,
                         const char *output)
{
    struct stat file;
    if (strcmp(inputs->files.items[first].path, directory) == 0 || stat(output, &file) != 0)
        return false;
    char *target = realpath(output, NULL);
    bool found = false;
    for (size_t i = first; target && !found && i < inputs->files.count; i++) {
        const char *path = inputs->files.items[i].path, *name = basename(path);
        found = (strcmp(name, basename(output)) == 0 || strcmp(name, basename(target)) == 0) &&
                is_same_file(path, &file);
    }
    free(target);
    return found;
}

/* An old output in an input directory may be a running total, or the sum of the other files there.
 * Counting it could double the samples, and leaving it out could lose them. */
static bool accept_old_output(const ph_invocation *call, const char *output, const char *directory)
{
    bool follows_llvm = ph_option_value(call, "sample");
    if (follows_llvm)
        ph_complain("warning: the output %s is in the input directory %s, so its old samples count "
                    "too",
                    output, directory);
    else
        ph_complain("the output %s is in the input directory %s, so its old samples would count "
                    "too: remove it, write elsewhere, or name each file that is to count",
                    output, directory);
    return follows_llvm;
}

static ph_exit list_inputs(const ph_invocation *call, const ph_weighted_paths *paths,
                           ph_inputs *inputs)
{
    if (!paths->count)
        return ph_wrong_usage(call, "merge needs at least one FILE or DIR");
    const char *output = ph_option_value(call, "output");
    bool has_file = output && strcmp(output, "-") != 0, listed = true;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i].path;
        size_t first = inputs->files.count;
        listed &= ph_inputs_add(inputs, path, paths->items[i].weight);
        if (has_file && holds_output(inputs, first, path, output))
            listed &= accept_old_output(call, output, path);
    }
    return listed ? PH_EXIT_DONE : PH_EXIT_FAILED;
}

ph_exit ph_named_files_read(const ph_invocation *call, ph_named_files *out)
{
    *out = (ph_named_files){0};
    ph_weighted_paths paths = {0};
    ph_exit status = add_arguments(call, &paths);
    for (list_kind kind = 0; kind < LIST_COUNT && status == PH_EXIT_DONE; kind++) {
        /* Again each time, since the list of inputs may name it too. */
        status = check_standard_input(call, &paths);
        if (status == PH_EXIT_DONE)
            status = check_repeats(call, kind);
        const char *path = list_path(call, kind);
        if (status == PH_EXIT_DONE && path && !read_list(path, kind, &paths, out))
            status = PH_EXIT_FAILED;
    }
    if (status == PH_EXIT_DONE)
        status = list_inputs(call, &paths, &out->inputs);
    ph_weighted_paths_clear(&paths);
    return status;
}

void ph_named_files_clear(ph_named_files *named)
{
    ph_inputs_clear(&named->inputs);
    ph_names_clear(&named->symbols);
    ph_renaming_clear(&named->renaming);
}
