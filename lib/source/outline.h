/* outline.h: a file of the new tree, with as much of its structure as shows without a compiler:
 * where braces close, and which lines look like the start of a function or a class.
 *
 * A "line" here is an index into `lines`. */
#ifndef PH_SOURCE_OUTLINE_H
#define PH_SOURCE_OUTLINE_H

#include "source/line_table.h"

typedef struct {
    const char *text; /* not NUL-terminated */
    size_t length;
} ph_word;

typedef struct {
    ph_word name;
    uint32_t line;
    uint32_t next; /* the next definition of that name, or PH_NONE */
    bool is_class;
} ph_definition;

typedef struct {
    ph_line_table lines;
    ph_source_code code; /* whose bare text also lacks the preprocessor's directives */
    uint32_t *starts;    /* of each line in the code, and the code's size */
    uint8_t *weights;    /* of each line, as ph_line_weight */
    ph_id_list opening_braces, closing_braces; /* places in the code; PH_NONE if never closed */
    ph_id_list outer_braces; /* for each brace, the one that it is in, or PH_NONE */
    bool is_renumbered;      /* by #line; `lines` lacks the lines that have another number */
    PH_ARRAY(ph_definition) definitions;
    ph_index by_name;
} ph_outline;

/* The size is below 2 GiB. False when out of memory; clear the outline either way. */
bool ph_outline_init(ph_outline *outline, const char *path, const char *text, size_t size);
void ph_outline_clear(ph_outline *outline);

/* The line after the body of what starts at `line`, or PH_NONE if it has no body. A body that is
 * never closed ends with the file. */
uint32_t ph_outline_body_end(const ph_outline *outline, uint32_t line);

/* The first definition of that name, or PH_NONE. */
uint32_t ph_outline_find(const ph_outline *outline, const char *name);

/* The line without white space, comments and the content of literals. */
ph_word ph_outline_bare_line(const ph_outline *outline, uint32_t line);

/* Takes the next identifier, keyword or number off the text. Its length is 0 if there is none. */
ph_word ph_word_next(ph_word *text);

static inline ph_word ph_word_of(const char *text)
{
    return (ph_word){text, strlen(text)};
}

static inline bool ph_word_equals(ph_word a, ph_word b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

#endif
