#include "cli/output/blocks.h"

#include "cli/output/dot.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/table.h"
#include "common/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double real_of(json_object *object, const char *key)
{
    return json_object_get_double(ph_member(object, key));
}

static bool is_hot(json_object *edge)
{
    return json_object_get_boolean(ph_member(edge, "hot"));
}

/* "3-5, 9"; a string to free(). */
static char *lines_of(json_object *block)
{
    ph_buffer text = {0};
    uint64_t last = 0;
    for (size_t i = 0, count = ph_member_length(block, "lines"); i < count; i++) {
        uint64_t line = json_object_get_uint64(ph_member_item(block, "lines", i));
        bool follows = i && line == last + 1;
        last = line;
        if (follows && json_object_get_uint64(ph_member_item(block, "lines", i + 1)) == line + 1)
            continue;
        ph_put_string(&text, !i ? "" : follows ? "-" : ", ");
        ph_put_decimal(&text, line);
    }
    return must_have(ph_buffer_take_string(&text));
}

static void add_successors(ph_table *table, json_object *block)
{
    ph_buffer text = {0};
    size_t count = ph_member_length(block, "successors");
    for (size_t i = 0; i < count; i++) {
        json_object *edge = ph_member_item(block, "successors", i);
        char odds[64];
        snprintf(odds, sizeof odds, " %.2f%% (%s%s)", 100 * real_of(edge, "probability"),
                 ph_member_text(edge, "rule"), is_hot(edge) ? ", hot" : "");
        ph_put_string(&text, i ? ", " : "");
        ph_put_string(&text, ph_member_text(edge, "block"));
        ph_put_string(&text, count > 1 ? odds : "");
    }
    ph_cell(table, count ? ph_buffer_text(&text) : "-");
    ph_buffer_clear(&text);
}

static void add_real(ph_table *table, json_object *block, const char *key)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.5g", real_of(block, key));
    ph_cell(table, digits);
}

static void print_calls(json_object *function)
{
    static const ph_column columns[] = {{"CALLS", PH_RIGHT}, {"CALLEE", PH_LEFT}};
    if (!ph_member_length(function, "calls"))
        return;
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < ph_member_length(function, "calls"); i++) {
        ph_cell_member(&table, ph_member_item(function, "calls", i), "count");
        ph_cell_name(&table, ph_member_item(function, "calls", i), "callee");
    }
    putchar('\n');
    ph_table_finish(&table);
}

void ph_blocks_print(json_object *function)
{
    static const ph_column plain[] = {
        {"BLOCK", PH_LEFT},  {"FREQUENCY", PH_RIGHT}, {"RELATIVE", PH_RIGHT}, {"SPILL", PH_RIGHT},
        {"COUNT", PH_RIGHT}, {"LINES", PH_LEFT},      {"SUCCESSORS", PH_LEFT}};
    static const ph_column sampled[] = {{"BLOCK", PH_LEFT},     {"FREQUENCY", PH_RIGHT},
                                        {"RELATIVE", PH_RIGHT}, {"SPILL", PH_RIGHT},
                                        {"COUNT", PH_RIGHT},    {"SAMPLES", PH_RIGHT},
                                        {"LINES", PH_LEFT},     {"SUCCESSORS", PH_LEFT}};
    char *name = ph_readable_name(ph_member_text(function, "name"));
    ph_say("%s, %s%s:", name,
           ph_member(function, "entry_count") ? "with an entry count of "
                                              : "without an entry count",
           ph_member_text(function, "entry_count"));
    free(name);

    size_t count = ph_member_length(function, "blocks");
    bool has_samples =
        json_object_object_get_ex(ph_member_item(function, "blocks", 0), "samples", NULL);
    ph_table table = has_samples ? PH_TABLE(sampled) : PH_TABLE(plain);
    for (size_t i = 0; i < count; i++) {
        json_object *block = ph_member_item(function, "blocks", i);
        char *lines = lines_of(block);
        ph_cell_member(&table, block, "name");
        ph_cell_member(&table, block, "frequency");
        add_real(&table, block, "relative");
        add_real(&table, block, "spill_weight");
        ph_cell_member(&table, block, "count");
        if (has_samples)
            ph_cell_member(&table, block, "samples");
        ph_cell(&table, *lines ? lines : "-");
        add_successors(&table, block);
        free(lines);
    }
    ph_table_finish(&table);
    if (count < ph_member_count(function, "total_blocks"))
        ph_say("The list is cut at %zu; --top 0 shows all.", count);
    print_calls(function);
}

static void print_node(json_object *block, size_t number, double hottest)
{
    /* Loops multiply frequencies, so heat is on a logarithmic scale. */
    double heat = log1p(4 * real_of(block, "relative")) / log1p(4 * hottest);
    char *lines = lines_of(block);
    printf("  b%zu [fillcolor=\"0.04 %.3f 1\", label=\"", number, 0.75 * heat);
    ph_dot_print(ph_member_text(block, "name"));
    printf("%s%s\\n%.5g", *lines ? "\\nlines " : "", lines, real_of(block, "relative"));
    if (ph_member(block, "count"))
        printf("\\ncount %s", ph_member_text(block, "count"));
    if (ph_member(block, "samples"))
        printf("\\nsamples %s", ph_member_text(block, "samples"));
    puts("\"];");
    free(lines);
}

void ph_blocks_print_dot(json_object *function)
{
    size_t count = ph_member_length(function, "blocks");
    json_object *numbers = must_have(json_object_new_object());
    double hottest = 1;
    for (size_t i = 0; i < count; i++) {
        json_object *block = ph_member_item(function, "blocks", i);
        json_object_object_add(numbers, ph_member_text(block, "name"), json_object_new_uint64(i));
        hottest = fmax(hottest, real_of(block, "relative"));
    }
    char *name = ph_readable_name(ph_member_text(function, "name"));
    fputs("digraph blocks {\n  labelloc=t;\n  label=\"", stdout);
    ph_dot_print(name);
    puts("\";\n  node [shape=box, style=filled];");
    for (size_t i = 0; i < count; i++) {
        json_object *block = ph_member_item(function, "blocks", i);
        size_t edges = ph_member_length(block, "successors");
        print_node(block, i, hottest);
        for (size_t e = 0; e < edges; e++) {
            json_object *edge = ph_member_item(block, "successors", e);
            if (!ph_member(numbers, ph_member_text(edge, "block")))
                continue;
            printf("  b%zu -> b%s", i, ph_member_text(numbers, ph_member_text(edge, "block")));
            if (edges > 1)
                printf(" [label=\"%.2f%%\\n%s\", penwidth=%d]", 100 * real_of(edge, "probability"),
                       ph_member_text(edge, "rule"), is_hot(edge) ? 3 : 1);
            puts(";");
        }
    }
    puts("}");
    free(name);
    json_object_put(numbers);
}
