/* summary.c: LLVM's profile summary. */
#include "answers/answer.h"

static void run(query *q)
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

const route_answer summary_answer = {.run = run};
