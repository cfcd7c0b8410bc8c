/* hot.c: LLVM's hot function list. */
#include "answers/answer.h"

static bool list_hot(query *q, uint64_t threshold, ph_hot_list *out)
{
    if (q->host->list_hot)
        return q->host->list_hot(q, threshold, out);
    return query_check(q, ph_hot_list_compute(q->profile, threshold, q->top, out, query_error(q)));
}

static void run(query *q)
{
    ph_summary summary;
    ph_hot_list hot = {0};
    if (query_summary(q, &summary) && list_hot(q, summary.hot_threshold, &hot)) {
        put_count(q->reply, "hot_threshold", summary.hot_threshold);
        put_count(q->reply, "hot_functions", hot.matched);
        put_count(q->reply, "total_samples", hot.total_samples);
        json_object *functions = put_array(q->reply, "functions");
        for (size_t i = 0; i < hot.count; i++) {
            json_object *out = append_row(q, functions);
            put_text(out, "context", hot.items[i].context);
            put_count(out, "total_samples", hot.items[i].total_samples);
            put_count(out, "max_count", hot.items[i].max_count);
            put_count(out, "head_estimate", hot.items[i].head_estimate);
        }
    }
    ph_hot_list_free(&hot);
}

const route_answer hot_answer = {.run = run, .default_top = DEFAULT_ROWS};
