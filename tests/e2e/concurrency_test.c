/* While pushes go on, each answer is exactly some number of whole fragments, and includes all that
 * were acknowledged before it was asked for. */
#include "support/bodies.h"
#include "support/daemon.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

enum { PROFILES = 2, FUNCTIONS = 300, ROUNDS = 40 };

typedef enum { PUSH, SUMMARY, EXPORT } task;

typedef struct {
    pthread_t thread;
    task task;
    const test_daemon *daemon;
    atomic_uint *acknowledged; /* for each profile */
    struct {
        unsigned acknowledged_before;
        http_reply reply;
    } rounds[ROUNDS];
} client;

static void *work(void *closure)
{
    client *self = closure;
    blob fragment = body_of_functions(FUNCTIONS);
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned profile = round % PROFILES;
        http_reply *reply = &self->rounds[round].reply;
        self->rounds[round].acknowledged_before = self->acknowledged[profile];
        if (self->task == PUSH) {
            const char *target = format("app%u?workload=w%u", profile, round % 3);
            *reply = daemon_try_push(self->daemon, target, fragment, NULL);
            self->acknowledged[profile]++;
        } else {
            *reply = daemon_get(self->daemon,
                                format("/v1/profiles/app%u/%s", profile,
                                       self->task == SUMMARY ? "summary" : "export?format=text"));
            sleep_ms(2);
        }
    }
    return NULL;
}

static blob merged_text(uint64_t fragments)
{
    ph_buffer text = {0};
    for (int i = 0; i < FUNCTIONS; i++)
        ph_put_string(&text, format("step%06d:%" PRIu64 ":%" PRIu64 "\n 1: %" PRIu64 "\n", i,
                                    fragments, fragments, fragments));
    return keep_buffer(&text);
}

static void expect_whole_and_current(const client *self)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        http_reply reply = self->rounds[round].reply;
        cr_assert_eq(reply.status, 200, "%s", reply.body.data);
        if (self->task == PUSH)
            continue;
        json_object *answer =
            self->task == SUMMARY ? reply.json : parse_json(http_header(reply, "Profhub-Answer"));
        uint64_t fragments = field_count(answer, "/selection/fragments");
        cr_expect_geq(fragments, self->rounds[round].acknowledged_before);
        if (self->task == SUMMARY)
            expect_count(field_count(answer, "/total_count"), fragments * FUNCTIONS);
        else
            expect_same(reply.body, merged_text(fragments));
    }
}

static void check_under_load(const char *yaml)
{
    static const task tasks[] = {PUSH, PUSH, PUSH, SUMMARY, SUMMARY, EXPORT, EXPORT, EXPORT};
    enum { CLIENTS = sizeof tasks / sizeof *tasks };
    static client clients[CLIENTS];
    static atomic_uint acknowledged[PROFILES];

    test_daemon *daemon = daemon_start(yaml);
    for (unsigned i = 0; i < PROFILES; i++) {
        daemon_push_blob(daemon, format("app%u", i), body_of_functions(FUNCTIONS));
        acknowledged[i] = 1;
    }
    for (size_t i = 0; i < CLIENTS; i++) {
        clients[i] = (client){.task = tasks[i], .daemon = daemon, .acknowledged = acknowledged};
        cr_assert_eq(pthread_create(&clients[i].thread, NULL, work, &clients[i]), 0);
    }
    for (size_t i = 0; i < CLIENTS; i++)
        pthread_join(clients[i].thread, NULL);
    for (size_t i = 0; i < CLIENTS; i++)
        expect_whole_and_current(&clients[i]);
    for (unsigned i = 0; i < PROFILES; i++)
        expect_same(blob_of(daemon_text(daemon, format("app%u", i))), merged_text(acknowledged[i]));
    daemon_stop(daemon);
}

Test(concurrency, with_cached_views)
{
    check_under_load("workers: 4\n");
}

Test(concurrency, while_the_journal_is_folded_and_trimmed)
{
    check_under_load("workers: 4\njournal: {fold_after: 0s, max_unfolded: 0, keep: 0}\n");
}

Test(concurrency, with_a_tiny_memory_budget)
{
    check_under_load("workers: 4\nmemory_budget: 1KiB\nlimits: {exports: 1}\n");
}

Test(concurrency, with_one_worker)
{
    check_under_load("workers: 1\n");
}
