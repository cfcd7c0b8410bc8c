/* function.c: one function's callers, contexts and lines. */
#include "query/function.h"
#include "answers/answer.h"
#include "answers/names.h"
#include "answers/places.h"
#include "model/estimate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static size_t rows_to_show(const query *q, size_t count)
{
    return q->top && q->top < count ? q->top : count;
}

typedef struct {
    char digits[sizeof "18446744073709551615"];
} guid_text;

/* As put_name() spells it. The result may point into `buffer`. */
static const char *spelling_of(const query *q, uint32_t id, guid_text *buffer)
{
    const ph_name *name = &q->profile->names.items[id];
    if (name->text)
        return name->text;
    snprintf(buffer->digits, sizeof buffer->digits, "%" PRIu64, name->guid);
    return buffer->digits;
}

static void put_callers(query *q, const ph_function_report *report, const places *known)
{
    put_count(q->reply, "total_callers", report->callers.count);
    json_object *callers = put_array(q->reply, "callers");
    for (size_t i = 0; i < rows_to_show(q, report->callers.count); i++) {
        const ph_caller *caller = &report->callers.items[i];
        json_object *out = append_row(q, callers);
        const char *name = spelling_of(q, caller->name, &(guid_text){0});
        put_text(out, "caller", name);
        put_place(out, known, name, caller->location);
        put_count(out, "count", caller->count);
        put_bool(out, "inlined", caller->inlined);
        put_bool(out, "estimated", caller->estimated);
    }
}

static void put_contexts(query *q, const ph_function_report *report)
{
    put_count(q->reply, "total_contexts", report->instances.count);
    json_object *contexts = put_array(q->reply, "contexts");
    for (size_t i = 0; i < rows_to_show(q, report->instances.count); i++) {
        const ph_node *node = report->instances.items[i];
        json_object *out = append_row(q, contexts);
        put_path(out, "context", q->profile, ph_path_to(node));
        put_count(out, "total_samples", node->total);
        put_count(out, "head_estimate", ph_head_estimate(q->profile, node, NULL));
    }
}

static void put_lines(query *q, const ph_function_report *report, const places *known,
                      const char *function)
{
    put_count(q->reply, "total_lines", report->lines.count);
    json_object *lines = put_array(q->reply, "lines");
    for (size_t i = 0; i < rows_to_show(q, report->lines.count); i++) {
        json_object *out = append_row(q, lines);
        put_place(out, known, function, report->lines.items[i].location);
        put_count(out, "count", report->lines.items[i].count);
    }
}

static void put_report(query *q, const ph_subject *subject, const ph_function_report *report)
{
    const char *function = spelling_of(q, subject->name, &(guid_text){0});
    places *known = places_open(q);
    places_want(known, function);
    for (size_t i = 0; known && i < rows_to_show(q, report->callers.count); i++)
        places_want(known, spelling_of(q, report->callers.items[i].name, &(guid_text){0}));
    if (places_load(q, known)) {
        put_subject(q->reply, "function", q->profile, subject);
        put_first_line(q->reply, known, function);
        uint64_t guid = q->profile->names.items[subject->name].guid;
        put_bool(q->reply, "has_ir", q->host->has_graph && q->host->has_graph(q, guid));
        put_callers(q, report, known);
        put_contexts(q, report);
        put_lines(q, report, known, function);
    }
    places_free(known);
}

static void run(query *q)
{
    ph_subject subject;
    ph_function_report report = {0};
    if (find_subject(q, parameter_value(q->parameters, "function"), &subject) &&
        query_allocated(q, ph_function_report_make(q->profile, &subject, &report)))
        put_report(q, &subject, &report);
    ph_function_report_clear(&report);
}

const route_answer function_answer = {
    .run = run, .needs = {.estimated_calls = true}, .default_top = DEFAULT_ROWS};
