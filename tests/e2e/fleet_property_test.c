/* fleet_property_test.c: whatever happens to two forwarders and two aggregators, both aggregators
 * end as a fresh daemon that was given only the fragments that remain. */
#include "support/brokers.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

enum { HOSTS = 2, DAEMON_COUNT = 4, BUILDS = 3, STEPS = 140, SENDERS = 4 };

typedef struct {
    const char *id;
    const char *target;
    const char *text;
    size_t host;
    uint64_t build;
    uint64_t day;
    uint64_t sender;
    bool is_on_host;
    bool counts;
} pushed;

typedef struct {
    brokers *nats;
    random_source random;
    test_daemon *daemons[DAEMON_COUNT]; /* the forwarders come first */
    pushed fragments[STEPS];
    size_t count;
    size_t commands;
    const char *pin; /* or NULL */
} model;

static void settle(const model *self)
{
    fleet_settle(self->nats, DAEMONS(self->daemons[0], self->daemons[1]),
                 DAEMONS(self->daemons[2], self->daemons[3]));
}

static void push(model *self)
{
    random_source *random = &self->random;
    pushed *added = &self->fragments[self->count++];
    *added = (pushed){.is_on_host = true, .counts = true};
    added->host = random_below(random, HOSTS);
    added->build = random_below(random, BUILDS);
    added->day = 1 + random_below(random, 2);
    added->sender = random_below(random, SENDERS);
    added->text = keep_with(random_profile(random, RANDOM_CS_PROBE, RANDOM_CONFLICTING), free);
    uint64_t choice = random_below(random, 12);
    added->target =
        format("app?build=b%" PRIu64 "&sender=s%" PRIu64 "&time=2025-03-0%" PRIu64 "T0%" PRIu64
               ":00Z&workload=w%" PRIu64 "&weight=%" PRIu64,
               added->build, added->sender, added->day, choice % 3, choice / 3 % 2, 1 + choice / 6);
    added->id =
        field_text(daemon_push(self->daemons[added->host], added->target, added->text), "/id");
}

static bool is_held(const pushed *fragment, size_t daemon)
{
    return daemon < HOSTS ? fragment->host == daemon && fragment->is_on_host : fragment->counts;
}

static bool pinned_build_has_fragments(const model *self)
{
    for (size_t i = 0; self->pin && i < self->count; i++) {
        if (self->fragments[i].counts &&
            strcmp(self->pin, format("b%" PRIu64, self->fragments[i].build)) == 0)
            return true;
    }
    return false;
}

static bool any_counts(const model *self)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->fragments[i].counts)
            return true;
    }
    return false;
}

typedef enum { RETRACT_ONE, RETRACT_SENDER, DROP_DAY, PIN, UNPIN, COMMAND_KINDS } command_kind;

/* Whether the command, given for `chosen`, also removes the other fragment. */
static bool removes(command_kind kind, const pushed *chosen, const pushed *other)
{
    return kind == RETRACT_ONE ? other == chosen
           : kind == RETRACT_SENDER
               ? other->sender == chosen->sender && other->build == chosen->build
               : kind == DROP_DAY && other->build == chosen->build && other->day == chosen->day;
}

static void run_command(const test_daemon *daemon, command_kind kind, const pushed *chosen)
{
    const char *build = format("b%" PRIu64, chosen->build);
    if (kind == RETRACT_ONE)
        cli_ok(daemon, "retract", "app", "--fragment", chosen->id, "--yes");
    else if (kind == RETRACT_SENDER)
        cli_ok(daemon, "retract", "app", "--sender", format("s%" PRIu64, chosen->sender), "--build",
               build, "--yes");
    else if (kind == DROP_DAY)
        cli_ok(daemon, "drop", "app", "--build", build, "--since",
               format("2025-03-0%" PRIu64, chosen->day), "--until",
               format("2025-03-0%" PRIu64, chosen->day + 1), "--yes");
    else
        cli_ok(daemon, "pin", "app", kind == PIN ? build : "--clear");
}

static void give_command(model *self)
{
    /* So that any 20 in a row have each kind at each daemon. */
    size_t daemon = self->commands % DAEMON_COUNT;
    command_kind kind = (command_kind)(self->commands++ % COMMAND_KINDS);
    size_t start = random_below(&self->random, STEPS);
    const pushed *chosen = NULL;
    for (size_t i = 0; i < self->count && !chosen; i++) {
        const pushed *fragment = &self->fragments[(start + i) % self->count];
        chosen = is_held(fragment, daemon) ? fragment : NULL;
    }
    if (!chosen)
        return;
    /* What an aggregator selects depends on what it has by then. */
    if (daemon >= HOSTS)
        settle(self);
    bool had_pinned_build = pinned_build_has_fragments(self);
    run_command(self->daemons[daemon], kind, chosen);
    for (pushed *other = self->fragments; other < self->fragments + self->count; other++) {
        if (is_held(other, daemon) && removes(kind, chosen, other)) {
            other->counts = false;
            other->is_on_host &= daemon >= HOSTS;
        }
    }
    if (kind == PIN || kind == UNPIN)
        self->pin = kind == PIN ? format("b%" PRIu64, chosen->build) : NULL;
    else if (daemon >= HOSTS &&
             (!any_counts(self) || (had_pinned_build && !pinned_build_has_fragments(self))))
        self->pin = NULL;
    sleep_ms(2); /* pins are ordered by milliseconds */
}

static void take_step(model *self)
{
    uint64_t choice = random_below(&self->random, 100);
    test_daemon *daemon = self->daemons[random_below(&self->random, DAEMON_COUNT)];
    if (choice < 76) {
        push(self);
    } else if (choice < 91) {
        give_command(self);
    } else if (choice < 93) {
        cli_ok(daemon, "resend");
    } else if (choice < 96) {
        daemon_restart(daemon);
    } else {
        daemon_kill(daemon);
        daemon_launch(daemon);
    }
}

static void expect_as_fresh(const model *self)
{
    test_daemon *fresh = daemon_start(NULL);
    size_t remaining = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->fragments[i].counts)
            daemon_push(fresh, self->fragments[i].target, self->fragments[i].text);
        remaining += self->fragments[i].counts;
    }
    cr_expect(remaining && remaining < self->count);
    for (size_t i = HOSTS; i < DAEMON_COUNT; i++) {
        const test_daemon *replica = self->daemons[i];
        for (const char *const *more = ARGS("", "&until=2025-03-02", "&workload=w1"); *more;
             more++) {
            const char *query =
                format("app/export?build=all&allow_outliers&allow_empty=1%s", *more);
            expect_same(daemon_fetch(replica, query), daemon_fetch(fresh, query));
        }
        json_object *listed = daemon_query(replica, "app");
        cr_expect_eq(field_flag(listed, "/pinned"), self->pin != NULL);
        if (self->pin)
            expect_text(field_text(listed, "/default_build"), self->pin);
        expect_field(daemon_get(replica, "/healthz").json, "/status", "'ok'");
        cli_ok(replica, "verify");
    }
    daemon_stop(fresh);
}

/* PROFHUB_SEED chooses another run. */
Test(fleet_property, replicas_end_as_a_daemon_given_only_what_remains)
{
    const char *seed = getenv("PROFHUB_SEED");
    model *self = keep_new(sizeof *self);
    self->random = (random_source){seed ? strtoull(seed, NULL, 10) : 1};
    self->nats = brokers_start(1, "");
    /* One of each role folds and rolls up all the time, and the other never does. */
    const char *upkeep[] = {"journal: {fold_after: 1ms, keep: 0}\nhistory: {check_every: 20ms}\n",
                            ""};
    for (size_t i = 0; i < DAEMON_COUNT; i++)
        self->daemons[i] = daemon_start(
            format("%s%s", upkeep[i % 2],
                   fleet_settings(self->nats, i < HOSTS ? "forward" : "aggregate",
                                  format("interval: %zums, name: d%zu", 20 + 100 * i, i))));
    for (size_t step = 0; step < STEPS; step++)
        take_step(self);
    settle(self);
    expect_as_fresh(self);
    for (size_t i = 0; i < DAEMON_COUNT; i++)
        daemon_stop(self->daemons[i]);
}
