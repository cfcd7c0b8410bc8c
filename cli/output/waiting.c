#include "cli/output/waiting.h"

#include "cli/output/table.h"
#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>

void ph_print_waiting(json_object *reply)
{
    static const ph_column columns[] = {{"BUILD", PH_LEFT},
                                        {"MISSING BINARY", PH_LEFT},
                                        {"FRAGMENTS", PH_RIGHT},
                                        {"WAITING SAMPLES", PH_RIGHT},
                                        {"SEND IT WITH", PH_LEFT}};
    size_t count = ph_member_length(reply, "waiting");
    if (!count)
        return;
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++) {
        json_object *row = ph_member_item(reply, "waiting", i);
        char *samples = ph_sprintf("~%s", ph_member_text(row, "samples"));
        ph_cell_member(&table, row, "build");
        ph_cell_member(&table, row, "build_id");
        ph_cell_member(&table, row, "fragments");
        ph_cell(&table, samples);
        ph_cell_member(&table, row, "command");
        free(samples);
    }
    putchar('\n');
    ph_table_finish(&table);
}
