#include "source/plan.h"

#include "base/digest.h"
#include "source/identity.h"
#include "source/runs.h"
#include "source/symbols.h"

#include <stdlib.h>

/* A renamed function that calls another is found in the round after its callee. */
enum { RENAME_ROUNDS = 4 };

/* The symbols that share their source, such as the instances of a template. */
typedef struct {
    const uint32_t *symbols; /* indexes into the map's functions */
    size_t symbol_count;
    ph_old_function old;
    ph_function_place place;
} definition;

typedef struct {
    const ph_source_map *map;
    const ph_new_tree *tree;
    ph_line_moves *out;
    size_t files_searched;
    bool has_unsearched_files;
    ph_locator locator;
    ph_id_list sorted;       /* the map's functions that have a file, by their place */
    ph_file_versions *files; /* for each of the map's; without a path until it has been read */
    PH_ARRAY(ph_file_versions *) searched; /* the other files that something was found in */
    PH_ARRAY(definition) definitions;      /* of the files that have changed */
    ph_id_list missing;                    /* definitions that are not in their own file */
    PH_ARRAY(const char *) lost_lambdas;   /* symbols that may be another lambda's now */
    ph_buffer text, symbol;
} planner;

/* Records a lack of memory. */
static bool check(planner *p, bool ok)
{
    p->locator.failed |= !ok;
    return ok;
}

static const char *keep_string(planner *p, const char *text)
{
    char *copy = ph_arena_alloc(&p->out->strings, strlen(text) + 1);
    return check(p, copy) ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static const ph_source_function *function_at(const planner *p, uint32_t index)
{
    return &p->map->functions.items[index];
}

static int compare_places(const ph_source_function *a, const ph_source_function *b)
{
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    if (a->first_line != b->first_line)
        return a->first_line < b->first_line ? -1 : 1;
    return strcmp(a->name, b->name);
}

static int by_place(const void *a, const void *b, void *closure)
{
    return compare_places(function_at(closure, *(const uint32_t *)a),
                          function_at(closure, *(const uint32_t *)b));
}

/* Lists a function that is as it was, or gone. */
static void add_plain_move(planner *p, const ph_source_function *function, ph_function_fate fate,
                           const char *path)
{
    ph_function_move move = {.guid = function->guid, .fate = fate, .new_path = path};
    if (path)
        move.old_first_line = move.new_first_line = function->first_line;
    check(p, PH_PUSH(&p->out->functions, move));
}

static bool have_same_lines(const ph_line_table *a, const ph_line_table *b)
{
    return a->count == b->count && !memcmp(a->hashes, b->hashes, a->count * sizeof *a->hashes) &&
           !memcmp(a->numbers, b->numbers, a->count * sizeof *a->numbers);
}

/* Fills in the versions from the text that was just read, unless no line has changed or moved. */
static bool load_if_changed(planner *p, const ph_source_file *old, ph_file_versions *file)
{
    const char *text = p->text.size ? (const char *)p->text.data : "";
    uint8_t md5[MD5_DIGEST_SIZE];
    ph_md5_of(text, p->text.size, md5);
    if (memcmp(md5, old->md5, sizeof md5) == 0 ||
        !check(p, ph_line_table_init(&file->old, &old->lines) &&
                      ph_outline_init(&file->new, old->path, text, p->text.size)))
        return false;
    if (!have_same_lines(&file->old, &file->new.lines))
        return true;
    ph_file_versions_clear(file);
    return false;
}

static void add_definition(planner *p, ph_file_versions *file, const uint32_t *symbols,
                           size_t count)
{
    const ph_source_function *first = function_at(p, symbols[0]);
    uint32_t start = ph_line_table_at(&file->old, first->first_line), last = first->first_line;
    for (size_t i = 0; i < count; i++)
        if (function_at(p, symbols[i])->last_line > last)
            last = function_at(p, symbols[i])->last_line;
    if (start == file->old.count || file->old.numbers[start] != first->first_line) {
        for (size_t i = 0; i < count; i++)
            add_plain_move(p, function_at(p, symbols[i]), PH_FUNCTION_GONE, NULL);
        return;
    }
    definition d = {symbols, count,
                    .old = {first->name, file, start, ph_line_table_at(&file->old, last + 1)}};
    d.place = ph_locate_in_own_file(&p->locator, &d.old);
    if (check(p, PH_PUSH(&p->definitions, d)) && !d.place.file)
        check(p, PH_PUSH(&p->missing, (uint32_t)p->definitions.count - 1));
}

/* `symbols` are all the functions of one file. */
static void plan_file(planner *p, const uint32_t *symbols, size_t count)
{
    uint32_t index = function_at(p, symbols[0])->file;
    const ph_source_file *old = &p->map->files.items[index];
    ph_file_versions *file = &p->files[index];
    ph_tree_file_status status = p->tree->read(p->tree->closure, old->path, true, &p->text);
    bool has_changed =
        status == PH_TREE_FILE_READ && check(p, !p->text.failed) && load_if_changed(p, old, file);
    if (status == PH_TREE_FILE_MISSING)
        has_changed = check(p, ph_line_table_init(&file->old, &old->lines));
    file->path = keep_string(p, old->path);
    if (status == PH_TREE_FILE_UNKNOWN || p->locator.failed)
        return;
    for (size_t i = 0; i < count && !has_changed; i++)
        add_plain_move(p, function_at(p, symbols[i]), PH_FUNCTION_KEPT, file->path);
    for (size_t i = 0; i < count && has_changed; i++)
        check(p, PH_PUSH(&file->first_lines, function_at(p, symbols[i])->first_line));
    for (size_t start = 0, end = 0; start < count && has_changed; start = end) {
        while (end < count && by_place(&symbols[start], &symbols[end], p) == 0)
            end++;
        add_definition(p, file, symbols + start, end - start);
    }
}

static void plan_files(planner *p)
{
    for (uint32_t i = 0; i < p->map->functions.count; i++) {
        const ph_source_function *function = function_at(p, i);
        if (function->file != PH_NONE)
            check(p, PH_PUSH(&p->sorted, i));
        else if (!function->is_ambiguous)
            add_plain_move(p, function, PH_FUNCTION_KEPT, NULL);
    }
    PH_SORT(&p->sorted, by_place, p);
    const uint32_t *sorted = p->sorted.items;
    for (size_t start = 0, end = 0; start < p->sorted.count && !p->locator.failed; start = end) {
        while (end < p->sorted.count &&
               function_at(p, sorted[end])->file == function_at(p, sorted[start])->file)
            end++;
        plan_file(p, sorted + start, end - start);
    }
}

static definition *missing_at(const planner *p, size_t index)
{
    return &p->definitions.items[p->missing.items[index]];
}

static int by_new_place(const void *a, const void *b, void *closure)
{
    const planner *p = closure;
    const ph_function_place *x = &p->definitions.items[*(const uint32_t *)a].place;
    const ph_function_place *y = &p->definitions.items[*(const uint32_t *)b].place;
    if (!x->file || !y->file)
        return (x->file != NULL) - (y->file != NULL);
    int order = strcmp(x->file->path, y->file->path);
    return order ? order : (x->line > y->line) - (x->line < y->line);
}

/* Takes the functions that have been found off the list, and learns their new names. Where two
 * claim the same place under a new name, neither gets it. Returns whether the list got shorter. */
static bool accept_found(planner *p)
{
    PH_SORT(&p->missing, by_new_place, p);
    uint32_t *ids = p->missing.items;
    size_t count = p->missing.count;
    p->missing.count = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && by_new_place(&ids[start], &ids[end], p) == 0)
            end++;
        for (size_t i = start; i < end; i++) {
            definition *d = missing_at(p, i);
            if (!d->place.file || (end - start > 1 && d->place.new_name.length)) {
                d->place = (ph_function_place){0};
                ids[p->missing.count++] = ids[i];
            } else if (d->place.new_name.length) {
                ph_locator_add_rename(&p->locator,
                                      (ph_rename){ph_word_of(d->old.name), d->place.new_name});
            }
        }
    }
    return p->missing.count < count;
}

static void find_renamed_in_own_files(planner *p)
{
    for (int round = 0; round < RENAME_ROUNDS; round++) {
        for (size_t i = 0; i < p->missing.count; i++) {
            definition *d = missing_at(p, i);
            d->place = ph_locate_renamed(&p->locator, &d->old, d->old.file);
        }
        if (!accept_found(p))
            break;
    }
}

/* Returns whether the file is the best place so far for some function. */
static bool search_file(planner *p, ph_file_versions *file)
{
    bool is_used = false;
    for (size_t i = 0; i < p->missing.count && file->new.lines.count; i++) {
        definition *d = missing_at(p, i);
        if (d->old.file == file)
            continue;
        ph_function_place place = ph_locate_moved(&p->locator, &d->old, file);
        if (!place.score && d->place.score <= 1)
            place = ph_locate_renamed(&p->locator, &d->old, file);
        if (place.score > d->place.score) {
            d->place = place;
            is_used = true;
        } else if (place.score == d->place.score) {
            d->place.file = NULL;
        }
    }
    return is_used;
}

/* Returns the bytes that were read. */
static size_t search_path(planner *p, const char *path)
{
    uint32_t index = ph_source_map_find_file(p->map, path);
    if ((index != PH_NONE && p->files[index].path) ||
        p->tree->read(p->tree->closure, path, false, &p->text) != PH_TREE_FILE_READ ||
        !check(p, !p->text.failed))
        return 0;
    p->files_searched++;
    ph_file_versions *file = calloc(1, sizeof *file);
    if (!check(p, file))
        return 0;
    bool is_loaded =
        index == PH_NONE
            ? check(p, ph_outline_init(&file->new, path, (const char *)p->text.data, p->text.size))
            : load_if_changed(p, &p->map->files.items[index], file);
    if (is_loaded && check(p, PH_RESERVE(&p->searched, p->searched.count + 1)) &&
        search_file(p, file)) {
        file->path = keep_string(p, path);
        p->searched.items[p->searched.count++] = file;
    } else {
        ph_file_versions_clear(file);
        free(file);
    }
    return p->text.size;
}

static uint32_t hash_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    return ph_hash_bytes(path, slash ? (size_t)(slash - path) : 0);
}

static bool has_hash(const ph_index *set, uint32_t hash)
{
    return ph_index_next(set, &(ph_index_search){.hash = hash}) != PH_NONE;
}

/* The directories that functions have left come first, as the limits may cut the search short. */
static void search_tree(planner *p)
{
    for (size_t i = 0; i < p->map->files.count; i++)
        search_file(p, &p->files[i]);
    ph_index near = {0};
    for (size_t i = 0; i < p->missing.count; i++) {
        uint32_t hash = hash_directory(missing_at(p, i)->old.file->path);
        check(p, has_hash(&near, hash) || ph_index_add(&near, hash, 0));
    }
    size_t count = 0, bytes = 0;
    const char *const *paths = p->tree->list(p->tree->closure, &count);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count && !p->locator.failed; i++) {
            if (has_hash(&near, hash_directory(paths[i])) != (pass == 0))
                continue;
            if (bytes < PH_SEARCH_BYTES_MAX && p->files_searched < PH_SEARCH_FILES_MAX)
                bytes += search_path(p, paths[i]);
            else
                p->has_unsearched_files = true;
        }
    }
    ph_index_clear(&near);
    if (!p->locator.failed)
        accept_found(p);
}

/* False if the function has a new name, and its symbol cannot be told. */
static bool set_new_symbol(planner *p, const definition *d, const char *symbol,
                           ph_function_move *move)
{
    p->symbol.size = 0;
    if (!d->place.new_name.length)
        ph_put_string(&p->symbol, symbol);
    else if (!ph_put_renamed_symbol(&p->symbol, symbol, d->old.name, d->place.new_name))
        return false;
    ph_put_bytes(&p->symbol, "", 1);
    if (d->place.file != d->old.file)
        ph_move_unique_suffix(&p->symbol, p->tree->root, d->old.file->path, d->place.file->path);
    if (check(p, !p->symbol.failed) && strcmp((const char *)p->symbol.data, symbol) != 0)
        move->new_symbol = keep_string(p, (const char *)p->symbol.data);
    return true;
}

static void add_moves(planner *p, const definition *d)
{
    const char *symbol = function_at(p, d->symbols[0])->symbol;
    bool is_lambda = ph_is_lambda(symbol, d->old.name);
    bool is_found =
        d->place.file && (!is_lambda || ph_lambda_keeps_number(&p->locator, &d->old, d->place));
    ph_function_move shared = {0};
    if (is_found) {
        ph_move_from_place(&p->locator, &d->old, symbol, d->place, &shared);
        shared.is_symbol_unsure = ph_symbol_may_differ(&p->locator, &d->old, symbol, d->place);
    } else if (is_lambda) {
        check(p, PH_PUSH(&p->lost_lambdas, symbol));
    }
    for (size_t i = 0; i < d->symbol_count; i++) {
        const ph_source_function *function = function_at(p, d->symbols[i]);
        ph_function_move move = shared;
        move.guid = function->guid;
        move.runs.items = NULL;
        move.runs.capacity = 0;
        if (!is_found || !set_new_symbol(p, d, function->symbol, &move)) {
            add_plain_move(p, function, PH_FUNCTION_GONE, NULL);
        } else if (check(p, PH_RESERVE(&move.runs, move.runs.count) &&
                                PH_PUSH(&p->out->functions, move))) {
            for (size_t run = 0; run < move.runs.count; run++)
                move.runs.items[run] = shared.runs.items[run];
        } else {
            free(move.runs.items);
        }
    }
    free(shared.runs.items);
}

/* The instance of a template for a lambda has the lambda's number too, in whatever file it is. */
static void drop_users_of_lost_lambdas(planner *p)
{
    for (size_t i = 0; i < p->out->functions.count && p->lost_lambdas.count; i++) {
        ph_function_move *move = &p->out->functions.items[i];
        const ph_source_function *function = ph_source_map_find(p->map, move->guid);
        if (!ph_symbol_has_lambda_type(function->symbol) ||
            (function->file != PH_NONE && ph_is_lambda(function->symbol, function->name)))
            continue;
        for (size_t k = 0; k < p->lost_lambdas.count && move->fate != PH_FUNCTION_GONE; k++) {
            if (ph_symbol_may_use_lambda(function->symbol, p->lost_lambdas.items[k])) {
                free(move->runs.items);
                *move = (ph_function_move){.guid = function->guid, .fate = PH_FUNCTION_GONE};
            }
        }
    }
}

static void clear_planner(planner *p)
{
    for (size_t i = 0; p->files && i < p->map->files.count; i++)
        ph_file_versions_clear(&p->files[i]);
    for (size_t i = 0; i < p->searched.count; i++) {
        ph_file_versions_clear(p->searched.items[i]);
        free(p->searched.items[i]);
    }
    free(p->files);
    free((void *)p->searched.items);
    free(p->sorted.items);
    free(p->definitions.items);
    free(p->missing.items);
    free((void *)p->lost_lambdas.items);
    ph_buffer_clear(&p->text);
    ph_buffer_clear(&p->symbol);
    ph_locator_clear(&p->locator);
}

ph_status ph_plan_moves(const ph_source_map *map, const ph_new_tree *tree, ph_line_moves *out,
                        bool *is_cut_short, ph_error *err)
{
    *out = (ph_line_moves){0};
    planner p = {map, tree, out, .files = calloc(map->files.count + 1, sizeof *p.files)};
    if (check(&p, p.files))
        plan_files(&p);
    if (!p.locator.failed)
        find_renamed_in_own_files(&p);
    if (!p.locator.failed && p.missing.count)
        search_tree(&p);
    for (size_t i = 0; i < p.definitions.count && !p.locator.failed; i++)
        add_moves(&p, &p.definitions.items[i]);
    drop_users_of_lost_lambdas(&p);
    bool failed = p.locator.failed;
    if (is_cut_short)
        *is_cut_short = p.has_unsearched_files && p.missing.count;
    clear_planner(&p);
    if (failed) {
        ph_line_moves_clear(out);
        return ph_fail_memory(err);
    }
    ph_line_moves_sort(out);
    return PH_OK;
}
