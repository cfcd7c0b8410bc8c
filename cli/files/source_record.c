#include "cli/files/source_record.h"

#include "base/count.h"
#include "cli/files/source_check.h"
#include "cli/files/source_paths.h"
#include "common/memory.h"
#include "model/names.h"

#include <stdlib.h>
#include <sys/param.h>

/* Beside the statuses of a file that cannot be read. */
enum { ELSEWHERE = PH_SOURCE_UNREADABLE + 1, RENUMBERED, DIFFERENT, PROBLEMS };

typedef struct {
    char *first; /* in words */
    size_t files;
} problem;

typedef struct {
    const ph_debug_sources *sources;
    const ph_source_tree *tree;
    const char *binary;
    ph_source_record out;
    problem problems[PROBLEMS];
    ph_id_list unrecorded; /* functions that have no lines, and are not the system's */
} recorder;

/* One file, and the functions that start in it. */
typedef struct {
    const ph_debug_file_entry *entry;
    const char *path; /* in the tree, or NULL */
    const uint32_t *functions;
    size_t count;
    uint32_t id; /* in the map, or PH_NONE */
    ph_buffer text;
    PH_ARRAY(const char *) lines;
    bool is_renumbered;
} file_at_hand;

static void note(recorder *r, size_t kind, char *words)
{
    if (r->problems[kind].files++)
        free(words);
    else
        r->problems[kind].first = words;
}

static void cut_into_lines(file_at_hand *file)
{
    ph_buffer_text(&file->text);
    char *text = (char *)file->text.data;
    for (size_t start = 0, end; start < file->text.size; start = end + 1) {
        for (end = start; end < file->text.size && text[end] != '\n' && text[end] != '\r';)
            end++;
        bool is_crlf = text[end] == '\r' && text[end + 1] == '\n';
        text[end] = '\0';
        end += is_crlf;
        PH_APPEND(&file->lines, text + start);
        file->is_renumbered |= ph_source_line_renumbers(text + start);
    }
}

static void read_file(recorder *r, file_at_hand *file)
{
    const char *tree = r->tree->name;
    if (!file->path) {
        if (!ph_is_system_source(file->entry->path))
            note(r, ELSEWHERE, ph_sprintf("%s is outside %s", file->entry->path, tree));
        return;
    }
    ph_source_status status = ph_source_tree_read(r->tree, file->path, &file->text);
    if (status != PH_SOURCE_READ) {
        note(r, status, ph_source_tree_problem(r->tree, file->path, status));
        return;
    }
    if (file->entry->has_md5 && !ph_source_has_md5(&file->text, file->entry->md5)) {
        note(r, DIFFERENT,
             ph_sprintf("%s in %s is not the file that %s was compiled from: its MD5 differs",
                        file->path, tree, r->binary));
        return;
    }
    file->id = ph_source_map_find_file(&r->out.map, file->path);
    if (file->id == PH_NONE) {
        file->id = ph_source_map_add_text(&r->out.map, file->path, (const char *)file->text.data,
                                          file->text.size);
        must(file->id != PH_NONE);
        r->out.unverified_files += !file->entry->has_md5;
    }
    cut_into_lines(file);
}

static bool starts_at_its_line(const file_at_hand *file, const ph_id_list *fingerprints,
                               const ph_debug_function *function)
{
    size_t index = function->first_line - 1;
    if (index >= MIN(file->lines.count, fingerprints->count))
        return false;
    if (!file->is_renumbered && (file->entry->has_md5 || function->is_artificial))
        return true;
    ph_start_evidence evidence = ph_source_line_starts(file->lines.items[index], function->name);
    return fingerprints->items[index] != PH_BLANK_LINE &&
           (evidence == PH_START_NAMED || (evidence == PH_START_POSSIBLE && !file->is_renumbered));
}

static void note_misplaced(recorder *r, const file_at_hand *file, const ph_debug_function *function)
{
    if (file->is_renumbered || file->entry->has_md5)
        note(r, RENUMBERED,
             ph_sprintf("%s has #line directives, as a generated file does, so %s is not at the "
                        "line that the debug info gives",
                        file->path, function->name));
    else
        note(r, DIFFERENT,
             ph_sprintf("%s in %s is not the file that %s was compiled from: %s does not start at "
                        "line %u",
                        file->path, r->tree->name, r->binary, function->name,
                        function->first_line));
}

static void record_file(recorder *r, file_at_hand *file)
{
    read_file(r, file);
    bool has_misplaced = false;
    for (size_t i = 0; i < file->count; i++) {
        const ph_debug_function *from = &r->sources->functions.items[file->functions[i]];
        ph_source_function function = {from->symbol, from->name, .file = PH_NONE};
        const ph_id_list *lines =
            file->id == PH_NONE ? NULL : &r->out.map.files.items[file->id].lines;
        if (lines && starts_at_its_line(file, lines, from)) {
            function.file = file->id;
            function.first_line = from->first_line;
            function.last_line = (uint32_t)MIN(from->last_line, lines->count);
        } else if (file->path || !ph_is_system_source(file->entry->path)) {
            if (lines && !has_misplaced)
                note_misplaced(r, file, from);
            has_misplaced = true;
            PH_APPEND(&r->unrecorded, file->functions[i]);
            continue;
        }
        must(ph_source_map_add_function(&r->out.map, function));
    }
    ph_buffer_clear(&file->text);
    free((void *)file->lines.items);
}

/* A function in the map counts as unchanged if it has no file. So these stay out of the map, unless
 * they make the symbol of another function ambiguous. */
static void mark_shared_symbols(recorder *r)
{
    for (size_t i = 0; i < r->unrecorded.count; i++) {
        const ph_debug_function *from = &r->sources->functions.items[r->unrecorded.items[i]];
        if (ph_source_map_find(&r->out.map, ph_guid_of(from->symbol, strlen(from->symbol))))
            must(ph_source_map_add_function(
                &r->out.map, (ph_source_function){from->symbol, from->name, .file = PH_NONE}));
    }
    free(r->unrecorded.items);
}

static int compare_places(const void *left, const void *right, void *closure)
{
    const ph_debug_sources *sources = closure;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const ph_debug_function *a = &sources->functions.items[i], *b = &sources->functions.items[j];
    int order = ph_compare(a->file, b->file);
    order = order ? order : ph_compare(a->first_line, b->first_line);
    return order ? order : ph_compare(i, j);
}

static void record_files(recorder *r)
{
    const ph_debug_sources *sources = r->sources;
    ph_source_paths paths = ph_source_paths_in_tree(sources, r->tree);
    ph_id_list order = {0};
    for (uint32_t i = 0; i < sources->functions.count; i++)
        PH_APPEND(&order, i);
    PH_SORT(&order, compare_places, sources);
    for (size_t start = 0, end = 0; start < order.count; start = end) {
        uint32_t id = sources->functions.items[order.items[start]].file;
        while (end < order.count && sources->functions.items[order.items[end]].file == id)
            end++;
        record_file(r, &(file_at_hand){&sources->files.items[id], paths.items[id],
                                       order.items + start, end - start, .id = PH_NONE});
    }
    free(order.items);
    ph_source_paths_clear(&paths);
}

static char *describe(const problem *found, const char *ending)
{
    if (found->files == 1)
        return ph_sprintf("%s%s", found->first, ending);
    return ph_sprintf("%s (likewise %zu more file%s)%s", found->first, found->files - 1,
                      found->files == 2 ? "" : "s", ending);
}

static char *explain_empty_map(const recorder *r)
{
    for (size_t kind = 0; kind < ELSEWHERE; kind++)
        if (r->problems[kind].files)
            return describe(&r->problems[kind], "");
    if (!r->sources->functions.count)
        return ph_sprintf("the debug info of %s gives the first line of no function", r->binary);
    return ph_sprintf("%s has none of the source files of %s, such as %s", r->tree->name, r->binary,
                      r->sources->files.items[r->sources->functions.items[0].file].path);
}

ph_source_record ph_source_record_make(const ph_debug_sources *sources, const ph_source_tree *tree,
                                       const char *binary)
{
    recorder r = {sources, tree, .binary = binary};
    record_files(&r);
    mark_shared_symbols(&r);
    r.out.is_elsewhere = !r.problems[DIFFERENT].files && !r.out.map.files.count;
    if (r.problems[DIFFERENT].files)
        r.out.refusal = describe(&r.problems[DIFFERENT], "");
    else if (r.out.is_elsewhere)
        r.out.refusal = explain_empty_map(&r);
    for (size_t kind = 0; kind < PROBLEMS; kind++) {
        if (r.problems[kind].files && !r.out.refusal)
            PH_APPEND(&r.out.warnings,
                      describe(&r.problems[kind], "; the samples of such functions cannot be "
                                                  "carried to changed source"));
        free(r.problems[kind].first);
    }
    return r.out;
}

void ph_source_record_clear(ph_source_record *record)
{
    ph_source_map_clear(&record->map);
    for (size_t i = 0; i < record->warnings.count; i++)
        free(record->warnings.items[i]);
    free((void *)record->warnings.items);
    free(record->refusal);
}
