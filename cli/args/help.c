#include "cli/args/help.h"

#include <string.h>

/* The manual page and the completion are made from this text. They rely on its headings, and on two
 * spaces before and after each command and option. */
enum { HELP_COLUMN = 29 };

static void print_options(FILE *out, const ph_option *table)
{
    for (const ph_option *option = table; option->name; option++) {
        int used = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "  ");
        used += fprintf(out, "--%s", option->name);
        if (option->placeholder)
            used += fprintf(out, " %s", option->placeholder);
        fprintf(out, "%*s%s%s\n", used + 2 < HELP_COLUMN ? HELP_COLUMN - used : 2, "", option->help,
                option->repeatable ? "; repeatable" : "");
    }
}

void ph_help_overview(FILE *out)
{
    fputs("Usage: profhub [--socket PATH | --url URL] COMMAND [ARGUMENT...] [OPTION...]\n\n"
          "Push sample profiles to profhubd, ask what is hot, and export them for a compiler.\n",
          out);
    for (const ph_command_row *row = ph_commands; row->command; row++) {
        if (row->group)
            fprintf(out, "\nCommands to %s:\n", row->group);
        fprintf(out, "  %-15s  %s\n", row->command->name, row->command->summary);
    }
    fputs("\nOptions:\n", out);
    print_options(out, ph_global_options);
    fputs("\n'profhub COMMAND --help' describes a command.\n"
          "Exit status: 0 done, 1 refused or failed, 2 wrong usage.\n",
          out);
}

void ph_help_command(FILE *out, const ph_command *command)
{
    bool places_options = strstr(command->operands, "[OPTION...]");
    fprintf(out, "Usage: profhub %s%s%s%s\n\n%s.\n", command->name, *command->operands ? " " : "",
            command->operands, places_options ? "" : " [OPTION...]", command->summary);
    if (command->details)
        fprintf(out, "\n%s\n", command->details);
    fputs("\nOptions:\n", out);
    for (size_t i = 0; i < PH_MAX_OPTION_TABLES && command->options[i]; i++)
        print_options(out, command->options[i]);
    print_options(out, ph_global_options);
}
