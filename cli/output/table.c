#include "cli/output/table.h"

#include "base/count.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "common/memory.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uniwidth.h>

/* A cell wider than MAX_WIDTH sticks out, rather than widening its column for every row. */
enum { GAP = 2, MAX_WIDTH = 48 };

ph_table ph_table_with(const ph_column *columns, size_t count)
{
    ph_table table = {.columns = columns, .column_count = count};
    for (size_t i = 0; i < count && columns[i].title; i++)
        ph_cell(&table, columns[i].title);
    return table;
}

void ph_cell(ph_table *table, const char *text)
{
    PH_APPEND(&table->cells, ph_printable(text));
}

void ph_cell_member(ph_table *table, json_object *object, const char *key)
{
    json_object *value = ph_member(object, key);
    if (json_object_is_type(value, json_type_boolean))
        ph_cell(table, json_object_get_boolean(value) ? "yes" : "no");
    else
        ph_cell(table, value ? json_object_get_string(value) : "-");
}

void ph_cell_estimate(ph_table *table, json_object *object, const char *key)
{
    bool estimated = json_object_get_boolean(ph_member(object, "estimated"));
    PH_APPEND(&table->cells,
              ph_sprintf("%s%" PRIu64, estimated ? "~" : "", ph_member_count(object, key)));
    table->has_estimates |= estimated;
}

void ph_cell_name(ph_table *table, json_object *object, const char *key)
{
    const char *spelled = ph_member_text(object, key);
    PH_APPEND(&table->names, (ph_named_cell){table->cells.count, must_have(strdup(spelled))});
    char *name = ph_readable_name(spelled);
    ph_cell(table, name);
    free(name);
}

void ph_cell_location(ph_table *table, json_object *object)
{
    char *location = ph_readable_location(object);
    ph_cell(table, location);
    free(location);
}

static int compare_as_read(const void *left, const void *right, void *closure)
{
    const ph_table *table = closure;
    size_t a = ((const ph_named_cell *)left)->cell, b = ((const ph_named_cell *)right)->cell;
    int order = ph_compare(a % table->column_count, b % table->column_count);
    return order ? order : strcmp(table->cells.items[a], table->cells.items[b]);
}

static void add_telling_symbols(ph_table *table, const ph_named_cell *alike, size_t count)
{
    size_t first = SIZE_MAX, last = 0;
    for (size_t i = 1; i < count; i++)
        ph_widen_to_differing_frames(alike[0].spelled, alike[i].spelled, &first, &last);
    for (size_t i = 0; first <= last && i < count; i++) {
        char **cell = &table->cells.items[alike[i].cell];
        char *symbols = ph_spelled_frames(alike[i].spelled, first, last);
        char *printable = ph_printable(symbols);
        char *told = ph_sprintf("%s [%s]", *cell, printable);
        free(*cell);
        *cell = told;
        free(printable);
        free(symbols);
    }
}

static void tell_names_apart(ph_table *table)
{
    PH_SORT(&table->names, compare_as_read, table);
    const ph_named_cell *names = table->names.items;
    for (size_t first = 0, end = 0; first < table->names.count; first = end) {
        while (end < table->names.count && !compare_as_read(&names[first], &names[end], table))
            end++;
        add_telling_symbols(table, names + first, end - first);
    }
}

static int width_of(const char *text)
{
    return u8_strwidth((const uint8_t *)text, "UTF-8");
}

/* After a cell that sticks out, a terminal gets the rest of the row on a new line, in its columns.
 * A pipe gets one line a row. */
static void print_row(const ph_table *table, char *const *cells, const int *widths, bool may_fold)
{
    int printed = 0;
    int column_start = 0;
    for (size_t i = 0; i < table->column_count; column_start += widths[i++] + GAP) {
        int width = width_of(cells[i]);
        if (!*cells[i])
            continue;
        int start = column_start;
        if (table->columns[i].alignment == PH_RIGHT && width < widths[i])
            start += widths[i] - width;
        if (printed && start < printed + GAP) {
            if (may_fold)
                putchar('\n');
            printed = may_fold ? 0 : start - GAP;
        }
        printf("%*s%s", start - printed, "", cells[i]);
        printed = start + width;
    }
    putchar('\n');
}

void ph_table_finish(ph_table *table)
{
    assert(table->cells.count % table->column_count == 0);
    tell_names_apart(table);
    size_t columns = table->column_count;
    int *widths = must_have(calloc(columns, sizeof *widths));
    for (size_t i = 0; i < table->cells.count; i++) {
        int width = width_of(table->cells.items[i]);
        if (width > widths[i % columns] && width <= MAX_WIDTH)
            widths[i % columns] = width;
    }
    bool may_fold = isatty(STDOUT_FILENO);
    for (size_t i = 0; i + columns <= table->cells.count; i += columns)
        print_row(table, table->cells.items + i, widths, may_fold);
    if (table->has_estimates)
        puts("~: estimated from the count of the call's block.");
    free(widths);
    ph_table_clear(table);
}

void ph_table_clear(ph_table *table)
{
    for (size_t i = 0; i < table->cells.count; i++)
        free(table->cells.items[i]);
    free((void *)table->cells.items);
    for (size_t i = 0; i < table->names.count; i++)
        free(table->names.items[i].spelled);
    free(table->names.items);
    *table = (ph_table){0};
}
