/* Every acknowledged fragment counts exactly once, however often the daemon is killed or its
 * disk loses power, and a retracted one not at all. PROFHUB_ROUNDS says how often. */
#include "support/disk.h"
#include "support/lines.h"
#include "support/store.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { CLIENTS = 8, ROUNDS = 10, LONGEST_LIFE_MS = 80, MOST_PUSHES = 9999999, RETRY_MS = 5 };

typedef struct {
    pthread_t thread;
    const test_daemon *daemon;
    const atomic_bool *stop;
    size_t number;
    bool retracts; /* every third push is followed by one that it takes back */
    atomic_uint acknowledged;
    unsigned retries;
    const char *failure;
} client;

/* A function of its own shows which fragment is lost or doubled; the other is in all of them. */
static const char *own_record(size_t client_number, unsigned push)
{
    return format("client%zu_push%07u:1:1\n 1: 1\n", client_number, push);
}

/* A reply with the status 0 after giving up. */
static http_reply send_until_answered(client *self, http_request request)
{
    for (unsigned tries = 1;; tries++, self->retries++) {
        http_reply reply = http_send(self->daemon->socket, request);
        if ((reply.status != 0 && reply.status != 503) ||
            tries == PATIENCE_SECONDS * 1000 / RETRY_MS)
            return reply;
        sleep_ms(RETRY_MS);
    }
}

static http_reply push_until_answered(client *self, const char *text, const char *key)
{
    /* Hours of the past, so that there are always some to roll up. */
    unsigned hour = self->acknowledged;
    const char *path = format("/v1/profiles/app/fragments?time=2020-01-%02uT%02u:00",
                              1 + hour / 24 % 28, hour % 24);
    return send_until_answered(
        self, (http_request){.path = path,
                             .body = blob_of(text),
                             .headers = ARGS(format("Idempotency-Key: %zu-%u%s", self->number,
                                                    self->acknowledged, key))});
}

static bool is_acknowledged(client *self, http_reply reply)
{
    if (reply.status != 200)
        self->failure = reply.body.data;
    return reply.status == 200;
}

static bool push_and_retract(client *self)
{
    http_reply pushed = push_until_answered(self, "all:7:7\n 1: 7\njunk:1:1\n 1: 1\n", "-junk");
    if (!is_acknowledged(self, pushed))
        return false;
    const char *path =
        format("/v1/profiles/app/retract?yes=1&fragment=%s", field_text(pushed.json, "/id"));
    unsigned retries = self->retries;
    http_reply reply = send_until_answered(self, (http_request){"POST", .path = path});
    /* An earlier try may have committed without a reply. */
    return (reply.status == 404 && self->retries > retries) || is_acknowledged(self, reply);
}

static bool push_one(client *self)
{
    const char *text = format("all:2:1\n 1: 2\n%s", own_record(self->number, self->acknowledged));
    return is_acknowledged(self, push_until_answered(self, text, "")) &&
           (!self->retracts || self->acknowledged % 3 || push_and_retract(self));
}

static void *keep_pushing(void *closure)
{
    client *self = closure;
    while (!*self->stop && self->acknowledged < MOST_PUSHES && push_one(self))
        self->acknowledged++;
    return NULL;
}

static size_t count_acknowledged(const client *clients)
{
    size_t total = 0;
    for (size_t i = 0; i < CLIENTS; i++)
        total += clients[i].acknowledged;
    return total;
}

static unsigned rounds_wanted(void)
{
    const char *rounds = getenv("PROFHUB_ROUNDS");
    return rounds ? (unsigned)strtoul(rounds, NULL, 10) : ROUNDS;
}

typedef struct {
    test_daemon *daemon;
    random_source source;
    unsigned rounds;
    bool retracts;
    bool cuts_power;
    bool spares_some_writes; /* in every other cut */
    client clients[CLIENTS];
} trial;

static void crash(trial *self, unsigned round)
{
    daemon_kill(self->daemon);
    if (self->cuts_power)
        disk_cut_power(self->daemon,
                       self->spares_some_writes && round / 2 % 2 ? &self->source : NULL);
    run_result checked = store_verify(self->daemon->database);
    cr_assert_eq(checked.status, 0, "round %u: %s%s", round, checked.out, checked.err);
    daemon_launch(self->daemon);
}

/* Returns the count of fragments that were acknowledged. */
static size_t push_through_crashes(trial *self)
{
    static atomic_bool stop;
    client *clients = self->clients;
    for (size_t i = 0; i < CLIENTS; i++) {
        clients[i] = (client){
            .daemon = self->daemon, .stop = &stop, .number = i, .retracts = self->retracts};
        cr_assert_eq(pthread_create(&clients[i].thread, NULL, keep_pushing, &clients[i]), 0);
    }
    for (unsigned round = 0; round < self->rounds; round++) {
        /* However slow the machine, every other life is cut short in the middle of real work. */
        size_t before = count_acknowledged(clients);
        for (unsigned tries = 0; round % 2 && count_acknowledged(clients) == before;)
            wait_a_little(&tries, "a push to be acknowledged");
        sleep_ms((unsigned)random_below(&self->source, LONGEST_LIFE_MS));
        crash(self, round);
    }
    stop = true;
    for (size_t i = 0; i < CLIENTS; i++) {
        pthread_join(clients[i].thread, NULL);
        cr_expect_null(clients[i].failure, "client %zu: %s", i, clients[i].failure);
        cr_expect_gt(clients[i].retries, 0, "no crash disturbed client %zu", i);
    }
    crash(self, 0);
    return count_acknowledged(clients);
}

static void expect_each_once(trial *self)
{
    self->rounds = rounds_wanted();
    size_t total = push_through_crashes(self);
    line_writer *wanted = lines_open();
    lines_print(wanted, "all:%zu:%zu\n 1: %zu\n", 2 * total, total, 2 * total);
    for (size_t i = 0; i < CLIENTS; i++) {
        for (unsigned push = 0; push < self->clients[i].acknowledged; push++)
            lines_print(wanted, "%s", own_record(i, push));
    }
    expect_text(daemon_text(self->daemon, "app"), lines_take(wanted));
    json_object *listed = daemon_query(self->daemon, "app");
    expect_count(field_count(listed, "/builds/0/fragments"), total);
    cli_ok(self->daemon, "verify");
    cr_log_info("%s: %u rounds, %zu fragments, %" PRIu64 " windows rolled up",
                criterion_current_test->name, self->rounds, total,
                field_count(listed, "/seq") - total);
    daemon_stop(self->daemon);
}

#define FOLDING "journal: {fold_after: 0s, max_unfolded: 256, keep: 0}\n"
#define ROLLING_UP "history: {check_every: 5ms}\n"

Test(crash, while_committing)
{
    expect_each_once(&(trial){daemon_start(NULL), .source = {1}});
}

Test(crash, while_folding_and_trimming)
{
    expect_each_once(&(trial){daemon_start(FOLDING), .source = {2}});
}

Test(crash, while_folding_and_rolling_up)
{
    trial self = {daemon_start(FOLDING ROLLING_UP), .source = {3}};
    expect_each_once(&self);
    cr_expect_str_neq(store_sql(self.daemon->database, "SELECT id FROM windows WHERE span > 3600"),
                      "");
}

Test(crash, while_retracting)
{
    expect_each_once(&(trial){daemon_start(FOLDING ROLLING_UP), .source = {7}, .retracts = true});
}

Test(power_cut, while_retracting)
{
    expect_each_once(&(trial){daemon_start_on_faulty_disk(FOLDING ROLLING_UP), .source = {8},
                              .retracts = true, .cuts_power = true, .spares_some_writes = true});
}

Test(power_cut, while_committing)
{
    expect_each_once(&(trial){daemon_start_on_faulty_disk(NULL), .source = {4}, .cuts_power = true,
                              .spares_some_writes = true});
}

Test(power_cut, while_folding_and_rolling_up)
{
    expect_each_once(&(trial){daemon_start_on_faulty_disk(FOLDING ROLLING_UP), .source = {5},
                              .cuts_power = true, .spares_some_writes = true});
}

Test(power_cut, loses_fragments_on_a_disk_that_ignores_syncs)
{
    trial self = {daemon_start_on_faulty_disk(NULL), .source = {6}, .rounds = 2,
                  .cuts_power = true};
    daemon_push(self.daemon, "app", "synced:1:1\n 1: 1\n");
    daemon_restart(self.daemon);
    disk_set_fault(self.daemon, "ignored-syncs");
    cr_expect_gt(push_through_crashes(&self), 0);
    expect_text(daemon_text(self.daemon, "app"), "synced:1:1\n 1: 1\n");
    daemon_stop(self.daemon);
}
