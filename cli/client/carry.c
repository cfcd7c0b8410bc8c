#include "cli/client/carry.h"

#include "cli/client/request.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "common/memory.h"
#include "model/names.h"
#include "source/plan.h"

#include <stdlib.h>

enum { MAX_FILES_NAMED = 5 };

/* The tree, as the plans of all builds share it. */
typedef struct {
    const ph_source_tree *tree;
    ph_source_paths paths;
    bool is_listed;
    ph_names unread; /* the paths of sampled files that could not be read */
    bool is_search_cut_short;
} tree_reader;

/* A file in a map was within the limit, so a huge one is known to have changed. */
static bool has_lost_old_lines(ph_source_status status)
{
    return status == PH_SOURCE_MISSING || status == PH_SOURCE_HUGE;
}

static void warn_of_file(tree_reader *reader, const char *path, ph_source_status status)
{
    size_t known = reader->unread.count;
    must(ph_names_intern(&reader->unread, path, strlen(path)) != PH_NONE);
    if (reader->unread.count == known || known >= MAX_FILES_NAMED)
        return;
    char *problem = ph_source_tree_problem(reader->tree, path, status);
    ph_complain("warning: %s. %s", problem,
                has_lost_old_lines(status)
                    ? "Its functions are looked for in the other files"
                    : "The samples of its functions keep their old line offsets");
    free(problem);
}

static ph_tree_file_status read_file(void *closure, const char *path, bool is_sampled,
                                     ph_buffer *text)
{
    tree_reader *reader = closure;
    ph_source_status status = ph_source_tree_read(reader->tree, path, text);
    if (status == PH_SOURCE_READ)
        return PH_TREE_FILE_READ;
    if (is_sampled)
        warn_of_file(reader, path, status);
    return has_lost_old_lines(status) ? PH_TREE_FILE_MISSING : PH_TREE_FILE_UNKNOWN;
}

static const char *const *list_files(void *closure, size_t *count)
{
    tree_reader *reader = closure;
    if (!reader->is_listed)
        reader->paths = ph_source_tree_list(reader->tree);
    reader->is_listed = true;
    *count = reader->paths.count;
    return (const char *const *)reader->paths.items;
}

static void plan_builds(const ph_source_tree *tree, ph_carried_builds *builds)
{
    tree_reader reader = {.tree = tree};
    ph_new_tree files = {read_file, list_files, &reader, tree->root};
    for (size_t i = 0; i < builds->count; i++) {
        ph_carried_build *build = &builds->items[i];
        bool is_cut_short = false;
        must(ph_plan_moves(&build->map, &files, &build->moves, &is_cut_short, NULL) == PH_OK);
        reader.is_search_cut_short |= is_cut_short;
    }
    if (reader.unread.count > MAX_FILES_NAMED)
        ph_complain("warning: %s could not be read either. Is %s the top of the source tree?",
                    ph_count_label(reader.unread.count - MAX_FILES_NAMED, "more sampled file").text,
                    tree->name);
    if (reader.is_search_cut_short)
        ph_complain("warning: the search for functions that have left their files stopped at its "
                    "limit of %d files or %d MiB, so the samples of some moved functions may be "
                    "dropped",
                    PH_SEARCH_FILES_MAX, PH_SEARCH_BYTES_MAX >> 20);
    ph_source_paths_clear(&reader.paths);
    ph_names_clear(&reader.unread);
}

static ph_exit read_maps(ph_cursor reply, ph_carried_builds *out)
{
    while (ph_cursor_left(&reply)) {
        size_t length = 0;
        const char *name = ph_get_string(&reply, &length);
        uint64_t size = ph_get_varint(&reply);
        if (reply.fault || size > ph_cursor_left(&reply)) {
            ph_complain("the daemon's list of source maps is cut short");
            return PH_EXIT_FAILED;
        }
        PH_APPEND(out, (ph_carried_build){.name = must_have(strdup(name)), .has_map = size > 0});
        ph_error err;
        if (size && ph_source_map_read(ph_cursor_over(reply.at, size),
                                       &out->items[out->count - 1].map, &err) != PH_OK) {
            ph_complain("cannot read the source map of build '%s': %s", name, err.message);
            return PH_EXIT_FAILED;
        }
        reply.at += size;
    }
    return PH_EXIT_DONE;
}

/* The command's other options mean nothing to this route. */
static void add_selection(ph_request *request)
{
    const ph_invocation *call = request->call;
    for (size_t i = 0; i < call->settings.count; i++) {
        const ph_parameter *parameter = call->settings.items[i].option->parameter;
        if (parameter && ph_route_parameter(request->route, parameter->name))
            ph_request_add(request, parameter->name, call->settings.items[i].value);
    }
}

ph_exit ph_carry_plan(const ph_invocation *call, const ph_source_tree *tree, ph_carried_builds *out)
{
    *out = (ph_carried_builds){0};
    ph_request request;
    ph_buffer reply = {0};
    ph_exit status = ph_request_init(&request, call, &ph_route_sources);
    if (status == PH_EXIT_DONE) {
        add_selection(&request);
        status = ph_request_stream(&request, ph_collect, &reply, NULL);
    }
    must(!reply.failed);
    if (status == PH_EXIT_DONE)
        status = read_maps(ph_cursor_over(reply.data, reply.size), out);
    ph_buffer_clear(&reply);
    ph_request_clear(&request);
    if (status == PH_EXIT_DONE)
        plan_builds(tree, out);
    return status;
}

void ph_carried_builds_clear(ph_carried_builds *builds)
{
    for (size_t i = 0; i < builds->count; i++) {
        free(builds->items[i].name);
        ph_source_map_clear(&builds->items[i].map);
        ph_line_moves_clear(&builds->items[i].moves);
    }
    free(builds->items);
    *builds = (ph_carried_builds){0};
}
