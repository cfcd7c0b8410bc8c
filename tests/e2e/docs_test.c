/* docs_test.c: the manual has no dead link, placeholder, unlisted page or outdated message. */
#include "support/expect.h"
#include "support/files.h"
#include "support/lines.h"
#include "support/run.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <libgen.h>
#include <regex.h>

/* The name is the path from the root, since several folders have a README.md. */
typedef void (*page_check)(const char *path, const char *name, line_writer *faults);

static char *line_of(const line_reader *reader)
{
    return format("%.*s", (int)reader->length, reader->line);
}

/* The page with its fenced blocks blanked, so that lines keep their numbers. */
static const char *prose_of(const char *path)
{
    line_writer *prose = lines_open();
    bool in_code = false;
    for (line_reader reader = {.rest = file_read(path).data}; line_next(&reader);) {
        const char *line = line_of(&reader);
        bool is_fence = strncmp(line + strspn(line, " "), "```", 3) == 0;
        lines_print(prose, "%s\n", in_code || is_fence ? "" : line);
        in_code ^= is_fence;
    }
    return lines_take(prose);
}

static void free_pattern(void *pattern)
{
    regfree(pattern);
}

static regex_t *pattern_of(const char *expression)
{
    regex_t *pattern = keep_new(sizeof *pattern);
    cr_assert_eq(regcomp(pattern, expression, REG_EXTENDED), 0);
    return keep_with(pattern, free_pattern);
}

/* As GitHub makes it. */
static const char *anchor_of(const char *heading)
{
    char *anchor = keep_new(strlen(heading) + 1);
    size_t length = 0;
    for (const char *at = heading + strspn(heading, "# "); *at; at++) {
        unsigned char letter = (unsigned char)*at;
        if (isalnum(letter) || !isascii(letter) || strchr(" -_", letter))
            anchor[length++] = (char)(letter == ' ' ? '-' : tolower(letter));
    }
    return anchor;
}

static bool has_anchor(const char *path, const char *wanted)
{
    const char *anchors = "#";
    for (line_reader reader = {.rest = prose_of(path)}; line_next(&reader);) {
        if (*reader.line != '#')
            continue;
        const char *plain = anchor_of(line_of(&reader));
        const char *anchor = plain;
        for (unsigned repeat = 1; strstr(anchors, format("#%s#", anchor)); repeat++)
            anchor = format("%s-%u", plain, repeat);
        anchors = format("%s%s#", anchors, anchor);
    }
    return strstr(anchors, format("#%s#", wanted));
}

/* Links to other sites pass, since the tests use no network. */
static bool leads_somewhere(const char *page, const char *target)
{
    int length = (int)strcspn(target, "#");
    const char *path =
        length ? format("%s/%.*s", dirname(format("%s", page)), length, target) : page;
    return strstr(target, "://") ||
           (file_exists(path) && (!target[length] || has_anchor(path, target + length + 1)));
}

static void find_dead_links(const char *path, const char *name, line_writer *faults)
{
    /* A span of code, to be passed over; an inline link; or the definition of a reference. */
    const regex_t *pattern = pattern_of("`[^`]*`|(]\\(|^\\[[^]]+]: +)([^) ]+)");
    size_t number = 1;
    for (line_reader reader = {.rest = prose_of(path)}; line_next(&reader); number++) {
        regmatch_t parts[3];
        int flags = 0;
        for (const char *at = line_of(&reader); regexec(pattern, at, 3, parts, flags) == 0;
             at += parts[0].rm_eo, flags = REG_NOTBOL) {
            if (parts[2].rm_so < 0)
                continue;
            const char *target =
                format("%.*s", (int)(parts[2].rm_eo - parts[2].rm_so), at + parts[2].rm_so);
            if (!leads_somewhere(path, target))
                lines_print(faults, "%s:%zu: %s\n", name, number, target);
        }
    }
}

static void find_placeholders(const char *path, const char *name, line_writer *faults)
{
    /* A word in capitals by itself, or a line that starts as a reminder does. */
    const regex_t *pattern = pattern_of("^[-*> ]*[A-Z][A-Z0-9_]{2,}[* ]*$|"
                                        "^[^[:alnum:]`]*(TODO|TBD|FIXME|XXX)($|[^[:alnum:]])");
    size_t number = 1;
    for (line_reader reader = {.rest = prose_of(path)}; line_next(&reader); number++) {
        const char *line = line_of(&reader);
        if (regexec(pattern, line, 0, NULL, 0) == 0)
            lines_print(faults, "%s:%zu: %s\n", name, number, line);
    }
}

/* Of every Markdown file under the root, outside build folders. */
static const char *faults_under(const char *root, page_check check)
{
    const char *pages =
        run_ok(ARGS("env", "-C", root, "find", ".", "(", "-path", "./build*", "-o", "-name", ".git",
                    ")", "-prune", "-o", "-name", "*.md", "-print"))
            .out;
    expect_contains(pages, "./README.md\n");
    line_writer *faults = lines_open();
    for (line_reader reader = {.rest = lines_as_set(pages)}; line_next(&reader);)
        check(format("%s/%s", root, line_of(&reader)), line_of(&reader) + strlen("./"), faults);
    return lines_take(faults);
}

static void find_unlisted_page(const char *path, const char *name, line_writer *faults)
{
    if (strncmp(name, "docs/", strlen("docs/")) != 0 || strcmp(name, "docs/README.md") == 0)
        return;
    const char *index = format("%.*sdocs/README.md", (int)(strlen(path) - strlen(name)), path);
    if (!strstr(prose_of(index), format("](%s)", name + strlen("docs/"))))
        lines_print(faults, "%s\n", name);
}

/* The programs' sources, with each string that is split over lines joined again. */
static const char *program_sources(void)
{
    const char *script = "find cli daemon lib -name '*.c' -exec cat {} + | sed -zE 's/\"\\s+\"//g'";
    return run_ok(ARGS("env", "-C", source_path(""), "sh", "-c", script)).out;
}

/* A page quotes a message as "> text", with an ellipsis for each part that varies. */
static const char *messages_not_in(const char *sources, const char *page)
{
    line_writer *faults = lines_open();
    for (line_reader reader = {.rest = page}; line_next(&reader);) {
        const char *line = line_of(&reader);
        if (strncmp(line, "> ", strlen("> ")) != 0)
            continue;
        line_writer *expression = lines_open();
        for (const char *at = line + strlen("> "); *at; at++) {
            if (strncmp(at, "…", strlen("…")) == 0) {
                lines_print(expression, "%s", "%[^\n,;]*");
                at += strlen("…") - 1;
            } else {
                lines_print(expression, strchr("\\^$.[|()*+?{", *at) ? "\\%c" : "%c", *at);
            }
        }
        if (regexec(pattern_of(lines_take(expression)), sources, 0, NULL, 0) != 0)
            lines_print(faults, "%s\n", line);
    }
    return lines_take(faults);
}

Test(docs, have_no_dead_link)
{
    expect_text(faults_under(source_path(""), find_dead_links), "");
}

Test(docs, have_no_placeholder)
{
    expect_text(faults_under(source_path(""), find_placeholders), "");
}

Test(docs, are_all_in_the_index)
{
    expect_text(faults_under(source_path(""), find_unlisted_page), "");
}

Test(docs, quote_only_messages_that_the_programs_have)
{
    const char *page = file_read(source_path("docs/operations/troubleshooting.md")).data;
    expect_contains(page, "\n> ");
    expect_text(messages_not_in(program_sources(), page), "");
}

Test(docs, that_the_sources_name_exist)
{
    const char *pages =
        run_ok(ARGS("env", "-C", source_path(""), "grep", "-rohE", "--exclude-dir=build*",
                    "--exclude-dir=.git", "--exclude=docs_test.c", "docs/[a-z/-]+\\.md", "."))
            .out;
    for (line_reader reader = {.rest = lines_as_set(pages)}; line_next(&reader);)
        cr_expect(file_exists(source_path(line_of(&reader))), "%s", line_of(&reader));
}

Test(docs, a_reworded_message_is_noticed)
{
    expect_text(messages_not_in("fail(\"user %u lacks the %s right (a.b)\");",
                                "> user … lacks the … right (a.b)\nprose\n> user … has no\n"),
                "> user … has no\n");
}

Test(docs, subfolders_are_checked)
{
    run_ok(ARGS("mkdir", "-p", temp_path("docs/guides")));
    temp_text("README.md", "# Top\n");
    temp_text("docs/README.md", "[a](guides/listed.md)\n");
    temp_text("docs/guides/listed.md", "[up](../../README.md#top) [flat](README.md)\n");
    temp_text("docs/guides/unlisted.md", "TODO\n");
    expect_text(faults_under(temp_dir(), find_dead_links), "docs/guides/listed.md:1: README.md\n");
    expect_text(faults_under(temp_dir(), find_placeholders), "docs/guides/unlisted.md:1: TODO\n");
    expect_text(faults_under(temp_dir(), find_unlisted_page), "docs/guides/unlisted.md\n");
}

Test(docs, a_missing_page_or_heading_is_noticed)
{
    temp_text("other.md", "# Will `it` apply?\n## Twice\n## Twice\n```\n# comment\n```\n"
                          "[back](README.md#gone)\n");
    temp_text("README.md", "# Top\n"
                           "[a](other.md#will-it-apply), [b](other.md#twice-1), [c](#top)\n"
                           "[`d`](gone.md) `f[0](x)` ![e](gone.svg) [f](https://example.org)\n"
                           "[g](other.md#comment) [h](#twice)\n"
                           "[i]: absent.md\n");
    expect_text(faults_under(temp_dir(), find_dead_links),
                "README.md:3: gone.md\nREADME.md:3: gone.svg\nREADME.md:4: other.md#comment\n"
                "README.md:4: #twice\nREADME.md:5: absent.md\nother.md:7: README.md#gone\n");
}

Test(docs, a_placeholder_is_noticed)
{
    temp_text("README.md", "## TLS\nHEADLINE\nIt prints\nJSON.\n- TODO: measure\n```\nEND\n```\n"
                           "<!-- TBD -->\n");
    expect_text(faults_under(temp_dir(), find_placeholders),
                "README.md:2: HEADLINE\nREADME.md:5: - TODO: measure\nREADME.md:9: <!-- TBD -->\n");
}
