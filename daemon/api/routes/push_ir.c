/* push_ir.c: taking in the control-flow graphs of a build that has samples. */
#include "cfg/encoding.h"
#include "daemon/api/query.h"
#include "daemon/cache/plan.h"
#include "daemon/store/disk_space.h"
#include "daemon/writer/writer.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    encoded_graph graph;
    bool is_clone; /* its symbol is not its name in the source, as with f.cold.1 */
} offered_graph;

typedef struct {
    PH_ARRAY(offered_graph) offered;
    PH_ARRAY(encoded_graph) chosen; /* pointing into the body */
    size_t without_debug_info;
    bool has_probes;
    int64_t build;
    json_object *reply;
} ir_push;

static void clear_ir_push(void *state)
{
    ir_push *self = state;
    free(self->offered.items);
    free(self->chosen.items);
    json_object_put(self->reply);
}

static void offer(ir_push *self, const ph_cfg *cfg, ph_cursor bytes)
{
    if (!cfg->scopes.count) {
        self->without_debug_info++;
        return;
    }
    const char *name = cfg->scopes.items[0].function;
    must(PH_PUSH(&self->offered, (offered_graph){{ph_guid_of(name, strlen(name)), bytes},
                                                 strcmp(name, cfg->name) != 0}));
    for (size_t i = 0; i < cfg->sample_points.count; i++)
        self->has_probes |= cfg->sample_points.items[i].probe != 0;
}

static void read_graphs(api_call *call)
{
    request *req = call->req;
    ir_push *self = call->state;
    ph_cfg_file file;
    ph_status status = ph_cfg_file_open(&file, req->body, req->body_size, &req->why.error);
    while (status == PH_OK && ph_cursor_left(&file.rest)) {
        ph_cfg cfg;
        ph_cursor bytes;
        status = ph_cfg_file_next(&file, &cfg, &bytes, &req->why.error);
        if (status == PH_OK)
            offer(self, &cfg, bytes);
        ph_cfg_clear(&cfg);
    }
    if (succeeded(&req->why, status, FAIL_BAD_FRAGMENT) && !self->offered.count)
        fail(&req->why, FAIL_BAD_FRAGMENT, "%s",
             self->without_debug_info ? "the IR has no debug information: compile with -g"
                                      : "the IR defines no functions");
}

/* Of several graphs for one name, the original and then the largest comes first. */
static int compare_offers(const void *left, const void *right, void *unused)
{
    (void)unused;
    const offered_graph *a = left;
    const offered_graph *b = right;
    size_t size = ph_cursor_left(&a->graph.bytes);
    int order = ph_compare(a->graph.guid, b->graph.guid);
    order = order ? order : ph_compare(a->is_clone, b->is_clone);
    order = order ? order : ph_compare(ph_cursor_left(&b->graph.bytes), size);
    return order ? order : memcmp(a->graph.bytes.at, b->graph.bytes.at, size);
}

static void warn_of(query *q, size_t count, const char *what)
{
    char warning[160];
    snprintf(warning, sizeof warning, "left out %zu function%s %s", count, count == 1 ? "" : "s",
             what);
    if (count)
        query_warn(q, warning);
}

/* Returns how many have samples. */
static size_t choose(query *q, ir_push *self)
{
    size_t sampled = 0;
    size_t duplicates = 0;
    PH_SORT(&self->offered, compare_offers, NULL);
    for (size_t i = 0; i < self->offered.count; i++) {
        const offered_graph *next = &self->offered.items[i];
        if (i && next[-1].graph.guid == next->graph.guid) {
            duplicates += !next->is_clone && compare_offers(next - 1, next, NULL) != 0;
            continue;
        }
        must(PH_PUSH(&self->chosen, next->graph));
        uint32_t name = ph_names_find_guid(&q->profile->names, next->graph.guid);
        sampled += name != PH_NONE && ph_instance_first(q->profile, name);
    }
    warn_of(q, self->without_debug_info, "without debug information");
    warn_of(q, duplicates, "whose name a larger function has too");
    return sampled;
}

static void match_build(query *q)
{
    ir_push *self = served(q)->call->state;
    const plan *selected = served(q)->plan;
    failure *why = q->why;
    size_t sampled = choose(q, self);
    const char *build = selected->builds.items[0]->name;
    if (selected->builds.count > 1)
        fail(why, FAIL_BAD_PARAMETER, "build must be one build, as IR belongs to one");
    else if (!sampled)
        fail(why, FAIL_UNKNOWN_FUNCTION,
             "the IR matches no function that has samples in build '%s': is it of another program, "
             "or compiled with other flags?",
             PH_SHOW(build));
    else if (q->profile->flags & PH_PROBES && !self->has_probes)
        fail(why, FAIL_WRONG_KIND,
             "build '%s' is probe-based, but the IR has no probes: compile with "
             "-fpseudo-probe-for-profiling",
             PH_SHOW(build));
    self->build = selected->builds.items[0]->id;
    self->reply = new_object();
    put_text(self->reply, "profile", served(q)->req->profile);
    put_text(self->reply, "build", build);
    put_count(self->reply, "functions", self->chosen.count);
    put_count(self->reply, "sampled_functions", sampled);
    put_value(self->reply, "warnings", json_object_get(q->warnings));
}

static void commit_ir(api_call *call, transaction *batch)
{
    request *req = call->req;
    ir_push *self = call->state;
    if (!store_reserve_space(batch->store, req->body_size, &req->why))
        return;
    if (graphs_store(batch->store, self->build, self->chosen.items, self->chosen.count)) {
        put_count(self->reply, "seq", batch->store->state.seq);
        request_reply(req, json_object_get(self->reply));
    } else {
        fail(&req->why, FAIL_EMPTY_SELECTION, "the build has just been removed");
    }
}

const endpoint push_ir_endpoint = {.handle = read_graphs,
                                   .answer = match_build,
                                   .commit = commit_ir,
                                   .state_size = sizeof(ir_push),
                                   .clear_state = clear_ir_push};
