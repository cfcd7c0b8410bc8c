/* layers_test.c: includes follow the order that docs/internals/architecture.md draws. As that is a
 * strict order, no cycle between folders can pass. */
#include "support/expect.h"
#include "support/files.h"
#include "support/lines.h"
#include "support/run.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *drawn_order(void)
{
    const char *page = file_read(source_path("docs/internals/architecture.md")).data;
    const char *start = strstr(page, "\n./ ");
    cr_assert_not_null(start);
    return format("%.*s", (int)(strstr(start, "```") - start), start);
}

/* The place of a folder, or of "*.c" for the files, in the row of their parent; -1 without one. */
static int rank_of(const char *order, const char *parent, const char *name)
{
    const char *row = strstr(order, format("\n%s ", *parent ? parent : "./"));
    if (!row)
        return -1;
    /* A row goes on in the lines that start with a space. */
    const char *end = strchr(row + 1, '\n');
    while (end[1] == ' ')
        end = strchr(end + 1, '\n');
    char *words = format("%.*s", (int)(end - row), row);
    int rank = 0;
    for (char *rest, *word = strtok_r(words, " ,\n", &rest); word;
         word = strtok_r(NULL, " ,\n", &rest)) {
        if (strcmp(word, name) == 0)
            return rank;
        rank += strcmp(word, "<") == 0;
    }
    return -1;
}

static const char *first_name(const char *path)
{
    return strchr(path, '/') ? format("%.*s", (int)strcspn(path, "/"), path) : "*.c";
}

static bool may_include(const char *order, const char *file, const char *header)
{
    size_t shared = 0;
    for (size_t i = 0; file[i] && file[i] == header[i]; i++)
        shared = file[i] == '/' ? i + 1 : shared;
    if (!strchr(file + shared, '/') && !strchr(header + shared, '/'))
        return true;
    const char *parent = format("%.*s", (int)shared, file);
    int below = rank_of(order, parent, first_name(header + shared));
    return below >= 0 && below < rank_of(order, parent, first_name(file + shared));
}

/* NULL for a header that is generated, or not ours. */
static const char *resolve(const char *file, const char *name)
{
    const char *folder = format("%.*s", (int)(strrchr(file, '/') + 1 - file), file);
    const char *const *folders = ARGS(folder, "", "lib/", "lib/include/");
    for (size_t i = 0; folders[i]; i++) {
        const char *path = format("%s%s", folders[i], name);
        if (file_exists(source_path(path)))
            return path;
    }
    return NULL;
}

/* Lines of FILE HEADER, for the files under those folders. */
static const char *includes_under(const char *folders)
{
    const char *script = "grep -rE --include='*.[ch]' '^ *# *include' $0 | "
                         "sed -E 's/:[^<\"]*[<\"]([^>\"]*).*/ \\1/'";
    const char *found = run_ok(ARGS("env", "-C", source_path(""), "sh", "-c", script, folders)).out;
    cr_assert_str_not_empty(found);
    return found;
}

static const char *includes_against(const char *order, const char *includes)
{
    line_writer *faults = lines_open();
    for (line_reader reader = {.rest = includes}; line_next(&reader);) {
        char *file = format("%.*s", (int)reader.length, reader.line);
        char *name = strchr(file, ' ');
        *name++ = '\0';
        const char *header = resolve(file, name);
        if (strstr(name, "..") || (header && !may_include(order, file, header)))
            lines_print(faults, "%s includes %s\n", file, name);
    }
    return lines_take(faults);
}

Test(layers, includes_follow_the_drawn_order)
{
    const char *includes = includes_under("lib common proto answers daemon cli tools");
    expect_text(includes_against(drawn_order(), includes), "");
}

Test(layers, an_include_against_the_order_is_found)
{
    const char *const *wrong = ARGS(
        "lib/model/node.c profhub/../../query/subject.h", "lib/query/hot.c formats/read.h",
        "lib/formats/gcov/driver.c formats/read.h", "lib/formats/gcov/driver.c formats/llvm/text.h",
        "cli/main.c daemon/service.h", "daemon/writer/writer.c daemon/http/request.h",
        "daemon/store/store.c daemon/store/upkeep/fold.h", "daemon/new/part.c daemon/store/db.h");
    for (; *wrong; wrong++)
        cr_expect_str_not_empty(includes_against(drawn_order(), *wrong), "%s", *wrong);
}

Test(layers, sql_stays_in_the_store_and_json_out_of_it)
{
    const char *includes = includes_under("lib common proto answers daemon cli tools");
    for (line_reader reader = {.rest = includes}; line_next(&reader);) {
        const char *line = format("%.*s", (int)reader.length, reader.line);
        bool is_sql = strstr(line, " sqlite3.h") || strstr(line, "/sql.h") ||
                      strstr(line, "/checksum.h") || strstr(line, "/checks.h");
        cr_expect(!is_sql || strncmp(line, "daemon/store/", strlen("daemon/store/")) == 0, "%s",
                  line);
    }
    const char *below_http =
        includes_under("lib daemon/runtime daemon/store daemon/writer daemon/cache");
    expect_text(lines_without(lines_without(below_http, "json.h"), "microhttpd.h"), below_http);
}
