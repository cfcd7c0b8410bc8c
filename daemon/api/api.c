#include "daemon/api/api.h"

#include "base/count.h"
#include "daemon/api/query.h"
#include "daemon/cache/views.h"
#include "daemon/runtime/memory_account.h"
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
    reservation memory;
} running_call;

static void begin(void *closure, request *req)
{
    api *self = closure;
    const endpoint *chosen = endpoints[req->route_index];
    running_call *run = must_have(malloc(sizeof *run));
    *run = (running_call){.call = {req, &self->daemon, chosen->shared, .needs = chosen->needs,
                                   .commit = chosen->commit},
                          .endpoint = chosen};
    run->memory = (reservation){self->daemon.memory, .retry = &run->job};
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
    reservation_release(&run->memory);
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
    if (run->endpoint->lane == LANE_PUSH && !run->call.req->why.code)
        recent_orders_catch_up(run->call.daemon->recent, run->call.req->profile,
                               milliseconds_now());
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

/* After a metered stage. If the meter stopped it, the call waits to run it again, and so no longer
 * belongs to this thread. Asking for twice as much keeps the work that is repeated small. */
static bool starts_again(running_call *run, meter_reading reading)
{
    request *req = run->call.req;
    if (!reading.needed || !req->why.code)
        return false;
    req->why = (failure){0};
    json_object_put(req->nearest);
    req->nearest = NULL;
    if (reservation_request(&run->memory, ph_count_add(reading.needed, reading.needed)))
        queue_push(run->queue, &run->job);
    return true;
}

/* What the call still has in memory stays reserved until its commit is over. */
static void conclude(running_call *run, uint64_t in_use)
{
    api_call *call = &run->call;
    memory_account *account = call->daemon->memory;
    bool was_large = run->memory.bytes > SMALL_JOB_BYTES;
    if (call->commit && !call->req->why.code) {
        reservation_settle(&run->memory, in_use);
        run->write = (write_job){apply_commit, finish_commit, .job.flow = run->job.flow,
                                 .may_repeat = run->endpoint->commit_may_repeat};
        writer_submit(call->daemon->writer, &run->write);
    } else {
        reservation_release(&run->memory);
        finish(run);
    }
    if (was_large)
        account_trim(account);
}

static void run_answer(job *self, void *db)
{
    running_call *run = CONTAINER_OF(self, running_call, job);
    api_call *call = &run->call;
    self->run = run_answer;
    call->db = db;
    meter_start(&run->memory);
    view *occupied =
        run->endpoint->answer && !call->req->why.code ? query_run(call, run->endpoint) : NULL;
    meter_reading reading = meter_stop();
    call->db = NULL;
    if (db)
        report_damage(call, db);
    if (occupied) {
        reservation_release(&run->memory);
        view_await(call->daemon->views, occupied, self, run->queue);
    } else if (!starts_again(run, reading)) {
        conclude(run, reading.in_use);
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

static void run_parser(job *self, void *unused)
{
    (void)unused;
    running_call *run = CONTAINER_OF(self, running_call, job);
    assert(!run->endpoint->answer);
    meter_start(&run->memory);
    run->endpoint->handle(&run->call);
    meter_reading reading = meter_stop();
    if (starts_again(run, reading))
        return;
    request_drop_body(run->call.req);
    conclude(run, reading.in_use);
}

/* False if the call waits for memory. The meter corrects the guess, which only spares restarts. */
static bool reserve_for_parser(running_call *run)
{
    enum { TIMES_THE_BODY = 3, LEAST = 32 << 10 };
    run->job.run = run_parser;
    return reservation_request(&run->memory, run->call.req->body_size * TIMES_THE_BODY + LEAST);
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
    run->queue = run->memory.retry_queue = &self->pools[chosen].queue;
    run->job = (job){.flow = req->flow, .run = run_handler};
    if (!run->endpoint->parses_body || reserve_for_parser(run))
        queue_push(run->queue, &run->job);
    return false;
}

static void abandon(request *req)
{
    running_call *run = req->context;
    if (!reservation_cancel_wait(&run->memory))
        return;
    fail(&req->why, FAIL_BUSY, "the client left while the request was waiting for memory");
    finish(run);
}

static bool is_short_of_memory(void *closure)
{
    return account_read(((api *)closure)->daemon.memory).is_blocked;
}

static void note_reply(void *closure, const request *req, failure_code code, uint64_t started)
{
    stats *counted = ((api *)closure)->daemon.stats;
    lane chosen = req->route ? endpoints[req->route_index]->lane : LANE_LOOP;
    if (chosen == LANE_PUSH && code) {
        const failure why = request_refusal(req);
        stats_note_refusal(counted, req->profile, &why);
    } else if (chosen == LANE_QUERY || chosen == LANE_EXPORT) {
        stats_note_query(counted, started);
    }
    if (code == FAIL_INTERNAL || code == FAIL_DAMAGED || code == FAIL_DISK_FULL)
        counted->faults++;
}

/* Else a new reader would open another file than the writer has. */
static bool has_store_at_its_path(void *source)
{
    return files_are_in_place(&((const store *)source)->files, &(failure){0});
}

static void *new_reader(void *source)
{
    database *db = must_have(calloc(1, sizeof *db));
    db_open_early(db, ((const store *)source)->db.path);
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
    *self = (api){daemon,
                  .recent = {daemon.views, daemon.memory, .queue = &self->pools[LANE_QUERY].queue}};
    self->daemon.recent = &self->recent;
    recent_orders_init(&self->recent);
    const job_pool with_reader = {.make_local = new_reader,
                                  .free_local = free_reader,
                                  .may_add_thread = has_store_at_its_path,
                                  .closure = &daemon.writer->store};
    self->pools[LANE_PUSH].make_local = yield_to_queries;
    self->pools[LANE_QUERY] = self->pools[LANE_EXPORT] = with_reader;
    pool_start(&self->pools[LANE_PUSH], settings->workers);
    /* One more, so that a quick question need not wait behind slow ones. */
    pool_start(&self->pools[LANE_QUERY], settings->workers + 1);
    pool_start(&self->pools[LANE_EXPORT], settings->limits.exports);
    return (http_app){routes, PH_LENGTH(routes), begin,   dispatch,          note_reply, release,
                      self,   monitoring_routes, abandon, is_short_of_memory};
}

void api_stop(api *self)
{
    for (size_t i = 0; i < PH_LENGTH(self->pools); i++)
        pool_stop(&self->pools[i]);
    recent_orders_destroy(&self->recent);
}
