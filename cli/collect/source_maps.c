#include "cli/collect/source_maps.h"

#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/files/elf_file.h"
#include "cli/files/source_paths.h"
#include "cli/files/source_record.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "common/memory.h"
#include "proto/whole_delta.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

typedef struct {
    const ph_binary *binary;
    char *id;
    char *directory; /* of its source; or NULL */
    ph_source_record record;
} binary_map;

typedef PH_ARRAY(binary_map) binary_maps;

const char *ph_build_name(const ph_invocation *call, const ph_binaries *binaries)
{
    const ph_binary *first = binaries->items;
    const char *build = ph_option_value(call, "build");
    if (build || *first->build_id)
        return build ? build : first->build_id;
    ph_complain("%s has no build id; link it with -Wl,--build-id, or name the build with --build",
                first->name);
    return NULL;
}

/* Its build id, or else a hash of the file. NULL after reporting. */
static char *id_of(const ph_binary *binary)
{
    if (!ph_check_label(binary->build_id))
        return must_have(strdup(binary->build_id));
    ph_elf_file file;
    size_t size = 0;
    const char *bytes =
        ph_elf_file_open(&file, binary->real_path) ? elf_rawfile(file.elf, &size) : NULL;
    char *id = bytes ? ph_sprintf("xxh3-%016" PRIx64, XXH3_64bits(bytes, size)) : NULL;
    ph_elf_file_close(&file);
    return id;
}

static ph_exit ask_for_known(const ph_invocation *call, const char *build, json_object **reply)
{
    ph_request request;
    ph_exit status = ph_request_init(&request, call, &ph_route_source_binaries);
    if (status == PH_EXIT_DONE) {
        ph_request_add(&request, "build", build);
        status = ph_request_ask(&request, reply);
    }
    ph_request_clear(&request);
    return status;
}

static bool is_known(json_object *reply, const char *id)
{
    json_object *ids = reply ? ph_member(reply, "binaries") : NULL;
    size_t count = json_object_is_type(ids, json_type_array) ? json_object_array_length(ids) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *known = json_object_get_string(json_object_array_get_idx(ids, i));
        if (known && strcmp(known, id) == 0)
            return true;
    }
    return false;
}

/* False after reporting that a file cannot be opened. */
static bool make_map(const char *given, binary_map *out)
{
    const ph_binary *binary = out->binary;
    ph_elf_file file;
    bool opened =
        ph_elf_file_open(&file, binary->debug_path ? binary->debug_path : binary->real_path);
    ph_debug_sources sources = opened ? ph_debug_sources_read(file.elf) : (ph_debug_sources){0};
    ph_elf_file_close(&file);
    out->directory =
        given ? must_have(strdup(given)) : ph_source_tree_guess(&sources, binary->real_path);
    ph_source_tree tree = {0};
    opened = opened && (!out->directory || ph_source_tree_open(&tree, out->directory));
    if (opened && out->directory)
        out->record = ph_source_record_make(&sources, &tree, binary->name);
    else
        out->record = (ph_source_record){
            .is_elsewhere = true,
            .refusal =
                ph_sprintf("the source of %s is not where its debug info says", binary->name)};
    ph_source_tree_close(&tree);
    ph_debug_sources_clear(&sources);
    return opened;
}

/* Some of a build's libraries may well come from other trees. */
static bool accept_maps(const binary_maps *maps, ph_maps_mode mode, bool has_others,
                        bool are_optional)
{
    for (size_t i = 0; i < maps->count; i++)
        has_others |= !maps->items[i].record.refusal;
    bool accepted = true;
    for (size_t i = 0; i < maps->count; i++) {
        const ph_source_record *record = &maps->items[i].record;
        if (!record->refusal)
            continue;
        /* Without a build id, the map is all that is stored of a binary. */
        if (are_optional || (record->is_elsewhere && has_others &&
                             (mode != PH_MAPS_ALL || *maps->items[i].binary->build_id))) {
            ph_complain("no source map is stored for %s, so its samples cannot be carried to "
                        "changed source: %s",
                        maps->items[i].binary->name, record->refusal);
        } else {
            ph_complain("%s; give --source the tree that the binary was compiled from",
                        record->refusal);
            accepted = false;
        }
    }
    return accepted;
}

static void describe(const binary_map *map, json_object *reply, ph_maps_mode mode)
{
    (mode == PH_MAPS_ALL ? ph_say : ph_complain)(
        "stored the source map of %s for build %s: %s and %s in %s", map->binary->name,
        ph_member_text(reply, "build"),
        ph_count_label(ph_member_count(reply, "functions"), "function").text,
        ph_count_label(ph_member_count(reply, "files"), "file").text, map->directory);
}

static ph_exit upload(const ph_invocation *call, const char *build, const binary_map *map,
                      ph_maps_mode mode)
{
    const ph_source_record *record = &map->record;
    for (size_t i = 0; i < record->warnings.count; i++)
        ph_complain("warning: %s", record->warnings.items[i]);
    if (record->unverified_files)
        ph_complain("the source of %s is not verified: the debug info has no MD5 for %s, so only "
                    "the first line of each function was checked",
                    map->binary->name, ph_count_label(record->unverified_files, "file").text);
    ph_buffer body = {0};
    ph_source_map_put(&body, &record->map);
    must(!body.failed);
    json_object *reply = NULL;
    ph_request request;
    ph_exit status = ph_request_init(&request, call, &ph_route_push_sources);
    if (status == PH_EXIT_DONE) {
        ph_request_add(&request, "build", build);
        ph_request_add(&request, "binary", map->id);
        ph_request_set_body(&request, &body, map->binary->name);
        status = (mode == PH_MAPS_ALL ? ph_request_fetch : ph_request_ask)(&request, &reply);
    }
    if (reply)
        describe(map, reply, mode);
    json_object_put(reply);
    ph_request_clear(&request);
    ph_buffer_clear(&body);
    return status;
}

ph_exit ph_source_maps_push(const ph_invocation *call, const ph_binaries *binaries,
                            const char *build, ph_maps_mode mode)
{
    json_object *known = NULL;
    ph_exit status = mode == PH_MAPS_ALL ? PH_EXIT_DONE : ask_for_known(call, build, &known);
    binary_maps maps = {0};
    for (size_t i = 0; i < binaries->count && status == PH_EXIT_DONE; i++) {
        binary_map map = {&binaries->items[i], .id = id_of(&binaries->items[i])};
        if (map.id && is_known(known, map.id)) {
            free(map.id);
            continue;
        }
        if (!map.id || !make_map(ph_option_value(call, "source"), &map))
            status = PH_EXIT_FAILED;
        PH_APPEND(&maps, map);
    }
    bool are_optional = mode == PH_MAPS_IF_FOUND || !ph_option_value(call, "source");
    if (status == PH_EXIT_DONE &&
        !accept_maps(&maps, mode, maps.count < binaries->count, are_optional))
        status = PH_EXIT_FAILED;
    for (size_t i = 0; i < maps.count; i++) {
        binary_map *map = &maps.items[i];
        if (status == PH_EXIT_DONE && !map->record.refusal)
            status = upload(call, build, map, mode);
        ph_source_record_clear(&map->record);
        free(map->directory);
        free(map->id);
    }
    free(maps.items);
    json_object_put(known);
    return mode == PH_MAPS_IF_FOUND ? PH_EXIT_DONE : status;
}
