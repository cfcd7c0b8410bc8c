/* describe_commands.c: prints docs/reference/commands.md, from the tables that --help comes from.
 */
#include "cli/args/help.h"
#include "command_list.h"
#include "common/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char introduction[] =
    "# Commands\n\n"
    "<!-- Written by ./dev docs, from cli/commands/ and proto/openapi.yaml. -->\n\n"
    "`profhub COMMAND --help` prints the same text. Every command takes `--json`, and \"Also\"\n"
    "names its other [shared options](#shared-options). See also [selections](selections.md),\n"
    "[function names](function-names.md), and [output](output-and-exit-status.md).\n";

/* The options that several commands share, each once. */
static ph_options shared;

static bool has_option(const ph_options *options, const ph_option *wanted)
{
    for (size_t i = 0; i < options->count; i++) {
        if (ph_option_is_in(&options->items[i], wanted->group) &&
            strcmp(options->items[i].name, wanted->name) == 0)
            return true;
    }
    return false;
}

static void add_shared_options(const ph_command *command)
{
    ph_options options = ph_command_options(command);
    for (size_t i = 0; i < options.count; i++) {
        if (options.items[i].group && !has_option(&shared, &options.items[i]))
            PH_APPEND(&shared, options.items[i]);
    }
    free(options.items);
}

static void print_option(const ph_option *option)
{
    char *synopsis = ph_help_synopsis(option), *meaning = ph_help_meaning(option);
    printf("- `%s`: %s.\n", synopsis, meaning);
    free(meaning);
    free(synopsis);
}

static void print_group(const ph_options *options, const char *group)
{
    if (ph_options_in(options, group))
        putchar('\n');
    for (size_t i = 0; i < options->count; i++) {
        if (ph_option_is_in(&options->items[i], group))
            print_option(&options->items[i]);
    }
}

/* Links to each group that the command has whole, and names what it has of any other. */
static void refer_to_shared_options(const ph_options *options)
{
    size_t printed = 0;
    for (size_t i = 0; i < options->count; i++) {
        const ph_option *option = &options->items[i];
        const char *group = option->group;
        if (!group || strcmp(option->name, "json") == 0)
            continue;
        bool has_all = ph_options_in(options, group) == ph_options_in(&shared, group);
        if (has_all && !ph_option_starts_group(options, i))
            continue;
        fputs(printed++ ? ", " : "\nAlso: ", stdout);
        if (has_all)
            printf("[%s](#%s-options)", group, group);
        else
            printf("`--%s`", option->name);
    }
    if (printed)
        puts(".");
}

static void print_command(const ph_command *command)
{
    const char *operands = command->operands;
    printf("\n### %s\n\n`%s%s%s`\n\n%s.%s%s\n", command->name, command->name, operands ? " " : "",
           operands ? operands : "", command->summary, command->details ? " " : "",
           command->details ? command->details : "");
    if (command->example)
        printf("\nExample: `profhub %s`\n", command->example);
    ph_options options = ph_command_options(command);
    print_group(&options, NULL);
    refer_to_shared_options(&options);
    free(options.items);
}

static void print_shared_options(void)
{
    puts("\n## Shared options\n\n### Options of all commands\n");
    for (const ph_option *option = ph_global_options; option->name; option++)
        print_option(option);
    for (size_t i = 0; i < shared.count; i++) {
        const char *group = shared.items[i].group;
        if (ph_option_starts_group(&shared, i)) {
            printf("\n### %c%s options\n", toupper((unsigned char)*group), group + 1);
            print_group(&shared, group);
        }
    }
}

int main(void)
{
    const ph_command *commands[] = {PH_COMMANDS, NULL};
    ph_commands_sort(commands);
    for (size_t i = 0; commands[i]; i++)
        add_shared_options(commands[i]);

    fputs(introduction, stdout);
    for (size_t i = 0; commands[i]; i++) {
        if (!i || commands[i]->group != commands[i - 1]->group)
            printf("\n## Commands to %s\n", ph_command_group_purpose(commands[i]->group));
        print_command(commands[i]);
    }
    print_shared_options();
    free(shared.items);
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
