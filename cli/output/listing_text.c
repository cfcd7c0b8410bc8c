/* listing_text.c: a listing at the terminal. */
#include "cli/output/json.h"
#include "cli/output/listing.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "common/memory.h"

#include <profhub/query.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HOT "\033[1;31m"
#define WARM "\033[32m"
#define CALL "\033[36m"
#define FAINT "\033[2m"
#define PLAIN "\033[0m"

enum { SHARE_WIDTH = sizeof "100.0%" - 1 };

typedef struct {
    bool has_colour;
    int count_width;
    int line_width;
} layout;

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static void print_in(const layout *self, const char *colour, const char *text)
{
    char *printable = ph_printable(text);
    if (self->has_colour && colour && *text)
        printf("%s%s" PLAIN, colour, printable);
    else
        fputs(printable, stdout);
    free(printable);
}

static double share_of(json_object *object)
{
    return json_object_get_double(ph_member(object, "share"));
}

/* As `perf annotate` has them: red from 5%, and green from 0.5%. */
static const char *colour_of(json_object *row)
{
    return share_of(row) >= 0.05 ? HOT : share_of(row) >= 0.005 ? WARM : NULL;
}

static void print_counts(const layout *self, json_object *row)
{
    char *counts =
        ph_sprintf("%*s  %*s  ", self->count_width, ph_member_text(row, "count"), SHARE_WIDTH,
                   ph_member_count(row, "samples") ? ph_percent_label(share_of(row)).text : "");
    print_in(self, colour_of(row), counts);
    free(counts);
}

static void print_calls(const layout *self, json_object *row, int gutter, int indent)
{
    for (size_t i = 0; i < ph_member_length(row, "calls"); i++) {
        json_object *call = ph_member_item(row, "calls", i);
        /* Parameters would make a C++ name several times as long, and the line shows the call. */
        char *demangled = ph_demangle(ph_member_text(call, "callee"), false);
        const char *callee = demangled ? demangled : ph_member_text(call, "callee");
        ph_buffer note = {0};
        ph_put_format(&note, "> %*s%s %s: %s%s", indent, "",
                      json_object_get_boolean(ph_member(call, "inlined")) ? "inlines" : "calls",
                      callee, json_object_get_boolean(ph_member(call, "estimated")) ? "~" : "",
                      ph_count_label(ph_member_count(call, "count"), "call").text);
        if (ph_member_count(call, "inlined_samples"))
            ph_put_format(&note, ", %s of the samples", ph_percent_label(share_of(call)).text);
        printf("%*s", self->count_width + SHARE_WIDTH + gutter + 4, "");
        print_in(self, CALL, ph_buffer_text(&note));
        putchar('\n');
        ph_buffer_clear(&note);
        free(demangled);
    }
}

static void print_line(const layout *self, json_object *line)
{
    const char *text = ph_member_text(line, "text");
    char *number = ph_sprintf("%*s |", self->line_width, ph_member_text(line, "line"));
    print_counts(self, line);
    print_in(self, FAINT, number);
    fputs(*text ? " " : "", stdout);
    print_in(self, colour_of(line), text);
    putchar('\n');
    print_calls(self, line, self->line_width + 1, (int)strspn(text, " "));
    free(number);
}

static void print_fold(const layout *self, uint64_t length)
{
    char *note = ph_sprintf("%*s : %" PRIu64 " lines without samples",
                            self->count_width + SHARE_WIDTH + self->line_width + 4, "", length);
    print_in(self, FAINT, note);
    putchar('\n');
    free(note);
}

static void print_lines(const layout *self, json_object *listing, size_t fold_count)
{
    printf("%*s  %*s  %*s\n", self->count_width, "COUNT", SHARE_WIDTH, "SHARE", self->line_width,
           "LINE");
    for (size_t i = 0, folded = 0; i < ph_member_length(listing, "lines");) {
        json_object *line = ph_member_item(listing, "lines", i);
        json_object *fold = folded < fold_count ? ph_member_item(listing, "folds", folded) : NULL;
        uint64_t number = ph_member_count(line, "line");
        if (fold && ph_member_count(fold, "first_line") == number) {
            uint64_t length = ph_member_count(fold, "last_line") + 1 - number;
            print_fold(self, length);
            i += length;
            folded++;
        } else {
            print_line(self, line);
            i++;
        }
    }
}

static void print_unplaced(const layout *self, json_object *row, bool names_build)
{
    const char *reason = ph_member_text(row, "reason");
    ph_buffer where = {0};
    if (strcmp(reason, "line_0") == 0)
        ph_put_string(&where, "line 0, which is code that the compiler gave no line");
    else
        ph_put_format(&where, "offset %s, %s", ph_member_text(row, "offset"),
                      strcmp(reason, "dropped") == 0 ? "dropped: the line has changed or is gone"
                                                     : "outside the function's lines");
    if (names_build)
        ph_put_format(&where, " (build %s)", ph_member_text(row, "build"));
    print_counts(self, row);
    ph_say("%s", ph_buffer_text(&where));
    print_calls(self, row, 0, 0);
    ph_buffer_clear(&where);
}

static int widen(int width, json_object *listing, const char *rows, const char *key)
{
    for (size_t i = 0; i < ph_member_length(listing, rows); i++) {
        int needed = (int)strlen(ph_member_text(ph_member_item(listing, rows, i), key));
        width = needed > width ? needed : width;
    }
    return width;
}

void ph_listing_print(json_object *listing, bool unfolded)
{
    layout self = {wants_colour(), widen(sizeof "COUNT" - 1, listing, "lines", "count"),
                   widen(sizeof "LINE" - 1, listing, "lines", "line")};
    self.count_width = widen(self.count_width, listing, "unplaced", "count");
    size_t fold_count = unfolded ? 0 : ph_member_length(listing, "folds");
    print_lines(&self, listing, fold_count);
    if (fold_count)
        ph_say("Long runs of lines without samples are folded; --all-lines shows them.");
    if (ph_member_length(listing, "unplaced"))
        puts("\nSamples on no line above:");
    for (size_t i = 0; i < ph_member_length(listing, "unplaced"); i++)
        print_unplaced(&self, ph_member_item(listing, "unplaced", i),
                       ph_member_length(ph_member(listing, "selection"), "builds") > 1);
}
