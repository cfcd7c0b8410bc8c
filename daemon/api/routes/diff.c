/* diff.c: a selection against a base, which is another selection or a file in the body. */
#include "answers/diff.h"
#include "daemon/api/parse_limit.h"
#include "daemon/api/query.h"
#include "daemon/cache/merged.h"
#include "daemon/config/settings.h"

static void answer_with_selection(query *q)
{
    ph_summary summary;
    if (merged_summary(served(q)->base, &summary, q->why))
        put_diff(q, served(q)->base->profile, &summary);
}

const endpoint diff_endpoint = {
    .answer = answer_with_selection, .needs = WITH_BASE, .default_top = DEFAULT_ROWS};

static bool read_file(request *req, ph_profile *out)
{
    const ph_limits limits = config_limits(req->settings);
    parse_limit_begin(req);
    succeeded(&req->why,
              METERED(ph_profile_add(out, req->body, req->body_size, &limits, &req->why.error)),
              FAIL_BAD_FRAGMENT);
    parse_limit_end(req, &req->why);
    return !req->why.code;
}

static void answer_with_file(query *q)
{
    ph_profile *base = must_have(ph_profile_new());
    ph_summary summary;
    put_value(q->reply, "base_selection", NULL);
    if (read_file(served(q)->req, base) &&
        query_check(q, ph_summary_compute(base, &summary, query_error(q))))
        put_diff(q, base, &summary);
    ph_profile_free(base);
}

const endpoint diff_with_file_endpoint = {.answer = answer_with_file, .default_top = DEFAULT_ROWS};
