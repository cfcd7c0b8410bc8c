#include "cli/output/blocks.h"
#include "cli/args/arguments.h"
#include "cli/client/query.h"
#include "cli/files/ir_file.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/selection.h"
#include "command_list.h"
#include "common/memory.h"
#include "model/names.h"
#include "proto/blocks.h"
#include "query/demangle.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
    const ph_invocation *call;
    const char *wanted; /* or NULL for all */
    ph_rules rules;
    uint64_t top;
    size_t shown;
} listing;

static void print_function(const ph_invocation *call, json_object *function, bool is_first)
{
    if (ph_option_value(call, "dot")) {
        ph_blocks_print_dot(function);
        return;
    }
    if (!is_first)
        putchar('\n');
    ph_blocks_print(function);
}

/* As with a profile, only a person at a terminal gets open(int) for the plain word "open". */
static bool goes_by(const ph_invocation *call, const char *name, const char *wanted)
{
    bool may_be_short =
        !ph_option_value(call, "json") && (strstr(wanted, "::") || isatty(STDOUT_FILENO));
    char *readable = ph_demangle(name, strchr(wanted, '(') || !may_be_short);
    uint64_t guid = 0;
    bool fits =
        strcmp(name, wanted) == 0 || (readable && strcmp(readable, wanted) == 0) ||
        (ph_count_parse(wanted, strlen(wanted), &guid) && guid == ph_guid_of(name, strlen(name)));
    free(readable);
    return fits;
}

/* One function at a time, as a module may be large. */
static void list_function(void *closure, const ph_cfg *cfg, ph_cursor bytes)
{
    (void)bytes;
    listing *self = closure;
    if (self->wanted && !goes_by(self->call, cfg->name, self->wanted))
        return;
    ph_blocks blocks = {cfg, cfg->has_entry_count, .entry_count = cfg->entry_count};
    json_object *holder = must_have(json_object_new_array());
    must(ph_blocks_compute(&blocks, self->rules));
    append_blocks(holder, &blocks, self->top);
    json_object *function = json_object_array_get_idx(holder, 0);
    if (!ph_option_value(self->call, "json"))
        print_function(self->call, function, !self->shown);
    else if (self->shown)
        printf(",%s", ph_json_text(function));
    else
        printf("{\"rules\":\"%s\",\"functions\":[%s", ph_rule_set_names[self->rules],
               ph_json_text(function));
    self->shown++;
    json_object_put(holder);
    ph_blocks_clear(&blocks);
}

static ph_exit read_offline_options(const ph_invocation *call, listing *out)
{
    if (call->operands.count > 1)
        return ph_wrong_usage(call, "with --ir, give no profile, and one function at most");
    const ph_option *selecting = ph_option_given_from(call, "selection");
    if (selecting)
        return ph_wrong_usage(call, "--%s selects samples, which --ir does not use",
                              selecting->name);
    const char *rules = ph_option_value(call, "rules");
    *out = (listing){call, .wanted = call->operands.count ? call->operands.items[0] : NULL};
    while (rules && strcasecmp(rules, ph_rule_set_names[out->rules]) != 0) {
        if (!ph_rule_set_names[++out->rules])
            return ph_wrong_usage(call, "--rules must be llvm22 or classic, not '%s'", rules);
    }
    return ph_option_number(call, "top", 0, UINT32_MAX, &out->top);
}

static ph_exit list_file(const ph_invocation *call, const char *path)
{
    listing self = {0};
    if (read_offline_options(call, &self))
        return PH_EXIT_USAGE;
    if (!ph_ir_file_read(path, list_function, &self))
        return PH_EXIT_FAILED;
    if (!self.shown && self.wanted)
        ph_complain("%s: the file defines no function '%s'", path, self.wanted);
    else if (!self.shown)
        ph_complain("%s: the file defines no functions", path);
    else if (ph_option_value(call, "json"))
        puts("]}");
    return self.shown ? PH_EXIT_DONE : PH_EXIT_FAILED;
}

static ph_exit run(const ph_invocation *call)
{
    bool dot = ph_option_value(call, "dot");
    if (dot && ph_option_value(call, "json"))
        return ph_wrong_usage(call, "choose --dot or --json");
    if (ph_option_value(call, "ir"))
        return list_file(call, ph_option_value(call, "ir"));
    if (call->operands.count != 2)
        return ph_wrong_usage(call, "blocks needs PROFILE FUNCTION, or --ir FILE");
    json_object *reply;
    ph_exit status = ph_query_fetch(call, &reply);
    if (reply && !dot)
        ph_reply_show_selection(reply);
    if (reply)
        print_function(call, ph_member_item(reply, "functions", 0), false);
    json_object_put(reply);
    return status;
}

static const ph_option options[] = {
    {"ir", "FILE", .help = "Read this .ll or .bc file, without a daemon or samples"},
    {"dot", .help = "Print the graph for Graphviz, coloured by frequency"},
    {0},
};

const ph_command ph_blocks_command = {
    .name = "blocks",
    .group = PH_GROUP_QUERY,
    .position = 90,
    .operands = "PROFILE FUNCTION|CONTEXT | --ir FILE [FUNCTION]",
    .max_operands = 2,
    .summary = "Show how often a function's blocks run, and how likely its branches are",
    .details =
        "Needs the function's IR, from `profhub push-ir`. RELATIVE is how often a block runs per "
        "call of the function, COUNT is RELATIVE times the entry count, and SAMPLES is the "
        "profile's count for the block. SPILL approximates the cost of reloading a register "
        "there. `--top` keeps the most frequent blocks.",
    .route = &ph_route_blocks,
    .options = options,
    .run = run,
};
