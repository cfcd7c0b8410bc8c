#include "daemon/api/api.h"

#include "daemon/api/query.h"
#include "daemon/cache/views.h"
#include "daemon/writer/writer.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/resource.h>

#define ENDPOINT_OF(id) &id##_endpoint,
#define ROUTE_OF(id) &ph_route_##id,

static const endpoint *const endpoints[] = {PH_EACH_ROUTE(ENDPOINT_OF)};
static const ph_route *const routes[] = {PH_EACH_ROUTE(ROUTE_OF)};
static const ph_route *const monitoring_routes[] = {&ph_route_health, &ph_route_metrics, NULL};

typedef struct {
    api_call call;
    const endpoint *endpoint;
    job_queue *queue; /* of its lane */
    job job;
    write_job write;
} running_call;

static void begin(void *closure, request *req)
{
    api *self = closure;
    const endpoint *chosen = endpoints[req->route_index];
    running_call *run = must_have(malloc(sizeof *run));
    *run = (running_call){
        .call = {req, &self->daemon, .needs = chosen->needs, .commit = chosen->commit},
        .endpoint = chosen};
    run->call.state = chosen->state_size ? must_have(calloc(1, chosen->state_size)) : NULL;
    req->context = run;
    if (chosen->prepare)
        chosen->prepare(&run->call);
}

static void release(request *req)
{
    running_call *run = req->context;
    if (run->endpoint->clear_state)
        run->endpoint->clear_state(run->call.state);
    free(run->call.state);
    free(run);
}

static void finish(running_call *run)
{
    run->call.daemon->stats->pushes_waiting -= run->endpoint->lane == LANE_PUSH;
    request_finish(run->call.req);
}

static void apply_commit(write_job *task, transaction *batch)
{
    api_call *call = &CONTAINER_OF(task, running_call, write)->call;
    call->commit(call, batch);
}

static void finish_commit(write_job *task, const failure *commit_failure)
{
    running_call *run = CONTAINER_OF(task, running_call, write);
    if (commit_failure)
        run->call.req->why = *commit_failure;
    finish(run);
}

/* The first reply that meets a damaged window gives the remedy too. */
static void report_damage(const api_call *call, database *db)
{
    failure *why = &call->req->why;
    if (db->skipped_row.code)
        writer_report_damage(call->daemon->writer, &db->skipped_row);
    db->skipped_row.code = FAIL_NONE;
    if (why->code != FAIL_DAMAGED || why->is_reported)
        return;
    writer_report_damage(call->daemon->writer, why);
    if (!why->damaged_window)
        return;
    const failure cause = *why;
    db_begin_reading(db);
    damage_describe(db, cause.damaged_window, cause.error.message, why);
    db_finish(db, &(failure){0});
}

static void run_answer(job *self, void *db)
{
    running_call *run = CONTAINER_OF(self, running_call, job);
    api_call *call = &run->call;
    const failure *why = &call->req->why;
    call->db = db;
    view *occupied = run->endpoint->answer && !why->code ? query_run(call, run->endpoint) : NULL;
    call->db = NULL;
    if (db)
        report_damage(call, db);
    if (occupied) {
        self->run = run_answer;
        view_await(call->daemon->views, occupied, self, run->queue);
    } else if (call->commit && !why->code) {
        run->write = (write_job){apply_commit, finish_commit, .job.flow = self->flow};
        writer_submit(call->daemon->writer, &run->write);
    } else {
        finish(run);
    }
}

static void run_handler(job *self, void *db)
{
    running_call *run = CONTAINER_OF(self, running_call, job);
    run->call.db = db;
    if (run->endpoint->handle)
        run->endpoint->handle(&run->call);
    run_answer(self, db);
}

static bool dispatch(void *closure, request *req)
{
    api *self = closure;
    running_call *run = req->context;
    lane chosen = run->endpoint->lane;
    if (chosen == LANE_LOOP) {
        run->endpoint->handle(&run->call);
        assert(!run->endpoint->answer && !run->call.commit);
        return true;
    }
    if (chosen != LANE_PUSH)
        request_allow_streaming(req);
    self->daemon.stats->pushes_waiting += chosen == LANE_PUSH;
    run->call.seq = self->daemon.writer->seq;
    run->queue = &self->pools[chosen].queue;
    run->job = (job){.flow = req->flow, .run = run_handler};
    queue_push(run->queue, &run->job);
    return false;
}

static void note_reply(void *closure, const request *req, failure_code code, uint64_t started)
{
    stats *counted = ((api *)closure)->daemon.stats;
    lane chosen = req->route ? endpoints[req->route_index]->lane : LANE_LOOP;
    if (chosen == LANE_PUSH && code)
        stats_note_refusal(counted, req->profile, &req->why);
    else if (chosen == LANE_QUERY || chosen == LANE_EXPORT)
        stats_note_query(counted, started);
    if (code == FAIL_INTERNAL || code == FAIL_DAMAGED || code == FAIL_DISK_FULL)
        counted->faults++;
}

static void *new_reader(void *path)
{
    database *db = must_have(calloc(1, sizeof *db));
    db_open_early(db, path);
    return db;
}

static void free_reader(void *db)
{
    db_close(db);
    free(db);
}

/* Someone waits for an answer, while ingest only needs throughput. Linux has a nice value for each
 * thread. */
static void *yield_to_queries(void *unused)
{
    (void)unused;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
    return NULL;
}

http_app api_start(api *self, daemon_parts daemon, const config *settings)
{
    *self = (api){.daemon = daemon};
    const job_pool with_reader = {
        .make_local = new_reader, .free_local = free_reader, .closure = settings->database};
    self->pools[LANE_PUSH].make_local = yield_to_queries;
    self->pools[LANE_QUERY] = self->pools[LANE_EXPORT] = with_reader;
    pool_start(&self->pools[LANE_PUSH], settings->workers);
    /* One more, so that a quick question need not wait behind slow ones. */
    pool_start(&self->pools[LANE_QUERY], settings->workers + 1);
    pool_start(&self->pools[LANE_EXPORT], settings->limits.exports);
    return (http_app){routes,     PH_LENGTH(routes), begin, dispatch,
                      note_reply, release,           self,  monitoring_routes};
}

void api_stop(api *self)
{
    for (size_t i = 0; i < PH_LENGTH(self->pools); i++)
        pool_stop(&self->pools[i]);
}
