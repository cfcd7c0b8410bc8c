/* blocks.c: one function's stored control-flow graph, joined with its samples. */
#include "proto/blocks.h"
#include "daemon/query/handlers.h"
#include "daemon/query/lookup.h"
#include "query/sampled_blocks.h"

#include <stdlib.h>

static bool load_graph(query *q, database *db, const ph_subject *subject, const char *given,
                       ph_cfg *out)
{
    build_ids builds = plan_builds_with_graphs(&q->lease.merged->plan);
    db_begin_reading(db);
    bool found = graphs_load(db, &builds, q->profile->names.items[subject->name].guid, out);
    bool any = builds.count;
    free(builds.items);
    return db_finish(db, &q->req->why) &&
           (found || fail(&q->req->why, FAIL_UNKNOWN_FUNCTION,
                          "no IR was pushed for '%s'%s; add it with push-ir", PH_SHOW(given),
                          any ? "" : ", or for anything in the selected builds"));
}

static void answer_blocks(query *q, database *db, ph_rules rules)
{
    const char *given = query_require(q, "function");
    char *text = given ? lookup_subject(q, given) : NULL;
    ph_subject subject;
    ph_cfg cfg = {0};
    ph_blocks blocks = {0};
    if (text && query_check(q, ph_subject_find(q->profile, text, &subject, query_error(q))) &&
        load_graph(q, db, &subject, given, &cfg)) {
        put_text(q->reply, "rules", ph_rule_set_names[rules]);
        if (ph_blocks_join(q->profile, &subject, &cfg, rules, &blocks))
            append_blocks(put_array(q->reply, "functions"), &blocks, q->top);
        else
            fail(&q->req->why, FAIL_BUSY, "out of memory");
    }
    ph_blocks_clear(&blocks);
    ph_cfg_clear(&cfg);
    free(text);
}

bool handle_blocks(request *req, database *db)
{
    size_t rules = PH_RULES_LLVM22;
    query q;
    if (request_choice(req, "rules", ph_rule_set_names, &rules) &&
        query_open(&q, req, db, ALL_ROWS, 0)) {
        answer_blocks(&q, db, (ph_rules)rules);
        query_close(&q);
    }
    return true;
}
