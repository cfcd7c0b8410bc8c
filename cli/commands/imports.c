#include "cli/client/query.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/table.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>

static void add_importers(ph_table *table, json_object *import)
{
    char *first = ph_readable_name(ph_member_item_text(import, "importers", 0));
    size_t count = ph_member_length(import, "importers");
    char *text = count > 1 ? ph_sprintf("%s and %zu more", first, count - 1) : NULL;
    ph_cell(table, text ? text : first);
    free(text);
    free(first);
}

static void print_imports(json_object *reply, size_t count)
{
    static const ph_column columns[] = {
        {"GUID", PH_RIGHT},    {"COUNT", PH_RIGHT},   {"BASIS", PH_LEFT},
        {"FUNCTION", PH_LEFT}, {"IMPORTER", PH_LEFT},
    };
    if (count) {
        ph_table table = PH_TABLE(columns);
        for (size_t i = 0; i < count; i++) {
            json_object *import = ph_member_item(reply, "imports", i);
            ph_cell_member(&table, import, "guid");
            ph_cell_member(&table, import, "count");
            ph_cell_member(&table, import, "basis");
            ph_cell_name(&table, import, "function");
            add_importers(&table, import);
        }
        ph_table_finish(&table);
        putchar('\n');
    } else {
        ph_say("No imports: no inlinee or context from another module is hot enough.");
    }
    ph_say("The hot threshold is %s.", ph_member_text(reply, "hot_threshold"));
}

static ph_exit run(const ph_invocation *call)
{
    static const ph_query query = {.rows = "imports", .print = print_imports};
    return ph_query_run(call, &query);
}

const ph_command ph_imports_command = {
    .name = "imports",
    .group = PH_GROUP_QUERY,
    .position = 80,
    .operands = "PROFILE FUNCTION...",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .summary = "List what ThinLTO would import for the functions of a module",
    .details =
        "Name every sampled function that the module defines; all others count as external. COUNT "
        "is the largest count that causes the import, and BASIS says which count that is.",
    .route = &ph_route_imports,
    .run = run,
};
