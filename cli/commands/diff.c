#include "cli/args/arguments.h"
#include "cli/client/request.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/selection.h"
#include "cli/output/table.h"
#include "cli/system/input.h"
#include "command_list.h"
#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>

static void print_sides(json_object *reply, const char *file)
{
    ph_locations_follow(reply);
    fputs("New:  ", stdout);
    ph_reply_show_selection(reply);
    if (file) {
        ph_say("Base: %s", file);
        return;
    }
    json_object *base = must_have(json_object_new_object());
    json_object_object_add(base, "selection", json_object_get(ph_member(reply, "base_selection")));
    fputs("Base: ", stdout);
    ph_reply_show_selection(base);
    json_object_put(base);
}

static void print_overlaps(json_object *reply)
{
    static const ph_column columns[] = {{NULL, PH_LEFT}, {NULL, PH_RIGHT}};
    static const char *const measures[][2] = {{"Similarity", "similarity"},
                                              {"Sample overlap", "sample_overlap"},
                                              {"Function overlap", "function_overlap"},
                                              {"Hot function overlap", "hot_function_overlap"},
                                              {"Hot block overlap", "hot_block_overlap"}};
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < PH_LENGTH(measures); i++) {
        ph_cell(&table, measures[i][0]);
        ph_cell_member(&table, reply, measures[i][1]);
    }
    ph_table_finish(&table);
}

static double percent(json_object *row, const char *key)
{
    return 100 * json_object_get_double(ph_member(row, key));
}

static void add_share(ph_table *table, json_object *row, const char *share, const char *count)
{
    char *text = ph_sprintf("%.3f%%", percent(row, share));
    ph_cell(table, ph_member_count(row, count) ? text : "-");
    free(text);
}

static void add_shares(ph_table *table, json_object *row)
{
    char *change = ph_sprintf("%+.3f", percent(row, "share") - percent(row, "base_share"));
    ph_cell(table, change);
    free(change);
    add_share(table, row, "base_share", "base_count");
    add_share(table, row, "share", "count");
}

static void finish_list(ph_table *table, size_t count, uint64_t changed, const char *noun)
{
    putchar('\n');
    if (count)
        ph_table_finish(table);
    else
        ph_say("No %s changed its share.", noun);
    if (count < changed)
        ph_say("The list is cut at %zu; --top 0 shows all.", count);
}

static void print_functions(json_object *reply)
{
    static const ph_column columns[] = {
        {"CHANGE", PH_RIGHT}, {"BASE", PH_RIGHT}, {"NEW", PH_RIGHT}, {"FUNCTION", PH_LEFT}};
    size_t count = ph_member_length(reply, "functions");
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++) {
        json_object *function = ph_member_item(reply, "functions", i);
        add_shares(&table, function);
        ph_cell_name(&table, function, "context");
    }
    finish_list(&table, count, ph_member_count(reply, "changed_functions"), "function");
}

static void print_candidates(json_object *reply)
{
    static const ph_column columns[] = {{"CHANGE", PH_RIGHT}, {"BASE", PH_RIGHT},
                                        {"NEW", PH_RIGHT},    {"LOCATION", PH_LEFT},
                                        {"CALLEE", PH_LEFT},  {"CALLER", PH_LEFT}};
    size_t count = ph_member_length(reply, "candidates");
    ph_table table = PH_TABLE(columns);
    for (size_t i = 0; i < count; i++) {
        json_object *candidate = ph_member_item(reply, "candidates", i);
        add_shares(&table, candidate);
        ph_cell_location(&table, candidate);
        ph_cell_name(&table, candidate, "callee");
        ph_cell_name(&table, candidate, "caller");
    }
    finish_list(&table, count, ph_member_count(reply, "changed_candidates"), "inline candidate");
}

static ph_exit check_base(const ph_invocation *call, const char *file)
{
    const ph_option *given = ph_option_given_from(call, "base");
    if (file && given)
        return ph_wrong_usage(call, "FILE and --%s cannot both give the base", given->name);
    if (!file && !given)
        return ph_wrong_usage(call, "diff needs a base: a FILE, or an option such as --base-build");
    return PH_EXIT_DONE;
}

static ph_exit check_files(const ph_invocation *call)
{
    if (call->operands.count < 2)
        return ph_wrong_usage(call, "diff needs two files: OLD_FILE NEW_FILE");
    if (strcmp(call->operands.items[0], "-") == 0 && strcmp(call->operands.items[1], "-") == 0)
        return ph_wrong_usage(call, "only one of the two files can be standard input");
    return PH_EXIT_DONE;
}

static ph_exit ask(ph_request *request, const char *file, json_object **reply)
{
    ph_buffer content = {0};
    const char *problem = file ? ph_input_read(file, &content) : NULL;
    if (problem)
        ph_complain("%s: %s", file, problem);
    if (file)
        ph_request_set_body(request, &content, file);
    ph_request_add_arguments(request, NULL);
    ph_exit status = problem ? PH_EXIT_FAILED : ph_request_fetch(request, reply);
    ph_buffer_clear(&content);
    return status;
}

static ph_exit run(const ph_invocation *call)
{
    const char *file = call->operands.count > 1 && !call->respond ? call->operands.items[1] : NULL;
    ph_request request = {0};
    json_object *reply = NULL;
    ph_exit status = call->respond ? check_files(call) : check_base(call, file);
    if (status == PH_EXIT_DONE)
        status = ph_request_init(&request, call, file ? &ph_route_diff_with_file : &ph_route_diff);
    if (status == PH_EXIT_DONE)
        status = ask(&request, file, &reply);
    if (reply) {
        print_sides(reply, file);
        putchar('\n');
        print_overlaps(reply);
        print_functions(reply);
        print_candidates(reply);
    }
    json_object_put(reply);
    ph_request_clear(&request);
    return status;
}

const ph_command ph_diff_command = {
    .name = "diff",
    .group = PH_GROUP_QUERY,
    .position = 110,
    .operands = "PROFILE [FILE|-] | OLD_FILE NEW_FILE",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Compare two selections, a selection with a file, or two files",
    .details =
        "The base of the comparison is FILE or OLD_FILE, or what the base options select. The base "
        "inherits no selection option. Shows LLVM's similarity and overlaps, from 0 to 1, "
        "and the largest changes of share. CHANGE is in percentage points.",
    .example = "diff app --build v2 --base-build v1",
    .route = &ph_route_diff,
    .reads_files = true,
    .run = run,
};
