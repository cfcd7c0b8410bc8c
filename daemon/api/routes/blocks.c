/* blocks.c: one function's stored control-flow graph, joined with its samples. */
#include "proto/blocks.h"
#include "answers/names.h"
#include "daemon/api/query.h"
#include "daemon/cache/plan.h"
#include "query/sampled_blocks.h"

#include <stdlib.h>

static bool load_graph(query *q, const ph_subject *subject, const char *given, ph_cfg *out)
{
    database *db = served(q)->call->db;
    build_ids builds = plan_builds_with_graphs(served(q)->plan);
    db_begin_reading(db);
    bool found = graphs_load(db, &builds, q->profile->names.items[subject->name].guid, out);
    bool any = builds.count;
    free(builds.items);
    return db_finish(db, q->why) &&
           (found ||
            fail(q->why, FAIL_UNKNOWN_FUNCTION, "no IR was pushed for '%s'%s; add it with push-ir",
                 PH_SHOW(given), any ? "" : ", or for anything in the selected builds"));
}

static void answer(query *q)
{
    const char *given = parameter_value(q->parameters, "function");
    size_t rules = PH_RULES_LLVM22;
    ph_subject subject;
    ph_cfg cfg = {0};
    ph_blocks blocks = {0};
    if (parameter_choice(q->parameters, "rules", ph_rule_set_names, &rules, q->why) &&
        find_subject(q, given, &subject) && load_graph(q, &subject, given, &cfg)) {
        put_text(q->reply, "rules", ph_rule_set_names[rules]);
        if (ph_blocks_join(q->profile, &subject, &cfg, (ph_rules)rules, &blocks))
            append_blocks(put_array(q->reply, "functions"), &blocks, q->top);
        else
            fail(q->why, FAIL_BUSY, "out of memory");
    }
    ph_blocks_clear(&blocks);
    ph_cfg_clear(&cfg);
}

const endpoint blocks_endpoint = {.answer = answer};
