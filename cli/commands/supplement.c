#include "cli/args/arguments.h"
#include "cli/client/download.h"
#include "cli/client/request.h"
#include "cli/files/instr_file.h"
#include "cli/output/file.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/selection.h"
#include "cli/output/table.h"
#include "cli/output/units.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* A static function is "file;name". */
static void cell_function(ph_table *table, const char *name)
{
    const char *separator = strrchr(name, ';');
    const char *bare = separator ? separator + 1 : name;
    char *readable = ph_readable_name(bare);
    char *whole = ph_sprintf("%.*s%s", (int)(bare - name), name, readable);
    ph_cell(table, whole);
    free(whole);
    free(readable);
}

static void print_changes(json_object *reply, size_t count)
{
    static const ph_column columns[] = {
        {"SAMPLES", PH_RIGHT}, {"CLASS", PH_LEFT},    {"ACTION", PH_LEFT},   {"COUNTERS", PH_RIGHT},
        {"ZEROS", PH_RIGHT},   {"OLD-MAX", PH_RIGHT}, {"NEW-MAX", PH_RIGHT}, {"FUNCTION", PH_LEFT},
    };
    static const char *const members[] = {"samples",      "class",         "action",
                                          "counters",     "zero_counters", "old_max_count",
                                          "new_max_count"};
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++) {
        json_object *function = ph_member_item(reply, "functions", i);
        for (size_t j = 0; j < PH_LENGTH(members); j++)
            ph_cell_member(&table, function, members[j]);
        cell_function(&table, ph_member_text(function, "name"));
    }
    ph_table_finish(&table);
    if (count < ph_member_count(reply, "changed_functions"))
        ph_say("The list is cut at %zu; --top 0 shows all.", count);
    putchar('\n');
}

static void print_report(json_object *reply, const ph_file *file)
{
    size_t count = ph_member_length(reply, "functions");
    uint64_t ambiguous = ph_member_count(reply, "ambiguous_functions");
    ph_reply_show_selection(reply);
    putchar('\n');
    if (count)
        print_changes(reply, count);
    ph_say("Changed %s of %s, of which %s had samples, by the %s rule.",
           ph_member_text(reply, "changed_functions"),
           ph_count_label(ph_member_count(reply, "instr_functions"), "function").text,
           ph_member_text(reply, "matched_functions"), ph_member_text(reply, "rule"));
    if (ambiguous)
        ph_say("Skipped %s, because static functions in several files have the same name.",
               ph_count_label(ambiguous, "sampled name").text);
    ph_say("Thresholds: hot %s and cold %s in the samples, hot %s and cold %s in the counters.",
           ph_member_text(reply, "hot_threshold"), ph_member_text(reply, "cold_threshold"),
           ph_member_text(reply, "instr_hot_threshold"),
           ph_member_text(reply, "instr_cold_threshold"));
    ph_say("Wrote %s to %s.", ph_size_label(file->size).text, file->name);
}

static bool write_result(json_object *reply, const ph_instr_file *instr, ph_file *file)
{
    ph_buffer content = {0};
    ph_put_string(&content, ph_member_text(reply, "text"));
    must(!content.failed);
    json_object_object_del(reply, "text");
    if (!content.size)
        ph_complain("nothing written: the daemon sent no profile");
    bool written = content.size && ph_instr_file_restore_form(instr, &content) &&
                   ph_file_write(file, content.data, content.size) && ph_file_commit(file);
    ph_buffer_clear(&content);
    return written;
}

static ph_exit supplement(ph_request *request, const ph_instr_file *instr, ph_file *file)
{
    const ph_invocation *call = request->call;
    json_object *reply;
    ph_request_add_arguments(request, NULL);
    ph_request_set_body(request, &instr->text, instr->name);
    ph_exit status = ph_request_ask(request, &reply);
    if (status != PH_EXIT_DONE)
        return status;
    if (!write_result(reply, instr, file))
        status = PH_EXIT_FAILED;
    else if (ph_option_value(call, "json"))
        ph_output_print_json(reply, file);
    else if (!file->is_stdout)
        print_report(reply, file);
    json_object_put(reply);
    return status;
}

static ph_exit run(const ph_invocation *call)
{
    ph_request request;
    ph_instr_file instr = {0};
    ph_file file = {.fd = -1};
    ph_exit status = ph_request_init(&request, call, &ph_route_supplement);
    if (status == PH_EXIT_DONE && !ph_instr_file_load(&instr, call->operands.items[1],
                                                      ph_option_value(call, "llvm-profdata")))
        status = PH_EXIT_FAILED;
    if (status == PH_EXIT_DONE)
        status = ph_output_open(call, !instr.converter, &file);
    if (status == PH_EXIT_DONE)
        status = supplement(&request, &instr, &file);
    ph_file_close(&file);
    ph_instr_file_clear(&instr);
    ph_request_clear(&request);
    return status;
}

static const ph_option options[] = {
    {"llvm-profdata", "PROGRAM",
     .help = "The program that converts an indexed INSTR. By default found in PATH"},
    {0},
};

const ph_command ph_supplement_command = {
    .name = "supplement",
    .group = PH_GROUP_BUILD,
    .position = 50,
    .operands = "PROFILE INSTR -o FILE|-",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Correct an instrumentation profile where samples show it too cold",
    .details = "INSTR is an instrumentation profile, as text or an indexed .profdata. FILE gets "
               "the same form, is replaced atomically, and may be INSTR itself.",
    .route = &ph_route_supplement,
    .options = options,
    .writes_file = true,
    .run = run,
};
