#include "source/runs.h"

/* How far from a constructor the initializers of its class's members are looked for. */
enum { MAX_MEMBER_DISTANCE = 2000 };

typedef struct {
    ph_locator *locator;
    const ph_old_function *function;
    ph_function_place place;
    ph_function_move *move;
    bool has_changed; /* some line has another offset, or none */
} mover;

/* Takes the old lines in ascending order. A run never spans a blank line: samples at that offset
 * are of another file, which the function's body includes. */
static void add_line(mover *m, uint32_t old_line, uint32_t new_line)
{
    if (new_line == PH_NONE) {
        m->has_changed = true;
        return;
    }
    ph_function_move *move = m->move;
    int32_t from =
        (int32_t)m->function->file->old.numbers[old_line] - (int32_t)move->old_first_line;
    int32_t to =
        (int32_t)m->place.file->new.lines.numbers[new_line] - (int32_t)move->new_first_line;
    m->has_changed |= from != to;
    if (move->runs.count) {
        ph_line_run *last = &move->runs.items[move->runs.count - 1];
        int32_t length = (int32_t)last->length;
        if (last->old_offset + length == from && last->new_offset + length == to) {
            last->length++;
            return;
        }
    }
    m->locator->failed |= !PH_PUSH(&move->runs, (ph_line_run){from, to, 1});
}

static bool is_constructor(const char *symbol)
{
    return strncmp(symbol, "_Z", 2) == 0 && (strstr(symbol, "C1E") || strstr(symbol, "C2E") ||
                                             strstr(symbol, "C1I") || strstr(symbol, "C2I"));
}

/* The new lines [start, end). */
typedef struct {
    uint32_t start, end;
} line_range;

/* The class that has the function's name, if the file has exactly one. */
static line_range find_class(const mover *m)
{
    const ph_outline *outline = &m->place.file->new;
    line_range found = {0};
    uint32_t id = ph_outline_find(outline, m->function->name);
    for (int left = MAX_MEMBER_DISTANCE; left && id != PH_NONE; left--) {
        const ph_definition *definition = &outline->definitions.items[id];
        if (definition->is_class && found.end)
            return (line_range){0};
        if (definition->is_class)
            found = (line_range){definition->line, ph_outline_body_end(outline, definition->line)};
        id = definition->next;
    }
    return found.end == PH_NONE ? (line_range){0} : found;
}

static bool may_initialize(ph_word line)
{
    return memchr(line.text, '=', line.length) || memmem(line.text, line.length, "};", 2);
}

/* A constructor has the code of "int size = 0;" in its class, on lines outside its own body. */
static void add_members(mover *m, line_range class, line_range body, uint32_t from, uint32_t to)
{
    const uint32_t *partners = class.end ? ph_pair_file(m->locator, m->place.file) : NULL;
    for (uint32_t line = from; partners && line < to; line++) {
        uint32_t partner = partners[line];
        if (partner >= class.start && partner < class.end &&
            (partner < body.start || partner >= body.end) &&
            may_initialize(ph_outline_bare_line(&m->place.file->new, partner)))
            add_line(m, line, partner);
    }
}

void ph_move_from_place(ph_locator *locator, const ph_old_function *function, const char *symbol,
                        ph_function_place place, ph_function_move *move)
{
    const ph_line_table *old = &function->file->old;
    move->old_first_line = old->numbers[function->start];
    move->new_first_line = place.file->new.lines.numbers[place.line];
    move->new_path = place.file->path;
    mover m = {locator, function, place, move, move->old_first_line != move->new_first_line};
    const uint32_t *partners = ph_pair_function(locator, function, place);
    if (!partners)
        return;

    line_range class = {0}, body = {place.line, place.line + 1};
    if (place.file == function->file && is_constructor(symbol))
        class = find_class(&m);
    uint32_t start = function->start, end = function->end;
    for (uint32_t i = 0; i < end - start; i++)
        if (partners[i] != PH_NONE && partners[i] >= body.end)
            body.end = partners[i] + 1;

    add_members(&m, class, body, start > MAX_MEMBER_DISTANCE ? start - MAX_MEMBER_DISTANCE : 0,
                start);
    for (uint32_t line = start; line < end; line++) {
        add_line(&m, line, partners[line - start]);
        if (partners[line - start] == PH_NONE)
            add_members(&m, class, body, line, line + 1);
    }
    move->fate = m.has_changed ? PH_FUNCTION_EDITED : PH_FUNCTION_KEPT;
    if (!m.has_changed)
        move->runs.count = 0;
}
