#include "source/locate.h"

#include "source/diff.h"

#include <stdlib.h>

enum {
    MAX_CANDIDATES = 64,
    /* A body is compared up to this many times its old length, and this many lines more. */
    MAX_GROWTH_FACTOR = 4,
    MAX_GROWTH_LINES = 1000,
    /* A shorter function is too likely to have a twin somewhere in the tree. */
    MIN_LINES_MOVED_AND_RENAMED = 4,
    MAX_RENAME_ATTEMPTS = 1 << 23,
};

/* The lines where a function may start now. */
typedef struct {
    uint32_t lines[MAX_CANDIDATES];
    uint32_t count;
    bool is_incomplete;
} candidates;

static uint32_t length_of(const ph_old_function *function)
{
    return function->end - function->start;
}

static const uint32_t *hashes_of(const ph_old_function *function)
{
    return function->file->old.hashes + function->start;
}

static const ph_rename *find_rename(const ph_locator *locator, ph_word new_name)
{
    ph_index_search search = {.hash = ph_hash_bytes(new_name.text, new_name.length)};
    for (uint32_t id; (id = ph_index_next(&locator->by_new_name, &search)) != PH_NONE;)
        if (ph_word_equals(locator->renames.items[id].new_name, new_name))
            return &locator->renames.items[id];
    return NULL;
}

void ph_locator_add_rename(ph_locator *locator, ph_rename rename)
{
    if (find_rename(locator, rename.new_name))
        return;
    uint32_t hash = ph_hash_bytes(rename.new_name.text, rename.new_name.length);
    locator->failed |=
        !PH_PUSH(&locator->renames, rename) ||
        !ph_index_add(&locator->by_new_name, hash, (uint32_t)locator->renames.count - 1);
}

/* The fingerprint that the line would have without the renames. `extra` may be NULL. */
static uint32_t hash_with_old_names(ph_locator *locator, const ph_outline *outline, uint32_t line,
                                    const ph_rename *extra)
{
    ph_word rest = ph_outline_bare_line(outline, line);
    const char *bare = rest.text;
    const uint8_t *text = outline->code.text.data + outline->starts[line];
    size_t copied = 0, length = rest.length;
    locator->line.size = 0;
    for (ph_word word; (word = ph_word_next(&rest)).length;) {
        bool is_extra = extra && ph_word_equals(word, extra->new_name);
        const ph_rename *rename = is_extra ? extra : find_rename(locator, word);
        if (!rename)
            continue;
        ph_put_bytes(&locator->line, text + copied, (size_t)(word.text - bare) - copied);
        ph_put_bytes(&locator->line, rename->old_name.text, rename->old_name.length);
        copied = (size_t)(rest.text - bare);
    }
    if (!copied)
        return outline->lines.hashes[line];
    ph_put_bytes(&locator->line, text + copied, length - copied);
    locator->failed |= locator->line.failed;
    return ph_fingerprint_of(locator->line.data, locator->line.size);
}

static bool is_unchanged_at(const ph_old_function *function, const ph_outline *outline,
                            uint32_t line)
{
    return length_of(function) <= outline->lines.count - line &&
           memcmp(hashes_of(function), outline->lines.hashes + line,
                  length_of(function) * sizeof(uint32_t)) == 0;
}

/* The line after the function, if it starts at `line` now; PH_NONE if no function starts there. */
static uint32_t end_at(const ph_old_function *function, const ph_outline *outline, uint32_t line)
{
    if (is_unchanged_at(function, outline, line))
        return line + length_of(function);
    uint32_t end = ph_outline_body_end(outline, line);
    uint32_t limit = line + MAX_GROWTH_FACTOR * length_of(function) + MAX_GROWTH_LINES;
    return end == PH_NONE || end < limit ? end : limit;
}

const uint32_t *ph_pair_function(ph_locator *locator, const ph_old_function *function,
                                 ph_function_place place)
{
    const ph_outline *outline = &place.file->new;
    uint32_t end = end_at(function, outline, place.line), length = length_of(function);
    uint32_t count = end == PH_NONE ? 1 : end - place.line;
    if (!PH_RESERVE(&locator->partners, length) || !PH_RESERVE(&locator->hashes, count)) {
        locator->failed = true;
        return NULL;
    }
    uint32_t *hashes = locator->hashes.items, *partners = locator->partners.items;
    ph_rename rename = {ph_word_of(function->name), place.new_name};
    const ph_rename *own = place.new_name.text ? &rename : NULL;
    for (uint32_t i = 0; i < count; i++) {
        hashes[i] = outline->lines.hashes[place.line + i];
        if ((locator->renames.count || own) &&
            ph_line_table_find(&function->file->old, hashes[i]) == PH_NONE)
            hashes[i] = hash_with_old_names(locator, outline, place.line + i, own);
    }
    ph_diff_input input = {hashes_of(function), hashes, outline->weights + place.line, length,
                           count};
    if (!ph_diff_lines(&input, partners)) {
        locator->failed = true;
        return NULL;
    }
    for (uint32_t i = 0; i < length; i++)
        if (partners[i] != PH_NONE)
            partners[i] += place.line;
    return partners;
}

const uint32_t *ph_pair_file(ph_locator *locator, ph_file_versions *file)
{
    if (file->partners)
        return file->partners;
    ph_diff_input input = {file->old.hashes, file->new.lines.hashes, file->new.weights,
                           file->old.count, file->new.lines.count};
    file->partners = calloc(file->old.count + 1, sizeof *file->partners);
    if (!file->partners || !ph_diff_lines(&input, file->partners)) {
        free(file->partners);
        file->partners = NULL;
        locator->failed = true;
    }
    return file->partners;
}

static void add_candidate(candidates *found, uint32_t line)
{
    if (found->count < MAX_CANDIDATES)
        found->lines[found->count++] = line;
    else
        found->is_incomplete = true;
}

static bool has_word(const ph_outline *outline, uint32_t line, const char *name)
{
    ph_word rest = ph_outline_bare_line(outline, line), word;
    while ((word = ph_word_next(&rest)).length && !ph_word_equals(word, ph_word_of(name))) {
    }
    return word.length;
}

static bool may_start_at(const ph_old_function *function, const ph_outline *outline, uint32_t line)
{
    /* After #line, the line that the debug info gave may be any line at all. */
    return end_at(function, outline, line) != PH_NONE &&
           (!outline->is_renumbered || has_word(outline, line, function->name));
}

/* Lines that are the same as the function's first, and new definitions of its name. A definition
 * whose first line the old file had too is another function, such as an overload. */
static candidates find_candidates(const ph_old_function *function, const ph_file_versions *file)
{
    const ph_outline *outline = &file->new;
    uint32_t head = hashes_of(function)[0];
    candidates found = {.is_incomplete =
                            ph_line_table_copies(&outline->lines, head) > MAX_CANDIDATES};
    for (uint32_t line = ph_line_table_find(&outline->lines, head);
         line != PH_NONE && !found.is_incomplete; line = outline->lines.next[line])
        if (may_start_at(function, outline, line))
            add_candidate(&found, line);

    uint32_t id = ph_outline_find(outline, function->name);
    for (int left = MAX_CANDIDATES; left && id != PH_NONE; left--) {
        const ph_definition *definition = &outline->definitions.items[id];
        uint32_t hash = outline->lines.hashes[definition->line];
        if (!definition->is_class && hash != head &&
            ph_line_table_find(&file->old, hash) == PH_NONE)
            add_candidate(&found, definition->line);
        id = definition->next;
    }
    found.is_incomplete |= id != PH_NONE;
    return found;
}

/* How many of the function's lines the diff of the whole file puts in the body at `line`. In a body
 * that differs, the first line and common lines do not count: any candidate has those. */
static uint32_t count_votes(const ph_old_function *function, const uint32_t *partners,
                            uint32_t line)
{
    const ph_outline *outline = &function->file->new;
    uint32_t end = end_at(function, outline, line), votes = 0;
    bool is_unchanged = is_unchanged_at(function, outline, line);
    for (uint32_t i = function->start; end != PH_NONE && i < function->end; i++)
        if (partners[i] >= line && partners[i] < end)
            votes += (is_unchanged || i > function->start) &&
                     outline->weights[partners[i]] > PH_LINE_COMMON;
    return votes;
}

/* Overloads, lambdas and copies under other branches of an #if are told apart by their own lines
 * and by the lines around them. */
static uint32_t choose_by_context(ph_locator *locator, const ph_old_function *function,
                                  const candidates *found)
{
    const uint32_t *partners = ph_pair_file(locator, function->file);
    if (!partners)
        return PH_NONE;
    if (found->is_incomplete) {
        uint32_t line = partners[function->start];
        bool fits = line != PH_NONE && may_start_at(function, &function->file->new, line);
        return fits ? line : PH_NONE;
    }
    uint32_t best = PH_NONE, most = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        uint32_t votes = count_votes(function, partners, found->lines[i]);
        if (votes && votes >= most)
            best = votes > most ? found->lines[i] : PH_NONE;
        most = votes > most ? votes : most;
    }
    return best;
}

ph_function_place ph_locate_in_own_file(ph_locator *locator, const ph_old_function *function)
{
    ph_file_versions *file = function->file;
    candidates found = find_candidates(function, file);
    uint32_t head = hashes_of(function)[0], line = PH_NONE;
    uint32_t old_copies = ph_line_table_copies(&file->old, head);
    /* With as many copies of the first line as before, the others are declarations. */
    if (found.count == 1 && !found.is_incomplete &&
        (old_copies == 1 || old_copies == ph_line_table_copies(&file->new.lines, head)))
        line = found.lines[0];
    else if (found.count || found.is_incomplete)
        line = choose_by_context(locator, function, &found);
    return (ph_function_place){.file = line == PH_NONE ? NULL : file, .line = line};
}

/* Twice the lines that are paired, common lines aside, and one more if all lines are. 0 unless more
 * than half of the lines are paired. */
static uint32_t score_at(ph_locator *locator, const ph_old_function *function,
                         ph_function_place place)
{
    const uint32_t *partners = ph_pair_function(locator, function, place);
    uint32_t paired = 0, distinct = 0, length = length_of(function);
    for (uint32_t i = 0; partners && i < length; i++) {
        if (partners[i] != PH_NONE) {
            paired++;
            distinct += place.file->new.weights[partners[i]] > PH_LINE_COMMON;
        }
    }
    return distinct && 2 * paired > length ? 2 * distinct + (paired == length) : 0;
}

ph_function_place ph_locate_moved(ph_locator *locator, const ph_old_function *function,
                                  ph_file_versions *file)
{
    ph_function_place best = {0};
    candidates found = find_candidates(function, file);
    for (uint32_t i = 0; i < found.count && !found.is_incomplete; i++) {
        ph_function_place place = {.file = file, .line = found.lines[i]};
        if (ph_line_table_find(&file->old, file->new.lines.hashes[place.line]) != PH_NONE)
            continue;
        place.score = score_at(locator, function, place);
        if (place.score > best.score)
            best = place;
        else if (place.score == best.score)
            best.file = NULL;
    }
    return best;
}

static bool is_renamed_to(ph_locator *locator, const ph_old_function *function,
                          const ph_outline *outline, const ph_definition *definition)
{
    ph_rename rename = {ph_word_of(function->name), definition->name};
    if (length_of(function) > outline->lines.count - definition->line)
        return false;
    for (uint32_t i = 0; i < length_of(function); i++) {
        uint32_t line = definition->line + i, hash = hashes_of(function)[i];
        locator->rename_attempts++;
        if ((i == 0 || outline->lines.hashes[line] != hash) &&
            hash_with_old_names(locator, outline, line, &rename) != hash)
            return false;
    }
    return true;
}

ph_function_place ph_locate_renamed(ph_locator *locator, const ph_old_function *function,
                                    ph_file_versions *file)
{
    const ph_outline *outline = &file->new;
    ph_function_place found = {0};
    if (file != function->file && length_of(function) < MIN_LINES_MOVED_AND_RENAMED)
        return found;
    for (size_t i = 0; i < outline->definitions.count; i++) {
        if (locator->rename_attempts++ > MAX_RENAME_ATTEMPTS)
            return (ph_function_place){0};
        const ph_definition *definition = &outline->definitions.items[i];
        uint32_t hash = outline->lines.hashes[definition->line];
        if (definition->is_class || hash == hashes_of(function)[0] ||
            ph_line_table_find(&file->old, hash) != PH_NONE ||
            !is_renamed_to(locator, function, outline, definition))
            continue;
        if (found.file)
            return (ph_function_place){.score = found.score};
        /* Any function that has kept its name is a better match. */
        found = (ph_function_place){file, definition->line, definition->name, .score = 1};
    }
    return found;
}

void ph_locator_clear(ph_locator *locator)
{
    free(locator->renames.items);
    ph_index_clear(&locator->by_new_name);
    free(locator->partners.items);
    free(locator->hashes.items);
    ph_buffer_clear(&locator->line);
    *locator = (ph_locator){0};
}

void ph_file_versions_clear(ph_file_versions *file)
{
    ph_line_table_clear(&file->old);
    ph_outline_clear(&file->new);
    free(file->first_lines.items);
    free(file->partners);
    *file = (ph_file_versions){0};
}
