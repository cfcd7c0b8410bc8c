/* retract_property_test.c: whatever happens in between, a retracted fragment was never there. */
#include "support/bodies.h"
#include "support/disk.h"
#include "support/sanitizers.h"
#include "support/store.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 150, SENDERS = 5 };

static const char *const settings[] = {
    "journal: {fold_after: 1h}\n", "journal: {fold_after: 0s}\n",
    "journal: {fold_after: 0s, keep: 0}\nhistory: {check_every: 5ms}\n",
    "journal: {fold_after: 1h, max_unfolded: 2KiB}\nhistory: {check_every: 5ms}\n"};

/* Each selects whole days, which roll-up leaves as they are. */
static const char *const selections[] = {"build=0",
                                         "build=1",
                                         "build=2",
                                         "build=3",
                                         "build=0&workload=w1&method=all",
                                         "build=2&since=2020-01-02",
                                         "method=all"};

typedef struct {
    const char *target;
    blob body;
    unsigned sender;
    const char *id; /* NULL once it is retracted */
} fragment;

typedef struct {
    test_daemon *daemon;
    random_source source;
    fragment pushed[STEPS];
    size_t count;
    unsigned retracted;
} history;

static unsigned pick(history *self, unsigned bound)
{
    return (unsigned)random_below(&self->source, bound);
}

/* Some bring what a sum cannot give back: a flag, a symbol, or only the hashes of their names. */
static blob random_body(history *self, random_kind kind)
{
    const char *text = keep_with(random_profile(&self->source, kind, RANDOM_CONFLICTING), free);
    switch (pick(self, 8)) {
    case 0:
        return body_extbinary(text, PH_PARTIAL, 0);
    case 1:
        return body_extbinary(text, 0, PH_WRITE_MD5);
    case 2:
        return body_with_symbol(text, format("unsampled%u", pick(self, 3)));
    default:
        return blob_of(text);
    }
}

static const char *push(const test_daemon *daemon, const fragment *which, size_t number)
{
    http_reply reply = daemon_try_push(daemon, which->target, which->body,
                                       ARGS(format("Idempotency-Key: %zu", number)));
    cr_assert_eq(reply.status, 200, "%s", reply.body.data);
    cr_assert(!field_flag(reply.json, "/duplicate"));
    return field_text(reply.json, "/id");
}

static void push_new(history *self)
{
    fragment *next = &self->pushed[self->count];
    random_kind kind = pick(self, RANDOM_KINDS);
    next->sender = pick(self, SENDERS);
    next->target =
        format("app?build=%u&workload=w%u&time=2020-01-0%uT0%u:%02u&sender=host%u%s%s", kind,
               pick(self, 2), 1 + pick(self, 2), pick(self, 3), pick(self, 60), next->sender,
               pick(self, 5) ? "" : "&weight=3", pick(self, 5) ? "" : "&method=timer");
    next->body = random_body(self, kind);
    next->id = push(self->daemon, next, self->count++);
}

/* A fragment that was retracted is pushed again, under its old key. */
static void retract_or_restore_one(history *self)
{
    size_t number = pick(self, (unsigned)self->count);
    fragment *which = &self->pushed[number];
    if (!which->id) {
        which->id = push(self->daemon, which, number);
        return;
    }
    cli_ok(self->daemon, "retract", "app", "--fragment", which->id, "--yes");
    which->id = NULL;
    self->retracted++;
}

static void retract_a_sender(history *self)
{
    unsigned sender = pick(self, SENDERS);
    unsigned before = self->retracted;
    for (size_t i = 0; i < self->count; i++) {
        self->retracted += self->pushed[i].id && self->pushed[i].sender == sender;
        if (self->pushed[i].sender == sender)
            self->pushed[i].id = NULL;
    }
    if (self->retracted > before)
        cli_ok(self->daemon, "retract", "app", "--sender", format("host%u", sender), "--yes");
}

static void expect_as_if_never_pushed(const history *self, unsigned step)
{
    test_daemon *fresh = daemon_start(NULL);
    for (size_t i = 0; i < self->count; i++) {
        if (self->pushed[i].id)
            push(fresh, &self->pushed[i], i);
    }
    for (size_t i = 0; i < sizeof selections / sizeof *selections; i++) {
        const char *path =
            format("/v1/profiles/app/export?format=extbinary&symbol_list=1&allow_outliers=1&%s",
                   selections[i]);
        http_reply found = daemon_get(self->daemon, path);
        http_reply wanted = daemon_get(fresh, path);
        const char *place = format("step %u, %s", step, selections[i]);
        expect_count_at(place, (uint64_t)found.status, (uint64_t)wanted.status);
        cr_assert(wanted.status == 200 || wanted.status == 404, "%s", wanted.body.data);
        if (wanted.status == 200)
            expect_same_at(place, found.body, wanted.body);
    }
    daemon_stop(fresh);
}

static void take_step(history *self, unsigned step)
{
    unsigned choice = self->count ? pick(self, 100) : 0;
    if (choice < 55) {
        push_new(self);
    } else if (choice < 73) {
        retract_or_restore_one(self);
    } else if (choice < 76) {
        retract_a_sender(self);
    } else if (choice < 84) {
        daemon_reload(self->daemon, settings[pick(self, sizeof settings / sizeof *settings)]);
        if (pick(self, 2))
            daemon_restart(self->daemon);
    } else if (choice < 88) {
        daemon_kill(self->daemon);
        disk_cut_power(self->daemon, pick(self, 2) ? &self->source : NULL);
        daemon_launch(self->daemon);
    } else {
        expect_as_if_never_pushed(self, step);
    }
}

Test(retract_property, exports_equal_those_of_a_daemon_given_only_what_remains)
{
    const char *rounds = getenv("PROFHUB_ROUNDS");
    uint64_t seeds = rounds ? strtoull(rounds, NULL, 10) : is_sanitized() ? 1 : 2;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        history *self = keep_new(sizeof *self);
        self->daemon = daemon_start_on_faulty_disk(settings[2]);
        self->source = (random_source){seed};
        for (unsigned step = 0; step < STEPS; step++)
            take_step(self, step);
        daemon_configure(self->daemon, settings[2]);
        daemon_await_stat(self->daemon, "/unfolded_bytes", 0);
        daemon_await_maintenance(self->daemon);
        expect_as_if_never_pushed(self, STEPS);
        cli_ok(self->daemon, "verify");
        cr_expect_gt(self->retracted, 5);
        cr_expect_str_neq(
            store_sql(self->daemon->database, "SELECT id FROM windows WHERE span > 3600"), "");
        daemon_stop(self->daemon);
    }
}

static void retract_on_a_failing_disk(const char *fault, const char *cause)
{
    test_daemon *daemon = daemon_start_on_faulty_disk(settings[1]);
    daemon_push(daemon, "app?time=2020-01-01", "f:1:1\n 1: 1\n");
    const char *junk = field_text(daemon_push(daemon, "app?time=2020-01-01", "f:8:8\n"), "/id");
    daemon_await_stat(daemon, "/unfolded_bytes", 0);
    disk_set_fault(daemon, fault);
    run_result refused = cli(daemon, "retract", "app", "--fragment", junk, "--yes");
    expect_count_at(fault, (uint64_t)refused.status, 1);
    expect_contains(refused.err, cause);
    expect_text(daemon_text(daemon, "app"), "f:9:9\n 1: 1\n");

    disk_set_fault(daemon, NULL);
    cli_ok(daemon, "retract", "app", "--fragment", junk, "--yes");
    daemon_kill(daemon);
    disk_cut_power(daemon, NULL);
    daemon_launch(daemon);
    expect_text(daemon_text(daemon, "app"), "f:1:1\n 1: 1\n");
    cli_ok(daemon, "verify");
    daemon_stop(daemon);
}

Test(retract_property, a_retraction_that_the_disk_refuses_changes_nothing)
{
    retract_on_a_failing_disk("full-at-sync", "disk is full");
    retract_on_a_failing_disk("failing-writes", "disk");
    retract_on_a_failing_disk("failing-syncs", "disk");
}
