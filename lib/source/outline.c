#include "source/outline.h"

#include "source/diff.h"

#include <stdlib.h>

enum {
    MAX_SIGNATURE_BYTES = 2048, /* from a function's name to its body */
    MAX_NAMES_PER_LINE = 4,
    MAX_INITIALIZERS = 64, /* in braces, before a constructor's body */
};

ph_word ph_word_next(ph_word *text)
{
    const char *at = text->text, *end = at + text->length;
    while (at < end && !ph_is_word_byte((unsigned char)*at))
        at++;
    const char *start = at;
    while (at < end && ph_is_word_byte((unsigned char)*at))
        at++;
    *text = (ph_word){at, (size_t)(end - at)};
    return (ph_word){start, (size_t)(at - start)};
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is(ph_word word, const char *text)
{
    return ph_word_equals(word, ph_word_of(text));
}

static bool starts_with(ph_word word, const char *text)
{
    return word.length >= strlen(text) && memcmp(word.text, text, strlen(text)) == 0;
}

/* The state of the one pass over a file's lines. */
typedef struct {
    ph_outline *outline;
    ph_id_list conditions; /* for each #if that is open, the brace that was open there */
    uint32_t open_brace;
    bool in_directive, is_renumbered;
} scanner;

static bool scan_braces(scanner *s, uint32_t start, uint32_t end)
{
    ph_outline *o = s->outline;
    for (uint32_t at = start; at < end; at++) {
        if (o->code.bare.data[at] == '{') {
            if (!PH_PUSH(&o->opening_braces, at) || !PH_PUSH(&o->closing_braces, PH_NONE) ||
                !PH_PUSH(&o->outer_braces, s->open_brace))
                return false;
            s->open_brace = (uint32_t)o->opening_braces.count - 1;
        } else if (o->code.bare.data[at] == '}' && s->open_brace != PH_NONE) {
            o->closing_braces.items[s->open_brace] = at;
            s->open_brace = o->outer_braces.items[s->open_brace];
        }
    }
    return true;
}

/* Each branch of an #if starts with the braces that were open at the #if. */
static bool scan_directive(scanner *s, ph_word line, uint32_t number)
{
    ph_word word = ph_word_next(&line);
    if (starts_with(word, "if"))
        return PH_PUSH(&s->conditions, s->open_brace);
    if (starts_with(word, "el") && s->conditions.count)
        s->open_brace = s->conditions.items[s->conditions.count - 1];
    if (is(word, "endif") && s->conditions.count)
        s->conditions.count--;
    bool is_line = is(word, "line");
    if (is_line)
        word = ph_word_next(&line);
    if (is_line || (word.length && is_digit(word.text[0]))) {
        /* Every line ends in a line feed, which stops the number. */
        s->is_renumbered = strtoul(word.text, NULL, 10) != number + 1UL;
        s->outline->is_renumbered |= s->is_renumbered;
    }
    return true;
}

static ph_line_weight weight_of(ph_word line)
{
    /* Parser generators number their cases anew in each release. */
    if (starts_with(line, "case ") && is_digit(line.text[strlen("case ")]) &&
        line.text[line.length - 1] == ':')
        return PH_LINE_COMMON;
    if (starts_with(line, "case ") || starts_with(line, "case\""))
        return PH_LINE_LABEL;
    if (line.length && line.text[0] == '#')
        return PH_LINE_COMMON;
    bool is_return = starts_with(line, "return ") || starts_with(line, "goto ");
    ph_word first = ph_word_next(&line), second = ph_word_next(&line);
    if (second.length)
        return is_return && !ph_word_next(&line).length ? PH_LINE_COMMON : PH_LINE_ORDINARY;
    bool is_common = !first.length || is(first, "break") || is(first, "continue") ||
                     is(first, "else") || is(first, "return") || is(first, "do");
    return is_common ? PH_LINE_COMMON : PH_LINE_ORDINARY;
}

/* Blanks the fingerprints of lines that #line has renumbered. */
static bool scan_lines(scanner *s, ph_id_list *fingerprints)
{
    ph_outline *o = s->outline;
    char *bare = (char *)o->code.bare.data;
    uint32_t start = 0, count = 0, size = (uint32_t)o->code.bare.size;
    for (uint32_t i = 0; i < fingerprints->count; i++) {
        uint32_t end = (uint32_t)((char *)memchr(bare + start, '\n', size - start) - bare);
        ph_word line = {bare + start, end - start};
        if (s->is_renumbered)
            fingerprints->items[i] = PH_BLANK_LINE;
        if (fingerprints->items[i] != PH_BLANK_LINE) {
            o->weights[count] = (uint8_t)weight_of(line);
            o->starts[count++] = start;
        }
        if (s->in_directive || bare[start] == '#') {
            if (!s->in_directive && !scan_directive(s, line, i + 1))
                return false;
            s->in_directive = line.length && bare[end - 1] == '\\';
            memset(bare + start, ' ', line.length);
        } else if (!scan_braces(s, start, end)) {
            return false;
        }
        start = end + 1;
    }
    o->starts[count] = size;
    return true;
}

ph_word ph_outline_bare_line(const ph_outline *outline, uint32_t line)
{
    const char *start = (const char *)outline->code.bare.data + outline->starts[line];
    const char *end = memchr(start, '\n', outline->starts[line + 1] - outline->starts[line]);
    return (ph_word){start, (size_t)(end - start)};
}

/* Where the body opens of a signature that starts at `at`, or PH_NONE. With `may_be_argument`, the
 * body may be inside parentheses, as a lambda's is. */
static uint32_t find_body(const ph_outline *outline, uint32_t at, bool may_be_argument)
{
    const uint8_t *bare = outline->code.bare.data;
    int depth = 0;
    uint8_t previous = 0;
    /* As in "int f(a) int a; {", the old style of C. */
    bool may_declare_parameters = false, has_semicolon = false;
    for (int left = MAX_SIGNATURE_BYTES; left && at < outline->code.bare.size; left--, at++) {
        uint8_t c = bare[at];
        if (c <= ' ')
            continue;
        if (c == '{' && (may_be_argument || depth == 0))
            return !has_semicolon || previous == ';' ? at : PH_NONE;
        depth += (c == '(') - (c == ')');
        may_declare_parameters |= previous == ')' && depth == 0 && ph_is_word_byte(c);
        has_semicolon |= c == ';';
        if (has_semicolon && !may_declare_parameters)
            return PH_NONE;
        if (!may_be_argument && (depth < 0 || (c == '}' && depth == 0)))
            return PH_NONE;
        previous = c;
    }
    return PH_NONE;
}

/* Whether braces that closed just before `at` were an initializer or a default argument. */
static bool signature_goes_on(const ph_outline *outline, uint32_t at)
{
    const uint8_t *bare = outline->code.bare.data;
    for (int left = MAX_SIGNATURE_BYTES; left && at < outline->code.bare.size; left--, at++)
        if (bare[at] > ' ')
            return bare[at] == '{' || bare[at] == ',' || bare[at] == ')';
    return false;
}

uint32_t ph_outline_body_end(const ph_outline *outline, uint32_t line)
{
    const ph_id_list *opening = &outline->opening_braces;
    uint32_t close = PH_NONE, open = find_body(outline, outline->starts[line], true);
    for (int left = MAX_INITIALIZERS; left && open != PH_NONE; left--) {
        uint32_t brace = ph_first_at_least(opening->items, (uint32_t)opening->count, open);
        close = outline->closing_braces.items[brace];
        if (close == PH_NONE)
            return outline->lines.count;
        open =
            signature_goes_on(outline, close + 1) ? find_body(outline, close + 1, true) : PH_NONE;
    }
    return close == PH_NONE ? PH_NONE
                            : ph_first_at_least(outline->starts, outline->lines.count, close + 1);
}

static uint32_t find_definition(const ph_outline *outline, ph_word name)
{
    ph_index_search search = {.hash = ph_hash_bytes(name.text, name.length)};
    uint32_t id;
    while ((id = ph_index_next(&outline->by_name, &search)) != PH_NONE)
        if (ph_word_equals(outline->definitions.items[id].name, name))
            break;
    return id;
}

uint32_t ph_outline_find(const ph_outline *outline, const char *name)
{
    return find_definition(outline, ph_word_of(name));
}

static bool add_definition(ph_outline *outline, ph_definition definition)
{
    uint32_t id = (uint32_t)outline->definitions.count;
    uint32_t first = find_definition(outline, definition.name);
    definition.next = first == PH_NONE ? PH_NONE : outline->definitions.items[first].next;
    if (!PH_PUSH(&outline->definitions, definition))
        return false;
    if (first == PH_NONE)
        return ph_index_add(&outline->by_name,
                            ph_hash_bytes(definition.name.text, definition.name.length), id);
    outline->definitions.items[first].next = id;
    return true;
}

static bool is_statement(ph_word word)
{
    return is(word, "if") || is(word, "for") || is(word, "while") || is(word, "switch") ||
           is(word, "return") || is(word, "case") || is(word, "else");
}

static bool add_definitions(ph_outline *outline, uint32_t line)
{
    ph_word rest = ph_outline_bare_line(outline, line), previous = {"", 0};
    for (int left = MAX_NAMES_PER_LINE; left;) {
        ph_word word = ph_word_next(&rest);
        if (!word.length || is_statement(word))
            break;
        char next = *rest.text;
        bool is_class = (is(previous, "class") || is(previous, "struct")) && next != '*';
        bool is_function = next == '(' || (next == '<' && is(previous, "fn"));
        previous = word;
        if (!is_class && !is_function)
            continue;
        left--;
        uint32_t at = (uint32_t)(word.text - (const char *)outline->code.bare.data);
        if (find_body(outline, at, false) != PH_NONE &&
            !add_definition(outline,
                            (ph_definition){.name = word, .line = line, .is_class = is_class}))
            return false;
    }
    return true;
}

bool ph_outline_init(ph_outline *outline, const char *path, const char *text, size_t size)
{
    *outline = (ph_outline){0};
    ph_id_list fingerprints = {0};
    scanner s = {.outline = outline, .open_brace = PH_NONE};
    bool ok = ph_fingerprint_code(path, text, size, &fingerprints, &outline->code);
    outline->starts = calloc(fingerprints.count + 1, sizeof *outline->starts);
    outline->weights = calloc(fingerprints.count + 1, sizeof *outline->weights);
    ok = ok && outline->starts && outline->weights && scan_lines(&s, &fingerprints) &&
         ph_line_table_init(&outline->lines, &fingerprints);
    for (uint32_t line = 0; ok && line < outline->lines.count; line++)
        ok = add_definitions(outline, line);
    free(fingerprints.items);
    free(s.conditions.items);
    return ok;
}

void ph_outline_clear(ph_outline *outline)
{
    ph_line_table_clear(&outline->lines);
    ph_buffer_clear(&outline->code.text);
    ph_buffer_clear(&outline->code.bare);
    free(outline->starts);
    free(outline->weights);
    free(outline->opening_braces.items);
    free(outline->closing_braces.items);
    free(outline->outer_braces.items);
    free(outline->definitions.items);
    ph_index_clear(&outline->by_name);
    *outline = (ph_outline){0};
}
