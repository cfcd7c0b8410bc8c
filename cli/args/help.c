/* scripts/manual.sh and scripts/completion.bash read this text. They rely on its headings, on two
 * spaces before and after each command and option, and on choices being joined by "|". */
#include "cli/args/help.h"

#include "base/bytes.h"
#include "common/memory.h"

#include <ctype.h>
#include <stdlib.h>

enum { MEANING_COLUMN = 29, WIDTH = 100 };

char *ph_help_value(const ph_option *option)
{
    ph_buffer value = {0};
    ph_put_string(&value, option->placeholder ? option->placeholder : "");
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        ph_put_string(&value, value.size ? "|" : "");
        ph_put_string(&value, *choice);
    }
    return must_have(ph_buffer_take_string(&value));
}

char *ph_help_synopsis(const ph_option *option)
{
    const char short_form[] = {'-', option->letter, ',', ' ', '\0'};
    char *value = ph_help_value(option);
    char *synopsis = ph_sprintf("%s--%s%s%s", option->letter ? short_form : "", option->name,
                                *value ? " " : "", value);
    free(value);
    return synopsis;
}

char *ph_help_meaning(const ph_option *option)
{
    const char *fallback = option->default_value;
    return ph_sprintf("%s%s%s%s%s", option->help, fallback ? " (default: " : "",
                      fallback ? fallback : "", fallback ? ")" : "",
                      option->repeatable ? ". Repeatable" : "");
}

/* Options and variables stand out by themselves. Other code gets quotes for its backticks. */
static char *without_backticks(const char *text)
{
    ph_buffer plain = {0};
    bool in_code = false, is_quoted = false;
    for (const char *at = text; *at; at++) {
        if (*at != '`') {
            ph_put_bytes(&plain, at, 1);
            continue;
        }
        in_code = !in_code;
        if (in_code)
            is_quoted = at[1] != '$' && (at[1] != '-' || at[2] == '`');
        ph_put_string(&plain, is_quoted ? "'" : "");
    }
    return must_have(ph_buffer_take_string(&plain));
}

/* The cursor is at column `indent`, where each further line starts too. */
static void print_wrapped(FILE *out, const char *text, int indent)
{
    char *plain = without_backticks(text);
    int column = indent;
    for (char *rest, *word = strtok_r(plain, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (column > indent && column + 1 + (int)strlen(word) > WIDTH)
            column = fprintf(out, "\n%*s", indent, "") - 1;
        column += fprintf(out, "%s%s", column > indent ? " " : "", word);
    }
    fputc('\n', out);
    free(plain);
}

static void print_option(FILE *out, const ph_option *option)
{
    char *synopsis = ph_help_synopsis(option), *meaning = ph_help_meaning(option);
    int used = fprintf(out, "  %s", synopsis);
    if (used + 2 > MEANING_COLUMN)
        fprintf(out, "\n%*s", MEANING_COLUMN, "");
    else
        fprintf(out, "%*s", MEANING_COLUMN - used, "");
    print_wrapped(out, meaning, MEANING_COLUMN);
    free(meaning);
    free(synopsis);
}

static void print_global_options(FILE *out, const char *heading)
{
    fprintf(out, "\n%s:\n", heading);
    for (const ph_option *option = ph_global_options; option->name; option++)
        print_option(out, option);
}

static void print_group(FILE *out, const ph_options *options, const char *group)
{
    if (!ph_options_in(options, group))
        return;
    if (group)
        fprintf(out, "\n%c%s options:\n", toupper((unsigned char)*group), group + 1);
    else
        fputs("\nOptions:\n", out);
    for (size_t i = 0; i < options->count; i++) {
        if (ph_option_is_in(&options->items[i], group))
            print_option(out, &options->items[i]);
    }
}

void ph_help_overview(FILE *out, const ph_command *const *commands)
{
    fputs("Usage: profhub [--socket PATH | --url URL] COMMAND [ARGUMENT...] [OPTION...]\n\n"
          "Push sample profiles to profhubd, ask what is hot, and export them for a compiler.\n",
          out);
    for (size_t i = 0; commands[i]; i++) {
        if (!i || commands[i]->group != commands[i - 1]->group)
            fprintf(out, "\nCommands to %s:\n", ph_command_group_purpose(commands[i]->group));
        fprintf(out, "  %-15s  %s\n", commands[i]->name, commands[i]->summary);
    }
    print_global_options(out, "Options");
    fputs("\n'profhub COMMAND --help' describes a command.\n"
          "Exit status: 0 done, 1 refused or failed, 2 wrong usage.\n",
          out);
}

void ph_help_command(FILE *out, const ph_command *command)
{
    const char *operands = command->operands ? command->operands : "";
    fprintf(out, "Usage: profhub %s%s%s%s\n\n%s.\n", command->name, *operands ? " " : "", operands,
            strstr(operands, "[OPTION...]") ? "" : " [OPTION...]", command->summary);
    if (command->details) {
        fputc('\n', out);
        print_wrapped(out, command->details, 0);
    }
    if (command->example)
        fprintf(out, "\nExample: profhub %s\n", command->example);

    ph_options options = ph_command_options(command);
    print_group(out, &options, NULL);
    for (size_t i = 0; i < options.count; i++) {
        if (ph_option_starts_group(&options, i))
            print_group(out, &options, options.items[i].group);
    }
    free(options.items);
    print_global_options(out, "Options of all commands");
}
