#include "cli/client/export_request.h"

#include "addresses/addresses.h"
#include "cli/args/arguments.h"
#include "cli/client/carry.h"
#include "cli/files/debug_file.h"
#include "cli/files/elf_file.h"
#include "cli/output/message.h"
#include "common/memory.h"
#include "proto/build_moves.h"

#include <stdlib.h>
#include <unistd.h>

static bool selects_all_builds(const ph_invocation *call)
{
    for (size_t i = 0; i < call->settings.count; i++) {
        const ph_setting *given = &call->settings.items[i];
        if (strcmp(given->option->name, "build") == 0 && strcmp(given->value, "all") == 0)
            return true;
    }
    return false;
}

/* Names the builds that have no map, and says what follows from that. */
static void complain_of_unmapped(const ph_invocation *call, const ph_carried_builds *builds,
                                 const char *consequence)
{
    enum { MOST_NAMES = 10 };
    ph_buffer names = {0};
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < builds->count; i++) {
        if (builds->items[i].has_map)
            continue;
        first = first ? first : builds->items[i].name;
        if (count <= MOST_NAMES) {
            ph_put_string(&names, count ? ", " : "");
            ph_put_string(&names, count < MOST_NAMES ? builds->items[i].name : "...");
        }
        count++;
    }
    ph_complain("%s %s %s no source map, so %s. Record one from the profiled binary and its "
                "source: profhub push-binary %s BINARY --build %s --source OLD_DIR",
                count == 1 ? "build" : "builds", ph_buffer_text(&names),
                count == 1 ? "has" : "have", consequence, call->operands.items[0],
                count == 1 ? first : "BUILD");
    ph_buffer_clear(&names);
}

/* A build that was asked for by name, or is the only choice, is never left out. */
static ph_exit put_builds(const ph_invocation *call, const ph_carried_builds *builds,
                          ph_buffer *body)
{
    size_t mapped = 0;
    for (size_t i = 0; i < builds->count; i++)
        mapped += builds->items[i].has_map;
    bool leaves_out = mapped && selects_all_builds(call);
    if (mapped < builds->count) {
        bool refuses = !leaves_out && !ph_option_value(call, "allow-unmapped");
        complain_of_unmapped(call, builds,
                             refuses      ? "--source cannot tell which lines were sampled"
                             : leaves_out ? "those samples are left out"
                                          : "those samples keep their old line offsets");
        if (refuses)
            return PH_EXIT_FAILED;
    }
    for (size_t i = 0; i < builds->count; i++) {
        if (builds->items[i].has_map || !leaves_out)
            ph_build_moves_put(body, builds->items[i].name, &builds->items[i].moves);
    }
    must(!body->failed);
    return PH_EXIT_DONE;
}

static ph_exit plan(const ph_invocation *call, const char *directory, ph_buffer *body)
{
    ph_source_tree tree;
    ph_carried_builds builds = {0};
    ph_exit status = ph_source_tree_open(&tree, directory) ? ph_carry_plan(call, &tree, &builds)
                                                           : PH_EXIT_FAILED;
    if (status == PH_EXIT_DONE)
        status = put_builds(call, &builds, body);
    ph_carried_builds_clear(&builds);
    ph_source_tree_close(&tree);
    return status;
}

void ph_export_body_drop_moved(ph_buffer *body)
{
    ph_build_moves_list builds = {0};
    ph_buffer changed = {0};
    must(ph_build_moves_split(ph_cursor_over(body->data, body->size), &builds, NULL) == PH_OK);
    for (size_t i = 0; i < builds.count; i++) {
        ph_line_moves moves;
        must(ph_line_moves_read(builds.items[i].moves, &moves, NULL) == PH_OK);
        moves.drops_moved = true;
        ph_build_moves_put(&changed, builds.items[i].build, &moves);
        ph_line_moves_clear(&moves);
    }
    must(!changed.failed);
    free(builds.items);
    ph_buffer_clear(body);
    *body = changed;
}

static ph_exit add_build_id_of(ph_request *request, const char *path)
{
    ph_elf_file file;
    char *build_id = ph_elf_file_open(&file, path) ? ph_elf_build_id(file.elf) : NULL;
    bool has_one = build_id && *build_id;
    if (has_one)
        ph_request_add(request, "binary", build_id);
    else if (build_id)
        ph_complain("%s has no build id; link it with -Wl,--build-id", path);
    free(build_id);
    ph_elf_file_close(&file);
    return has_one ? PH_EXIT_DONE : PH_EXIT_FAILED;
}

ph_exit ph_export_add_arguments(ph_request *request)
{
    const char *binary = ph_option_value(request->call, "binary");
    bool is_file = binary && (!ph_is_build_id(binary, strlen(binary)) || access(binary, F_OK) == 0);
    ph_request_add_arguments(request, is_file ? "binary" : NULL);
    return is_file ? add_build_id_of(request, binary) : PH_EXIT_DONE;
}

ph_exit ph_export_request_init(ph_request *request, const ph_invocation *call, ph_buffer *body)
{
    *request = (ph_request){0};
    const char *directory = ph_option_value(call, "source");
    ph_exit status = directory && !body->size ? plan(call, directory, body) : PH_EXIT_DONE;
    if (status == PH_EXIT_DONE)
        status = ph_request_init(request, call,
                                 body->size ? &ph_route_export_carried : &ph_route_export);
    if (status == PH_EXIT_DONE)
        status = ph_export_add_arguments(request);
    if (status == PH_EXIT_DONE && body->size)
        ph_request_set_body(request, body, "the line moves");
    return status;
}
