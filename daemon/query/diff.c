/* diff.c: a selection against a base, which is another selection or a file in the body. */
#include "compare/changes.h"
#include "compare/overlap.h"
#include "daemon/query/handlers.h"
#include "daemon/query/query.h"

static void put_counts(json_object *out, const ph_change_list *list, const ph_change *change)
{
    put_count(out, "base_count", change->counts[PH_BASE]);
    put_count(out, "count", change->counts[PH_NEW]);
    put_share(out, "base_share", change->counts[PH_BASE], list->sums[PH_BASE]);
    put_share(out, "share", change->counts[PH_NEW], list->sums[PH_NEW]);
}

static void append_changes(json_object *rows, const ph_change_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const ph_change *change = &list->items[i];
        json_object *out = append_object(rows);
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
    if (ph_function_changes(pairing, q->top, &functions) &&
        ph_candidate_changes(pairing, q->top, &candidates)) {
        put_count(q->reply, "changed_functions", functions.changed);
        append_changes(put_array(q->reply, "functions"), &functions);
        put_count(q->reply, "changed_candidates", candidates.changed);
        append_changes(put_array(q->reply, "candidates"), &candidates);
    } else {
        query_check(q, ph_fail_memory(query_error(q)));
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
        append_text(q->warnings, "no line of the base has samples");
    if (!overlap.sums[PH_NEW])
        append_text(q->warnings, "no line of the selection has samples");
    if (overlap.sums[PH_BASE] == UINT64_MAX || overlap.sums[PH_NEW] == UINT64_MAX)
        append_text(q->warnings, "the line counts add up to over 64 bits, so shares mean little");
}

static void compare(query *q, const ph_profile *base, const ph_summary *base_summary)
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

bool handle_diff(request *req, database *db)
{
    query q;
    ph_summary summary;
    if (!query_open_with_base(&q, req, db, DEFAULT_ROWS))
        return true;
    if (merged_summary(q.base.merged, &summary, &req->why))
        compare(&q, q.base.merged->profile, &summary);
    query_close(&q);
    return true;
}

static void free_file(void *profile)
{
    ph_profile_free(profile);
}

/* Into req->state, where it stays if the handler has to run again. */
static bool read_file(request *req)
{
    const config *settings = req->service->settings;
    const ph_limits limits = {settings->limits.decompressed, settings->limits.name,
                              settings->limits.depth};
    req->state = must_have(ph_profile_new());
    req->free_state = free_file;
    return succeeded(
        &req->why,
        ph_profile_add(req->state, req->body.data, req->body.size, &limits, &req->why.error),
        FAIL_BAD_FRAGMENT);
}

bool handle_diff_with_file(request *req, database *db)
{
    query q;
    ph_summary summary;
    if ((!req->state && !read_file(req)) || !query_open(&q, req, db, DEFAULT_ROWS, 0))
        return true;
    put_value(q.reply, "base_selection", NULL);
    if (query_check(&q, ph_summary_compute(req->state, &summary, query_error(&q))))
        compare(&q, req->state, &summary);
    query_close(&q);
    return true;
}
