/* describe_settings.c: prints the table of settings as the annotated file or the reference page. */
#include "common/memory.h"
#include "daemon/config/table.h"
#include "daemon/config/types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 100 };

static const char how_to_write[] =
    "Every setting is optional. Sizes take KiB, MiB, GiB, KB, MB or GB. Durations take ms, s, m, "
    "h, d or w. A relative path starts from the folder of the settings file.";

static const char how_to_reload[] =
    "SIGHUP, or `systemctl reload profhub`, applies a changed file, except for the settings that "
    "need a restart. If the file has an error, the old settings stay in force and the log names "
    "the line.";

/* Starts each line with `margin`. */
static void print_wrapped(const char *margin, const char *text)
{
    size_t width = WIDTH - strlen(margin);
    while (*text) {
        size_t length = strlen(text);
        const char *space = length > width ? memrchr(text, ' ', width + 1) : NULL;
        length = space ? (size_t)(space - text) : length;
        printf("%s%.*s\n", margin, (int)length, text);
        text += length + (space != NULL);
    }
}

static const char *key_of(const setting *row)
{
    const char *dot = strchr(row->name, '.');
    return dot ? dot + 1 : row->name;
}

static void print_annotated_setting(const setting *row)
{
    const char *indent = key_of(row) == row->name ? "" : "  ";
    char *range = setting_describe_range(row);
    char *margin = ph_sprintf("%s# ", indent);
    char *comment =
        ph_sprintf("%s%s%s%s%s", row->help, range ? " Values: " : "", range ? range : "",
                   range ? "." : "", row->change == NEEDS_RESTART ? " Needs a restart." : "");
    print_wrapped(margin, comment);
    free(comment);
    free(margin);
    free(range);

    if (row->initial) {
        printf("%s%s: %s\n", indent, key_of(row), row->initial);
        return;
    }
    printf("%s#%s:%s", indent, key_of(row), *row->example == '\n' ? "" : " ");
    for (const char *at = row->example; *at; at++) {
        putchar(*at);
        if (*at == '\n')
            printf("%s#", indent);
    }
    putchar('\n');
}

static void print_yaml(void)
{
    puts("# Settings of profhubd. Use them with: profhubd --config profhub.yaml\n"
         "# Check them with:                     profhubd --config profhub.yaml --check-config\n"
         "#\n"
         "# The values that are set below are the defaults. Those in comments are examples.");
    print_wrapped("# ", how_to_write);
    puts("#");
    print_wrapped("# ", how_to_reload);
    for (const setting *row = setting_table; row->name; row++) {
        if (row == setting_table || row[-1].type)
            putchar('\n');
        if (row->type) {
            print_annotated_setting(row);
        } else {
            print_wrapped("# ", row->help);
            printf("%s:\n", row->name);
        }
    }
}

static void print_table_row(const setting *row)
{
    char *range = setting_describe_range(row);
    const char *stop = strstr(row->help, ". ");
    int first_sentence = (int)(stop ? (size_t)(stop - row->help) : strlen(row->help) - 1);
    const char *quote = row->initial ? "`" : "";
    printf("| `%s`%s | %s%s%s | %s | %.*s |\n", row->name, row->change == NEEDS_RESTART ? "†" : "",
           quote, row->initial ? row->initial : "", quote, range ? range : row->type->name,
           first_sentence, row->help);
    free(range);
}

static void print_markdown(void)
{
    puts("<!-- Written by ./dev docs from daemon/config/table.c. -->\n"
         "# Settings\n\n"
         "`profhubd --config FILE` reads a YAML file; add `--check-config` to check the file and "
         "exit.\n[`config/profhub.yaml`](../../config/profhub.yaml), also `man profhub.yaml`, "
         "explains each setting at more length.\n");
    print_wrapped("", how_to_write);
    putchar('\n');
    print_wrapped("", how_to_reload);
    puts("A † marks the settings that need a restart.");
    for (const setting *row = setting_table; row->name; row++) {
        if (!row->type) {
            printf("\n## %s\n\n", row->name);
            print_wrapped("", row->help);
        }
        if (!row->type || row == setting_table)
            puts("\n| Key | Default | Values | Meaning |\n|---|---|---|---|");
        if (row->type)
            print_table_row(row);
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "yaml") == 0) {
        print_yaml();
    } else if (argc == 2 && strcmp(argv[1], "markdown") == 0) {
        print_markdown();
    } else {
        fputs("usage: describe_settings yaml|markdown\n", stderr);
        return EXIT_FAILURE;
    }
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
