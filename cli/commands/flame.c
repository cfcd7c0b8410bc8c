#include "cli/output/flame.h"
#include "cli/args/arguments.h"
#include "cli/client/download.h"
#include "cli/client/query.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/selection.h"
#include "cli/output/units.h"
#include "command_list.h"

static size_t path_length(const ph_invocation *call)
{
    size_t length = ph_option_value(call, "narrowest") != NULL;
    for (size_t i = 0; i < call->settings.count; i++)
        length += strcmp(call->settings.items[i].option->name, "under") == 0;
    return length;
}

static ph_exit write_picture(const ph_invocation *call, json_object *reply, ph_file *file)
{
    ph_buffer svg = {0};
    ph_flame_draw(reply, path_length(call), &svg);
    bool written = ph_file_write(file, svg.data, svg.size) && ph_file_commit(file);
    ph_buffer_clear(&svg);
    if (!written)
        return PH_EXIT_FAILED;
    if (ph_option_value(call, "json")) {
        ph_output_print_json(reply, file);
    } else if (!file->is_stdout) {
        ph_reply_show_selection(reply);
        ph_say("Wrote %s to %s. Open it in a browser to zoom and search.",
               ph_size_label(file->size).text, file->name);
    }
    return PH_EXIT_DONE;
}

static ph_exit run(const ph_invocation *call)
{
    json_object *reply = NULL;
    if (ph_option_value(call, "json") && !ph_option_value(call, "output"))
        return ph_query_fetch(call, &reply);

    ph_request request = {0};
    ph_file file;
    ph_exit status = ph_output_open(call, true, &file);
    if (status == PH_EXIT_DONE)
        status = ph_request_init(&request, call, &ph_route_flame);
    if (status == PH_EXIT_DONE) {
        ph_request_add_arguments(&request, NULL);
        status = ph_request_ask(&request, &reply);
    }
    if (status == PH_EXIT_DONE)
        status = write_picture(call, reply, &file);
    json_object_put(reply);
    ph_file_close(&file);
    ph_request_clear(&request);
    return status;
}

const ph_command ph_flame_command = {
    .name = "flame",
    .group = PH_GROUP_QUERY,
    .position = 120,
    .operands = "PROFILE|FILE -o FILE.svg|-",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Draw the contexts and inlinees as a flame graph",
    .details =
        "Writes one SVG file, which can be zoomed and searched in a browser. `--json` prints the "
        "frames, and needs no `-o`.",
    .route = &ph_route_flame,
    .writes_file = true,
    .reads_files = true,
    .run = run,
};
