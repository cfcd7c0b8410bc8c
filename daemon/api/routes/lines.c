/* lines.c: one function's counts and calls by location, which `annotate` puts beside the source. */
#include "query/lines.h"
#include "answers/names.h"
#include "daemon/api/query.h"

#include <stdlib.h>

static void append_call(query *q, json_object *calls, const ph_line_item *call)
{
    json_object *out = append_object(calls);
    put_name(out, "callee", &q->profile->names.items[call->callee]);
    put_count(out, "count", call->count);
    put_bool(out, "inlined", call->inlined);
    put_bool(out, "estimated", call->estimated);
    put_count(out, "inlined_samples", call->inlined_samples);
}

static void put_lines(query *q, const ph_line_items *found)
{
    json_object *lines = put_array(q->reply, "lines");
    for (size_t at = 0; at < found->count;) {
        const ph_line_item *first = &found->items[at];
        bool has_count = first->callee == PH_NONE;
        json_object *out = append_row(q, lines);
        put_location(out, "location", first->location);
        put_count_if(out, "count", has_count, first->count);
        json_object *calls = put_array(out, "calls");
        for (at += has_count; at < found->count && found->items[at].location == first->location;
             at++)
            append_call(q, calls, &found->items[at]);
    }
}

static void answer(query *q)
{
    ph_subject subject;
    ph_line_items found = {0};
    if (find_subject(q, parameter_value(q->parameters, "function"), &subject) &&
        query_allocated(q, ph_line_items_find(q->profile, &subject, &found))) {
        put_subject(q->reply, "function", q->profile, &subject);
        put_guid(q->reply, "guid", q->profile->names.items[subject.name].guid);
        put_lines(q, &found);
    }
    free(found.items);
}

const endpoint lines_endpoint = {.answer = answer, .needs = WITH_ESTIMATED_CALLS};
