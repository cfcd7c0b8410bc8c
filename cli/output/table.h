/* table.h: aligned columns on standard output. Put names last: one may be a screen wide. */
#ifndef PH_CLI_OUTPUT_TABLE_H
#define PH_CLI_OUTPUT_TABLE_H

#include "base/array.h"

#include <json.h>

typedef enum { PH_LEFT, PH_RIGHT } ph_alignment;

typedef struct {
    const char *title; /* NULL in every column, for a table without a heading */
    ph_alignment alignment;
} ph_column;

typedef struct {
    size_t cell;
    char *spelled;
} ph_named_cell;

/* Cells fill it row by row. */
typedef struct {
    const ph_column *columns;
    size_t column_count;
    PH_ARRAY(char *) cells;
    PH_ARRAY(ph_named_cell) names;
    bool has_estimates;
} ph_table;

#define PH_TABLE(column_array) ph_table_with(column_array, PH_LENGTH(column_array))
ph_table ph_table_with(const ph_column *columns, size_t count);

void ph_cell(ph_table *table, const char *text);

/* A member of a reply: a number or string as it is, a boolean as yes or no, and null as "-". */
void ph_cell_member(ph_table *table, json_object *object, const char *key);

/* A count, after a ~ if the object is "estimated". */
void ph_cell_estimate(ph_table *table, json_object *object, const char *key);

/* A member that names a function or context, demangled. Where different names of a column come to
 * read alike, each is followed by the symbols in which it differs. */
void ph_cell_name(ph_table *table, json_object *object, const char *key);

/* The object's location, as ph_readable_location() has it. */
void ph_cell_location(ph_table *table, json_object *object);

/* Prints the table and frees its cells. */
void ph_table_finish(ph_table *table);

/* Only frees them. */
void ph_table_clear(ph_table *table);

#endif
