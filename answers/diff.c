#include "answers/diff.h"

#include "compare/changes.h"
#include "compare/overlap.h"

static void put_counts(json_object *out, const ph_change_list *list, const ph_change *change)
{
    put_count(out, "base_count", change->counts[PH_BASE]);
    put_count(out, "count", change->counts[PH_NEW]);
    put_share(out, "base_share", change->counts[PH_BASE], list->sums[PH_BASE]);
    put_share(out, "share", change->counts[PH_NEW], list->sums[PH_NEW]);
}

static void append_changes(query *q, json_object *rows, const ph_change_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const ph_change *change = &list->items[i];
        json_object *out = append_row(q, rows);
        if (change->callee) {
            put_text(out, "caller", change->context);
            put_location(out, "location", change->location);
            put_text(out, "callee", change->callee);
        } else {
            put_text(out, "context", change->context);
        }
        put_counts(out, list, change);
    }
}

static void put_changes(query *q, const ph_pairing *pairing)
{
    ph_change_list functions;
    ph_change_list candidates = {0};
    if (query_allocated(q, ph_function_changes(pairing, q->top, &functions)) &&
        query_allocated(q, ph_candidate_changes(pairing, q->top, &candidates))) {
        put_count(q->reply, "changed_functions", functions.changed);
        append_changes(q, put_array(q->reply, "functions"), &functions);
        put_count(q->reply, "changed_candidates", candidates.changed);
        append_changes(q, put_array(q->reply, "candidates"), &candidates);
    }
    ph_change_list_free(&functions);
    ph_change_list_free(&candidates);
}

static void put_overlap(query *q, ph_overlap overlap)
{
    put_share(q->reply, "similarity", overlap.similarity, PH_FULL_OVERLAP);
    put_share(q->reply, "sample_overlap", overlap.samples, PH_FULL_OVERLAP);
    put_share(q->reply, "function_overlap", overlap.functions, PH_FULL_OVERLAP);
    put_share(q->reply, "hot_function_overlap", overlap.hot_functions, PH_FULL_OVERLAP);
    put_share(q->reply, "hot_block_overlap", overlap.hot_blocks, PH_FULL_OVERLAP);
    if (!overlap.sums[PH_BASE])
        query_warn(q, "no line of the base has samples");
    if (!overlap.sums[PH_NEW])
        query_warn(q, "no line of the selection has samples");
    if (overlap.sums[PH_BASE] == UINT64_MAX || overlap.sums[PH_NEW] == UINT64_MAX)
        query_warn(q, "the line counts add up to over 64 bits, so shares mean little");
}

void put_diff(query *q, const ph_profile *base, const ph_summary *base_summary)
{
    ph_pairing pairing;
    ph_summary summary;
    if (query_check(q, ph_pairing_init(&pairing, base, q->profile, query_error(q))) &&
        query_summary(q, &summary)) {
        const uint64_t hot[PH_SIDES] = {[PH_BASE] = base_summary->hot_threshold,
                                        [PH_NEW] = summary.hot_threshold};
        put_overlap(q, ph_overlap_measure(&pairing, hot));
        put_changes(q, &pairing);
    }
    ph_pairing_clear(&pairing);
}
