#include "cli/output/fragments.h"

#include "cli/output/json.h"
#include "cli/output/table.h"
#include "cli/output/units.h"

void ph_fragments_print(json_object *reply)
{
    static const ph_column columns[] = {{"FRAGMENT", PH_LEFT},    {"COLLECTED (UTC)", PH_LEFT},
                                        {"SENDER", PH_LEFT},      {"BUILD", PH_LEFT},
                                        {"WORKLOAD", PH_LEFT},    {"METHOD", PH_LEFT},
                                        {"SAMPLES", PH_RIGHT},    {"WEIGHT", PH_RIGHT},
                                        {"RETRACTABLE", PH_LEFT}, {"FILE", PH_LEFT}};
    static const char *const keys[] = {"sender",  "build",  "workload",    "method",
                                       "samples", "weight", "retractable", "name"};
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < ph_member_length(reply, "fragments"); i++) {
        json_object *fragment = ph_member_item(reply, "fragments", i);
        ph_cell_member(&table, fragment, "id");
        ph_cell(&table, ph_minute_label(ph_member_text(fragment, "time")).text);
        for (size_t k = 0; k < PH_LENGTH(keys); k++)
            ph_cell_member(&table, fragment, keys[k]);
    }
    ph_table_finish(&table);
}
