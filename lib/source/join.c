#include "source/join.h"

#include "base/count.h"

#include <assert.h>
#include <stdlib.h>

static uint32_t copy_file(ph_source_map *into, const ph_source_file *file)
{
    assert(file && file->lines.count); /* it has a function */
    ph_source_file copy = *file;
    size_t size = file->lines.count * sizeof *file->lines.items;
    copy.lines = (ph_id_list){malloc(size), file->lines.count, file->lines.count};
    if (!copy.lines.items)
        return PH_NONE;
    memcpy(copy.lines.items, file->lines.items, size);
    return ph_source_map_add_file(into, &copy);
}

static bool have_same_lines(const ph_source_file *a, const ph_source_file *b)
{
    size_t size = a->lines.count * sizeof *a->lines.items;
    return a->lines.count == b->lines.count && (memcmp(a->md5, b->md5, sizeof a->md5) == 0 ||
                                                memcmp(a->lines.items, b->lines.items, size) == 0);
}

static bool copy_function(ph_source_map *into, const ph_source_map *from,
                          ph_source_function function)
{
    if (function.file == PH_NONE)
        return ph_source_map_add_function(into, function);
    const ph_source_file *file = &from->files.items[function.file];
    uint32_t id = ph_source_map_find_file(into, file->path);
    if (id == PH_NONE && (id = copy_file(into, file)) == PH_NONE)
        return false;
    assert(into->files.items && id < into->files.count);
    if (have_same_lines(&into->files.items[id], file)) {
        function.file = id;
        return ph_source_map_add_function(into, function);
    }
    const ph_source_function *known = ph_source_map_find(into, function.guid);
    if (known &&
        ph_source_function_digest(into, known) == ph_source_function_digest(from, &function))
        return true;
    return ph_source_map_add_function(
        into, (ph_source_function){function.symbol, function.name, PH_NONE, .is_ambiguous = true});
}

bool ph_source_map_join(ph_source_map *into, const ph_source_map *from, const ph_names *wanted)
{
    for (size_t i = 0; i < from->functions.count; i++) {
        const ph_source_function *function = &from->functions.items[i];
        bool is_wanted = !wanted || ph_names_find_guid(wanted, function->guid) != PH_NONE;
        if (is_wanted && !copy_function(into, from, *function))
            return false;
    }
    return true;
}

/* By GUID within a file, so that the order of linking does not change a part. */
static int compare_functions(const void *left, const void *right, void *closure)
{
    const ph_source_map *map = closure;
    const ph_source_function *a = &map->functions.items[*(const uint32_t *)left];
    const ph_source_function *b = &map->functions.items[*(const uint32_t *)right];
    return a->file != b->file ? ph_compare(a->file, b->file) : ph_compare(a->guid, b->guid);
}

bool ph_source_map_split(const ph_source_map *map,
                         bool (*visit)(void *closure, const ph_source_map *part), void *closure)
{
    ph_id_list order = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < map->functions.count; i++)
        ok = PH_PUSH(&order, i);
    PH_SORT(&order, compare_functions, map);
    ph_source_map part = {0};
    for (size_t i = 0; ok && i < order.count; i++) {
        const ph_source_function *function = &map->functions.items[order.items[i]];
        ok = copy_function(&part, map, *function);
        if (i + 1 < order.count && map->functions.items[order.items[i + 1]].file == function->file)
            continue;
        ok = ok && visit(closure, &part);
        ph_source_map_clear(&part);
    }
    ph_source_map_clear(&part);
    free(order.items);
    return ok;
}
