#include "cli/args/command.h"

#include "common/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

const ph_option ph_global_options[] = {
    [PH_HELP_OPTION] = {"help", .help = "Show this help", .letter = 'h'},
    {"socket", "PATH",
     .help = "The daemon's Unix socket. By default `$PROFHUB_SOCKET`, or else the socket of your "
             "own daemon, or else that of the system's daemon"},
    {"url", "URL", .help = "Reach the daemon over TCP instead. By default `$PROFHUB_URL`"},
    {"token-file", "FILE",
     .help = "Read the token for `--url` from FILE. By default the token is `$PROFHUB_TOKEN`"},
    {"ca-file", "FILE", .help = "Trust this certificate authority. By default `$PROFHUB_CA_FILE`"},
    {"version", .help = "Show the version"},
    {0},
};

static const ph_option output_option = {"output", "FILE|-",
                                        "The file to write, or `-` for standard output",
                                        .letter = 'o', .group = "output"};

static const ph_option file_option = {
    "file",
    .help = "The first argument is a file, a directory or `-`, to read without a daemon. A path "
            "with a slash needs no `--file`",
    .group = "input"};

static const ph_option json_option = {"json", .help = "Print JSON instead of text",
                                      .group = "output"};

bool ph_option_is_in(const ph_option *option, const char *group)
{
    return option->group && group ? strcmp(option->group, group) == 0 : option->group == group;
}

size_t ph_options_in(const ph_options *options, const char *group)
{
    size_t count = 0;
    for (size_t i = 0; i < options->count; i++)
        count += ph_option_is_in(&options->items[i], group);
    return count;
}

bool ph_option_starts_group(const ph_options *options, size_t index)
{
    assert(index < options->count);
    const char *group = options->items[index].group;
    return group && !ph_options_in(&(ph_options){.items = options->items, .count = index}, group);
}

static const char *placeholder_of(const ph_parameter *parameter)
{
    static const char *const by_type[] = {[PH_PARAMETER_TEXT] = "TEXT",
                                          [PH_PARAMETER_SWITCH] = NULL,
                                          [PH_PARAMETER_NUMBER] = "N",
                                          [PH_PARAMETER_SIZE] = "BYTES",
                                          [PH_PARAMETER_TIME] = "TIME"};
    if (parameter->choices)
        return NULL;
    return parameter->placeholder ? parameter->placeholder : by_type[parameter->type];
}

static ph_option option_for(const ph_parameter *parameter)
{
    return (ph_option){.name = parameter->option,
                       .placeholder = placeholder_of(parameter),
                       .help = parameter->help,
                       .choices = parameter->choices,
                       .default_value = parameter->default_value,
                       .group = parameter->group,
                       .letter = parameter->letter,
                       .repeatable = parameter->repeatable,
                       .once = parameter->once,
                       .parameter = parameter};
}

static void add_option(ph_options *options, ph_option option)
{
    for (size_t i = 0; i < options->count; i++)
        assert(strcmp(options->items[i].name, option.name) != 0);
    PH_APPEND(options, option);
}

static bool is_meant_by(const ph_option *option, const char *name_or_group)
{
    return ph_option_is_in(option, name_or_group) || strcmp(option->name, name_or_group) == 0;
}

static bool takes(const ph_command *command, const ph_option *option)
{
    for (const char *const *left_out = command->leaves_out; left_out && *left_out; left_out++) {
        if (is_meant_by(option, *left_out))
            return false;
    }
    return !command->takes_only || is_meant_by(option, command->takes_only);
}

ph_options ph_command_options(const ph_command *command)
{
    assert(command->route);
    ph_options options = {0};
    for (const ph_option *local = command->options; local && local->name; local++)
        add_option(&options, *local);
    for (const ph_parameter *parameter = command->route->parameters; parameter->name; parameter++) {
        ph_option option = option_for(parameter);
        if (option.name && takes(command, &option))
            add_option(&options, option);
    }
    if (command->reads_files)
        add_option(&options, file_option);
    if (command->writes_file)
        add_option(&options, output_option);
    add_option(&options, json_option);
    return options;
}

static int compare_commands(const void *left, const void *right)
{
    const ph_command *a = *(const ph_command *const *)left, *b = *(const ph_command *const *)right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->position != b->position)
        return !b->position || (a->position && a->position < b->position) ? -1 : 1;
    return strcmp(a->name, b->name);
}

void ph_commands_sort(const ph_command **commands)
{
    size_t count = 0;
    while (commands[count])
        count++;
    qsort((void *)commands, count, sizeof *commands, compare_commands);
}

const char *ph_command_group_purpose(ph_command_group group)
{
    static const char *const purposes[] = {[PH_GROUP_ADD] = "add samples",
                                           [PH_GROUP_QUERY] = "see what is hot",
                                           [PH_GROUP_BUILD] = "feed a build",
                                           [PH_GROUP_ADMIN] = "look after the daemon"};
    assert(group < PH_LENGTH(purposes));
    return purposes[group];
}
