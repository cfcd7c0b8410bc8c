/* head.c: how often functions or contexts were entered. */
#include "answers/answer.h"

#include <stdlib.h>

/* Without a `context`, the head is that of a function that was not found. */
static json_object *append_head(json_object *functions, const char *asked, const ph_head *head)
{
    json_object *out = append_object(functions);
    put_text(out, "context", head->context ? head->context : asked);
    put_bool(out, "found", head->context != NULL);
    if (head->context)
        put_guid(out, "guid", head->guid);
    else
        put_value(out, "guid", NULL);
    put_count_if(out, "head_samples", head->has_record, head->head_samples);
    put_count_if(out, "head_estimate", head->has_record, head->head_estimate);
    put_text(out, "basis", head->has_record ? ph_basis_name(head->basis) : NULL);
    put_count_if(out, "total_samples", head->has_record, head->total_samples);
    put_count_if(out, "max_count", head->has_record, head->max_count);
    json_object *all = put_object(out, "all_contexts");
    put_count(all, "instances", head->all_contexts.instances);
    put_count(all, "head_estimate", head->all_contexts.head_estimate);
    put_count(all, "total_samples", head->all_contexts.total_samples);
    return out;
}

/* Turns the request's failure into a row, so that the rest of the batch is still answered. */
static void append_miss(query *q, json_object *functions, const char *asked)
{
    json_object *out = append_head(functions, asked, &(ph_head){0});
    put_text(out, "reason", q->why->error.message);
    if (*q->nearest)
        put_value(out, "nearest", *q->nearest);
    *q->nearest = NULL;
    *q->why = (failure){0};
}

static void run(query *q)
{
    json_object *functions = put_array(q->reply, "functions");
    size_t position = 0;
    while (!q->why->code && (!q->top || json_object_array_length(functions) < q->top)) {
        const char *asked = parameter_next_value(q->parameters, "function", &position);
        if (!asked)
            break;
        char *subject = query_lookup(q, asked);
        ph_head head = {0};
        if (subject && query_check(q, ph_head_find(q->profile, subject, &head, query_error(q))))
            append_head(functions, asked, &head);
        else if (q->why->code == FAIL_UNKNOWN_FUNCTION)
            append_miss(q, functions, asked);
        ph_head_free(&head);
        free(subject);
    }
}

const route_answer head_answer = {.run = run, .needs = {.only_heads = true}};
