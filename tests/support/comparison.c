#include "support/comparison.h"

#include "support/lines.h"
#include "support/naive_inline.h"

#include <inttypes.h>
#include <stdlib.h>

const char *llvm_merged_file(int version, const char *const *args)
{
    static unsigned made;
    const char *tool = format("llvm-profdata-%d", version);
    const char *output = temp_path(format("merged%u", ++made));
    require_tool(tool);
    run_ok(args_join(ARGS(tool, "merge", "--sample", "-o", output), args));
    return output;
}

const char *llvm_merged_text(const char *const *inputs)
{
    return file_read(llvm_merged_file(22, args_join(ARGS("--text"), inputs))).data;
}

/* A header without its counts: "name" of "name:TOTAL:HEAD", "3: name" of "3: name:TOTAL". */
static const char *without_counts(line_reader header, int counts)
{
    while (counts && header.length)
        counts -= header.line[--header.length] == ':';
    return blob_copy(header.line, header.length).data;
}

const char *attribute_bits(const char *text)
{
    enum { DEEPEST = 256 };
    static const char marker[] = "!Attributes: ";
    line_reader latest[DEEPEST] = {0}; /* by indentation */
    line_writer *bits = lines_open();
    for (line_reader at = {.rest = text}; line_next(&at);) {
        size_t depth = 0;
        while (at.line[depth] == ' ')
            depth++;
        if (depth >= DEEPEST)
            fail_test("the profile is nested too deeply");
        latest[depth] = at;
        if (strncmp(at.line + depth, marker, strlen(marker)) != 0)
            continue;
        unsigned long left = strtoul(at.line + depth + strlen(marker), NULL, 10);
        for (; left; left &= left - 1) {
            for (size_t level = 0; level < depth; level++)
                lines_print(bits, "%s /", without_counts(latest[level], level ? 1 : 2));
            lines_print(bits, " %lu\n", left & -left);
        }
    }
    return lines_take(bits);
}

static const char *llvm_show(const char *option, const char *path)
{
    return run_ok(ARGS("llvm-profdata-22", "show", "--sample", option, path)).out;
}

static const char *after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    if (!found)
        fail_test("llvm-profdata did not print '%s'", label);
    return found + strlen(label);
}

static uint64_t number_after(const char *text, const char *label)
{
    return strtoull(after(text, label), NULL, 10);
}

#define HOT_ROW "%" PRIu64 " %" PRIu64 " %" PRIu64 " %.*s\n"

/* Rows read " TOTAL (SHARE%)  MAX  ESTIMATE  NAME", padded with spaces. */
static const char *llvm_hot_rows(const char *shown)
{
    line_writer *rows = lines_open();
    line_reader at = {.rest = after(shown, "Function name")};
    for (line_next(&at); line_next(&at);) {
        char *end;
        uint64_t total = strtoull(at.line, NULL, 10);
        uint64_t max = strtoull(after(at.line, "%)"), &end, 10);
        uint64_t estimate = strtoull(end, &end, 10);
        const char *name = end + strspn(end, " ");
        int length = (int)(at.line + at.length - name);
        while (name[length - 1] == ' ')
            length--;
        lines_print(rows, HOT_ROW, total, max, estimate, length, name);
    }
    return lines_take(rows);
}

static const char *our_hot_rows(json_object *answer)
{
    line_writer *rows = lines_open();
    uint64_t previous = UINT64_MAX;
    for (size_t i = 0; i < field_length(answer, "/functions"); i++) {
        json_object *row = json_object_array_get_idx(field(answer, "/functions"), i);
        uint64_t total = field_count(row, "/total_samples");
        if (total > previous)
            fail_test("hot function %zu is out of order", i);
        previous = total;
        /* LLVM prints contexts without their brackets here. */
        const char *name = field_text(row, "/context");
        int bracket = name[0] == '[';
        lines_print(rows, HOT_ROW, total, field_count(row, "/max_count"),
                    field_count(row, "/head_estimate"), (int)strlen(name) - 2 * bracket,
                    name + bracket);
    }
    return lines_take(rows);
}

void expect_hot_list_like_llvm(const test_daemon *daemon, const char *profile,
                               const char *reference)
{
    const char *shown = after(llvm_show("--hot-func-list", reference), "considered hot functions");
    json_object *answer = daemon_query(daemon, format("%s/hot?top=0", profile));
    expect_count_at(profile, field_count(answer, "/hot_threshold"), number_after(shown, ">= "));
    expect_count_at(profile, field_count(answer, "/total_samples"), number_after(shown, "out of "));
    expect_count_at(profile, field_count(answer, "/hot_functions"),
                    field_length(answer, "/functions"));
    /* LLVM leaves ties in the order of its hash table. */
    expect_same_at(profile, blob_of(lines_as_set(our_hot_rows(answer))),
                   blob_of(lines_as_set(llvm_hot_rows(shown))));
}

void expect_summary_like_llvm(const test_daemon *daemon, const char *profile, const char *reference)
{
    const char *shown = after(llvm_show("--detailed-summary", reference), "Total functions");
    json_object *answer = daemon_query(daemon, format("%s/summary", profile));
    static const char *const totals[][2] = {{"/functions", ": "},
                                            {"/max_function_count", "Maximum function count: "},
                                            {"/num_counts", "Total number of blocks: "},
                                            {"/total_count", "Total count: "}};
    for (size_t i = 0; i < sizeof totals / sizeof *totals; i++)
        expect_count_at(format("%s %s", profile, totals[i][0]), field_count(answer, totals[i][0]),
                        number_after(shown, totals[i][1]));

    size_t count = 0;
    for (line_reader at = {.rest = after(shown, "Detailed summary:\n")}; line_next(&at); count++) {
        const char *place = format("%s cutoff %zu", profile, count);
        json_object *row = field(answer, format("/cutoffs/%zu", count));
        uint64_t cutoff = field_count(row, "/cutoff"), least = number_after(at.line, ">= ");
        expect_count_at(place, field_count(row, "/num_counts"), number_after(at.line, ""));
        expect_count_at(place, field_count(row, "/min_count"), least);
        expect_contains_at(place, blob_copy(at.line, at.length).data,
                           format("account for %g%%", (double)cutoff / 1e4));
        if (cutoff == 990000)
            expect_count_at(place, field_count(answer, "/hot_threshold"), least);
        if (cutoff == 999999)
            expect_count_at(place, field_count(answer, "/cold_threshold"), least);
    }
    expect_count_at(profile, field_length(answer, "/cutoffs"), count);
}

void expect_ranking_like_naive(const test_daemon *daemon, const char *profile, const char *text)
{
    json_object *answer = daemon_query(daemon, format("%s/inline?top=0", profile));
    uint64_t threshold = field_count(answer, "/hot_threshold");
    line_writer *rows = lines_open();
    for (size_t i = 0; i < field_length(answer, "/candidates"); i++) {
        json_object *row = json_object_array_get_idx(field(answer, "/candidates"), i);
        uint64_t count = field_count(row, "/count");
        if (field_flag(row, "/hot") != (count > threshold))
            fail_test("%s: candidate %zu has the wrong `hot`", profile, i);
        lines_print(rows, "%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%d\n",
                    field_text(row, "/caller"), field_text(row, "/location"),
                    field_text(row, "/callee"), count, field_count(row, "/head_estimate"),
                    field_count(row, "/target_count"), field_count(row, "/size"),
                    field_flag(row, "/inlined"));
    }
    expect_same_at(profile, blob_of(lines_take(rows)),
                   blob_of(keep_with(naive_inline_ranking(text), free)));
}
