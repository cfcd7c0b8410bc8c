/* A map is written as MAGIC, the number of files, the files, the number of functions and the
 * functions. A file is its path, its MD5, the number of its lines and four bytes for each. A
 * function is its symbol, its name ("" if the same), its place, its first line and how many lines
 * follow that. Strings end with NUL, and numbers are ULEB128. */
#include "source/map.h"

#include "base/digest.h"
#include "model/names.h"

#include <assert.h>
#include <endian.h>
#include <stdlib.h>
#include <zlib.h>

#define MAGIC "profhub source map 1"

enum { PLACE_OUTSIDE, PLACE_AMBIGUOUS, PLACE_FIRST_FILE };

bool ph_source_path_is_valid(const char *path)
{
    size_t length = strlen(path);
    if (length > PH_SOURCE_PATH_MAX || !ph_text_is_printable(path, length))
        return false;
    for (const char *part = path;; part++) {
        size_t size = strcspn(part, "/");
        if (size <= 2 && strspn(part, ".") == size)
            return false;
        part += size;
        if (!*part)
            return true;
    }
}

static const char *keep(ph_source_map *map, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = ph_arena_alloc(&map->strings, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

uint32_t ph_source_map_find_file(const ph_source_map *map, const char *path)
{
    ph_index_search search = {.hash = ph_hash_bytes(path, strlen(path))};
    uint32_t id;
    do
        id = ph_index_next(&map->by_path, &search);
    while (id != PH_NONE && strcmp(map->files.items[id].path, path) != 0);
    return id;
}

uint32_t ph_source_map_add_file(ph_source_map *map, ph_source_file *file)
{
    assert(ph_source_map_find_file(map, file->path) == PH_NONE);
    ph_source_file added = *file;
    file->lines = (ph_id_list){0};
    added.path = keep(map, file->path);
    uint32_t id = (uint32_t)map->files.count;
    if (!added.path || !PH_PUSH(&map->files, added)) {
        free(added.lines.items);
        return PH_NONE;
    }
    uint32_t hash = ph_hash_bytes(added.path, strlen(added.path));
    return ph_index_add(&map->by_path, hash, id) ? id : PH_NONE;
}

uint32_t ph_source_map_add_text(ph_source_map *map, const char *path, const char *text, size_t size)
{
    ph_source_file file = {.path = path};
    ph_md5_of(size ? text : "", size, file.md5);
    if (ph_fingerprint_lines(path, text, size, &file.lines))
        return ph_source_map_add_file(map, &file);
    free(file.lines.items);
    return PH_NONE;
}

static ph_source_function *find_function(const ph_source_map *map, uint64_t guid)
{
    ph_index_search search = {.hash = ph_hash_pair(guid, 0)};
    for (uint32_t id; (id = ph_index_next(&map->by_guid, &search)) != PH_NONE;)
        if (map->functions.items[id].guid == guid)
            return &map->functions.items[id];
    return NULL;
}

const ph_source_function *ph_source_map_find(const ph_source_map *map, uint64_t guid)
{
    return find_function(map, guid);
}

static void join_function(ph_source_function *known, const ph_source_function *other)
{
    if (other->is_ambiguous || known->file != other->file ||
        (known->file != PH_NONE && known->first_line != other->first_line)) {
        known->is_ambiguous = true;
        known->file = PH_NONE;
        known->first_line = known->last_line = 0;
    } else if (known->file != PH_NONE && other->last_line > known->last_line) {
        known->last_line = other->last_line;
    }
}

bool ph_source_map_add_function(ph_source_map *map, ph_source_function function)
{
    assert(function.file == PH_NONE || function.file < map->files.count);
    function.guid = ph_guid_of(function.symbol, strlen(function.symbol));
    ph_source_function *known = find_function(map, function.guid);
    if (known) {
        join_function(known, &function);
        return true;
    }
    bool is_plain = strcmp(function.name, function.symbol) == 0;
    function.symbol = keep(map, function.symbol);
    function.name = is_plain ? function.symbol : keep(map, function.name);
    uint32_t id = (uint32_t)map->functions.count;
    return function.symbol && function.name && PH_PUSH(&map->functions, function) &&
           ph_index_add(&map->by_guid, ph_hash_pair(function.guid, 0), id);
}

uint32_t ph_source_function_digest(const ph_source_map *map, const ph_source_function *function)
{
    if (function->file == PH_NONE)
        return 0;
    const ph_id_list *lines = &map->files.items[function->file].lines;
    assert(function->first_line && function->last_line <= lines->count);
    size_t count = function->last_line - function->first_line + 1;
    const void *first = lines->items + function->first_line - 1;
    uint32_t digest = (uint32_t)crc32_z(0, first, count * sizeof *lines->items);
    return digest ? digest : 1;
}

static void put_text(ph_buffer *out, const char *text)
{
    ph_put_bytes(out, text, strlen(text) + 1);
}

void ph_source_map_put(ph_buffer *out, const ph_source_map *map)
{
    put_text(out, MAGIC);
    ph_put_varint(out, map->files.count);
    for (size_t i = 0; i < map->files.count; i++) {
        const ph_source_file *file = &map->files.items[i];
        put_text(out, file->path);
        ph_put_bytes(out, file->md5, sizeof file->md5);
        ph_put_varint(out, file->lines.count);
        for (size_t line = 0; line < file->lines.count; line++)
            ph_put_bytes(out, &(uint32_t){htole32(file->lines.items[line])}, sizeof(uint32_t));
    }
    ph_put_varint(out, map->functions.count);
    for (size_t i = 0; i < map->functions.count; i++) {
        const ph_source_function *f = &map->functions.items[i];
        put_text(out, f->symbol);
        put_text(out, strcmp(f->name, f->symbol) == 0 ? "" : f->name);
        uint32_t without_file = f->is_ambiguous ? PLACE_AMBIGUOUS : PLACE_OUTSIDE;
        ph_put_varint(out, f->file == PH_NONE ? without_file : PLACE_FIRST_FILE + f->file);
        ph_put_varint(out, f->first_line);
        ph_put_varint(out, f->last_line - f->first_line);
    }
}

static ph_status cut_short(ph_error *err)
{
    return ph_fail(err, PH_EFORMAT, "the source map is cut short");
}

static ph_status read_file(ph_cursor *in, ph_source_map *map, ph_error *err)
{
    size_t length;
    ph_source_file file = {.path = ph_get_string(in, &length)};
    if (!file.path || ph_cursor_left(in) < sizeof file.md5)
        return cut_short(err);
    if (!ph_source_path_is_valid(file.path))
        return ph_fail(err, PH_EFORMAT, "the source map's path '%s' is not a plain relative path",
                       PH_SHOW(file.path));
    if (ph_source_map_find_file(map, file.path) != PH_NONE)
        return ph_fail(err, PH_EFORMAT, "the source map has %s twice", PH_SHOW(file.path));
    memcpy(file.md5, in->at, sizeof file.md5);
    in->at += sizeof file.md5;
    uint64_t count = ph_get_varint(in);
    if (in->fault || count > ph_cursor_left(in) / sizeof(uint32_t))
        return cut_short(err);
    if (count > PH_SOURCE_LINES_MAX)
        return ph_fail(err, PH_EFORMAT, "%s has more than %d lines", PH_SHOW(file.path),
                       PH_SOURCE_LINES_MAX);
    if (!PH_RESERVE(&file.lines, count))
        return ph_fail_memory(err);
    for (uint32_t hash; file.lines.count < count; in->at += sizeof hash) {
        memcpy(&hash, in->at, sizeof hash);
        file.lines.items[file.lines.count++] = le32toh(hash);
    }
    return ph_source_map_add_file(map, &file) == PH_NONE ? ph_fail_memory(err) : PH_OK;
}

static ph_status read_function(ph_cursor *in, ph_source_map *map, ph_error *err)
{
    size_t length;
    const char *symbol = ph_get_string(in, &length);
    const char *name = ph_get_string(in, &length);
    uint64_t place = ph_get_varint(in);
    uint64_t first = ph_get_varint(in);
    uint64_t more = ph_get_varint(in);
    if (!symbol || !name || in->fault)
        return cut_short(err);
    if (!*symbol)
        return ph_fail(err, PH_EFORMAT, "the source map has a function without a name");
    bool has_file = place >= PLACE_FIRST_FILE;
    uint64_t file = has_file ? place - PLACE_FIRST_FILE : PH_NONE;
    if (has_file && file >= map->files.count)
        return ph_fail(err, PH_EFORMAT, "the source map lacks the file of %s", PH_SHOW(symbol));
    uint64_t lines = has_file ? map->files.items[file].lines.count : UINT32_MAX;
    if ((has_file && !first) || first > lines || more > lines - first)
        return ph_fail(err, PH_EFORMAT, "the source map puts %s outside the lines of its file",
                       PH_SHOW(symbol));
    size_t before = map->functions.count;
    ph_source_function function = {
        symbol,          *name ? name : symbol,    (uint32_t)file,
        (uint32_t)first, (uint32_t)(first + more), .is_ambiguous = place == PLACE_AMBIGUOUS};
    if (!ph_source_map_add_function(map, function))
        return ph_fail_memory(err);
    if (map->functions.count == before)
        return ph_fail(err, PH_EFORMAT, "the source map has %s twice", PH_SHOW(symbol));
    return PH_OK;
}

ph_status ph_source_map_read(ph_cursor in, ph_source_map *out, ph_error *err)
{
    *out = (ph_source_map){0};
    size_t length;
    const char *magic = ph_get_string(&in, &length);
    if (!magic || strcmp(magic, MAGIC) != 0)
        return ph_fail(err, PH_EFORMAT,
                       "this is not a source map; `profhub push-binary` makes one");
    ph_status status = PH_OK;
    for (uint64_t left = ph_get_varint(&in); left && status == PH_OK; left--)
        status = read_file(&in, out, err);
    for (uint64_t left = ph_get_varint(&in); left && status == PH_OK; left--)
        status = read_function(&in, out, err);
    if (status == PH_OK && in.fault)
        status = cut_short(err);
    if (status == PH_OK && ph_cursor_left(&in))
        status = ph_fail(err, PH_EFORMAT, "the source map has bytes after its last function");
    if (status != PH_OK)
        ph_source_map_clear(out);
    return status;
}

void ph_source_map_clear(ph_source_map *map)
{
    for (size_t i = 0; i < map->files.count; i++)
        free(map->files.items[i].lines.items);
    free(map->files.items);
    free(map->functions.items);
    ph_arena_clear(&map->strings);
    ph_index_clear(&map->by_path);
    ph_index_clear(&map->by_guid);
    *map = (ph_source_map){0};
}
