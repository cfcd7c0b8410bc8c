/* names.c: the functions whose names hold some text, for completing what a person types. */
#include "answers/names.h"
#include "answers/answer.h"
#include "query/name_index.h"
#include "query/name_search.h"

#include <stdlib.h>

static bool search(query *q, ph_found_names *out)
{
    const ph_usage *usage = ph_name_index_usage(q->names, q->profile);
    return usage &&
           ph_name_search(q->profile, usage, parameter_value(q->parameters, "search"), out);
}

static void run(query *q)
{
    ph_found_names found = {0};
    if (query_allocated(q, search(q, &found))) {
        put_count(q->reply, "total_functions", found.count);
        json_object *functions = put_array(q->reply, "functions");
        for (size_t i = 0; i < found.count && (!q->top || i < q->top); i++) {
            json_object *out = append_row(q, functions);
            put_name(out, "function", &q->profile->names.items[found.items[i].name]);
            put_count(out, "total_samples", found.items[i].samples);
        }
    }
    free(found.items);
}

const route_answer names_answer = {.run = run};
