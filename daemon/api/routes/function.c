/* function.c: one function's callers, contexts and lines. */
#include "query/function.h"
#include "daemon/api/names.h"
#include "daemon/cache/plan.h"
#include "model/estimate.h"

#include <stdlib.h>

static size_t rows_to_show(const query *q, size_t count)
{
    return q->top && q->top < count ? q->top : count;
}

static void put_callers(query *q, const ph_function_report *report)
{
    put_count(q->reply, "total_callers", report->callers.count);
    json_object *callers = put_array(q->reply, "callers");
    for (size_t i = 0; i < rows_to_show(q, report->callers.count); i++) {
        const ph_caller *caller = &report->callers.items[i];
        json_object *out = append_row(q, callers);
        put_name(out, "caller", &q->profile->names.items[caller->name]);
        put_location(out, "location", caller->location);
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

static void put_lines(query *q, const ph_function_report *report)
{
    put_count(q->reply, "total_lines", report->lines.count);
    json_object *lines = put_array(q->reply, "lines");
    for (size_t i = 0; i < rows_to_show(q, report->lines.count); i++) {
        json_object *out = append_row(q, lines);
        put_location(out, "location", report->lines.items[i].location);
        put_count(out, "count", report->lines.items[i].count);
    }
}

static bool has_graph(query *q, uint64_t guid)
{
    database *db = q->call->db;
    build_ids builds = plan_builds_with_graphs(q->plan);
    db_begin_reading(db);
    bool found = graphs_has(db, &builds, guid);
    free(builds.items);
    return db_finish(db, &q->req->why) && found;
}

static void answer(query *q)
{
    ph_subject subject;
    ph_function_report report = {0};
    if (find_subject(q, request_parameter(q->req, "function"), &subject) &&
        query_allocated(q, ph_function_report_make(q->profile, &subject, &report))) {
        const ph_name *name = &q->profile->names.items[subject.name];
        if (subject.is_path)
            put_path(q->reply, "function", q->profile, subject.path);
        else
            put_name(q->reply, "function", name);
        put_bool(q->reply, "has_ir", has_graph(q, name->guid));
        put_callers(q, &report);
        put_contexts(q, &report);
        put_lines(q, &report);
    }
    ph_function_report_clear(&report);
}

const endpoint function_endpoint = {
    .answer = answer, .needs = WITH_ESTIMATED_CALLS, .default_top = DEFAULT_ROWS};
