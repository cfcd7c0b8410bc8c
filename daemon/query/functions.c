/* functions.c: how much functions run: head samples, the hot list and the summary. */
#include "daemon/query/handlers.h"
#include "daemon/query/lookup.h"

#include <stdlib.h>

/* Without a `context`, the head is that of a function that was not found. */
static json_object *append_head(json_object *functions, const char *asked, const ph_head *head)
{
    static const char *const bases[] = {[PH_BASIS_NONE] = "none",
                                        [PH_BASIS_HEAD] = "head",
                                        [PH_BASIS_BODY] = "body",
                                        [PH_BASIS_INLINEES] = "inlinees",
                                        [PH_BASIS_FLOOR] = "floor"};
    json_object *out = append_object(functions);
    put_text(out, "context", head->context ? head->context : asked);
    put_bool(out, "found", head->context != NULL);
    if (head->context)
        put_guid(out, "guid", head->guid);
    else
        put_value(out, "guid", NULL);
    put_count_if(out, "head_samples", head->has_record, head->head_samples);
    put_count_if(out, "head_estimate", head->has_record, head->head_estimate);
    put_text(out, "basis", head->has_record ? bases[head->basis] : NULL);
    put_count_if(out, "total_samples", head->has_record, head->total_samples);
    put_count_if(out, "max_count", head->has_record, head->max_count);
    json_object *all = put_object(out, "all_contexts");
    put_count(all, "instances", head->all_contexts.instances);
    put_count(all, "head_estimate", head->all_contexts.head_estimate);
    put_count(all, "total_samples", head->all_contexts.total_samples);
    return out;
}

/* Turns the request's failure into a row, so that the rest of the batch is still answered. */
static void append_miss(request *req, json_object *functions, const char *asked)
{
    json_object *out = append_head(functions, asked, &(ph_head){0});
    put_text(out, "reason", req->why.error.message);
    if (req->nearest)
        put_value(out, "nearest", req->nearest);
    req->nearest = NULL;
    req->why = (failure){0};
}

static void answer_head(query *q)
{
    request *req = q->req;
    json_object *functions = put_array(q->reply, "functions");
    query_require(q, "function");
    for (size_t i = 0; i < req->parameters.count && !req->why.code; i++) {
        if (strcmp(req->parameters.items[i].name, "function") != 0 ||
            (q->top && json_object_array_length(functions) == q->top))
            continue;
        const char *asked = req->parameters.items[i].value;
        char *subject = lookup_subject(q, asked);
        ph_head head = {0};
        if (subject && query_check(q, ph_head_find(q->profile, subject, &head, query_error(q))))
            append_head(functions, asked, &head);
        else if (req->why.code == FAIL_UNKNOWN_FUNCTION)
            append_miss(req, functions, asked);
        ph_head_free(&head);
        free(subject);
    }
}

bool handle_head(request *req, database *db)
{
    return query_run(req, db, ALL_ROWS, answer_head);
}

static void answer_hot(query *q)
{
    ph_summary summary;
    ph_hot_list hot = {0};
    if (query_summary(q, &summary) &&
        query_check(q, ph_hot_list_compute(q->profile, summary.hot_threshold, q->top, &hot,
                                           query_error(q)))) {
        put_count(q->reply, "hot_threshold", summary.hot_threshold);
        put_count(q->reply, "hot_functions", hot.matched);
        put_count(q->reply, "total_samples", hot.total_samples);
        json_object *functions = put_array(q->reply, "functions");
        for (size_t i = 0; i < hot.count; i++) {
            json_object *out = append_object(functions);
            put_text(out, "context", hot.items[i].context);
            put_count(out, "total_samples", hot.items[i].total_samples);
            put_count(out, "max_count", hot.items[i].max_count);
            put_count(out, "head_estimate", hot.items[i].head_estimate);
        }
    }
    ph_hot_list_free(&hot);
}

bool handle_hot(request *req, database *db)
{
    return query_run(req, db, DEFAULT_ROWS, answer_hot);
}

static void answer_summary(query *q)
{
    ph_summary summary;
    if (!query_summary(q, &summary))
        return;
    put_count(q->reply, "functions", summary.functions);
    put_count(q->reply, "max_function_count", summary.max_function_count);
    put_count(q->reply, "num_counts", summary.counts);
    put_count(q->reply, "max_count", summary.max_count);
    put_count(q->reply, "total_count", summary.total_count);
    put_count(q->reply, "hot_threshold", summary.hot_threshold);
    put_count(q->reply, "cold_threshold", summary.cold_threshold);
    json_object *cutoffs = put_array(q->reply, "cutoffs");
    for (size_t i = 0; i < PH_CUTOFF_COUNT && (!q->top || i < q->top); i++) {
        json_object *out = append_object(cutoffs);
        put_count(out, "cutoff", summary.cutoffs[i].per_million);
        put_count(out, "min_count", summary.cutoffs[i].min_count);
        put_count(out, "num_counts", summary.cutoffs[i].counts);
    }
}

bool handle_summary(request *req, database *db)
{
    return query_run(req, db, ALL_ROWS, answer_summary);
}
