/* Every acknowledged fragment counts exactly once, however often the daemon is killed. */
#include "support/daemon.h"
#include "support/lines.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>

enum { CLIENTS = 8, KILLS = 15, LONGEST_LIFE_MS = 80, MOST_PUSHES = 20000, RETRY_MS = 5 };

typedef struct {
    pthread_t thread;
    const test_daemon *daemon;
    const atomic_bool *stop;
    size_t number;
    atomic_uint acknowledged;
    unsigned retries;
    const char *failure;
} client;

/* A function of its own shows which fragment is lost or doubled; the other is in all of them. */
static const char *own_record(size_t client_number, unsigned push)
{
    return format("client%zu_push%05u:1:1\n 1: 1\n", client_number, push);
}

static bool push_until_acknowledged(client *self, unsigned push)
{
    blob fragment = blob_of(format("all:2:1\n 1: 2\n%s", own_record(self->number, push)));
    const char *key = format("Idempotency-Key: %zu-%u", self->number, push);
    for (unsigned tries = 1;; tries++, self->retries++) {
        http_reply reply = daemon_try_push(self->daemon, "app", fragment, ARGS(key));
        if (reply.status == 200)
            return true;
        if ((reply.status != 0 && reply.status != 503) ||
            tries == PATIENCE_SECONDS * 1000 / RETRY_MS) {
            self->failure = reply.body.data;
            return false;
        }
        sleep_ms(RETRY_MS);
    }
}

static void *keep_pushing(void *closure)
{
    client *self = closure;
    while (!*self->stop && self->acknowledged < MOST_PUSHES &&
           push_until_acknowledged(self, self->acknowledged))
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

static void kill_repeatedly(test_daemon *daemon, const client *clients, random_source source)
{
    for (int kills = 0; kills < KILLS; kills++) {
        /* However slow the machine, every other life is cut short in the middle of real work. */
        size_t before = count_acknowledged(clients);
        for (unsigned tries = 0; kills % 2 && count_acknowledged(clients) == before;)
            wait_a_little(&tries, "a push to be acknowledged");
        sleep_ms((unsigned)random_below(&source, LONGEST_LIFE_MS));
        daemon_kill(daemon);
        daemon_launch(daemon);
    }
}

static void check_crashes(const char *yaml, uint64_t seed)
{
    test_daemon *daemon = daemon_start(yaml);
    static atomic_bool stop;
    static client clients[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++) {
        clients[i] = (client){.daemon = daemon, .stop = &stop, .number = i};
        cr_assert_eq(pthread_create(&clients[i].thread, NULL, keep_pushing, &clients[i]), 0);
    }
    kill_repeatedly(daemon, clients, (random_source){seed});
    stop = true;
    for (size_t i = 0; i < CLIENTS; i++)
        pthread_join(clients[i].thread, NULL);
    daemon_kill(daemon);
    daemon_launch(daemon);

    size_t total = count_acknowledged(clients);
    line_writer *wanted = lines_open();
    lines_print(wanted, "all:%zu:%zu\n 1: %zu\n", 2 * total, total, 2 * total);
    for (size_t i = 0; i < CLIENTS; i++) {
        cr_expect_null(clients[i].failure, "client %zu: %s", i, clients[i].failure);
        cr_expect_gt(clients[i].retries, 0, "no kill disturbed client %zu", i);
        for (unsigned push = 0; push < clients[i].acknowledged; push++)
            lines_print(wanted, "%s", own_record(i, push));
    }
    expect_text(daemon_text(daemon, "app"), lines_take(wanted));
    expect_count(field_count(daemon_query(daemon, "app"), "/builds/0/fragments"), total);
    daemon_stop(daemon);
}

Test(crash, while_committing)
{
    check_crashes(NULL, 1);
}

Test(crash, while_folding_and_trimming)
{
    check_crashes("journal: {fold_after: 0s, max_unfolded: 256, keep: 0}\n", 2);
}
