#include "support/daemon.h"

#include <criterion/criterion.h>
#include <pthread.h>

static const char lex[] = "lex:80:8\n 1: 8\n 3: 72\n";

static http_reply push_keyed(const test_daemon *daemon, const char *profile, const char *text)
{
    return daemon_try_push(daemon, profile, blob_of(text), ARGS("Idempotency-Key: host-1/run-7"));
}

static void expect_repeat_of(json_object *first, http_reply again)
{
    expect_field(again.json, "/duplicate", "true");
    json_object_set_boolean(field(again.json, "/duplicate"), false);
    expect_field(again.json, "", field_json(first, ""));
}

Test(idempotency, a_repeated_key_gets_the_first_reply_even_after_a_crash)
{
    test_daemon *daemon = daemon_start(NULL);
    json_object *first = push_keyed(daemon, "app", lex).json;
    daemon_push(daemon, "other", lex);
    expect_repeat_of(first, push_keyed(daemon, "app", lex));
    expect_count(daemon_stat(daemon, "/duplicates"), 1);

    daemon_kill(daemon);
    daemon_launch(daemon);
    expect_repeat_of(first, push_keyed(daemon, "app", lex));
    expect_text(daemon_text(daemon, "app"), lex);
    daemon_stop(daemon);
}

Test(idempotency, a_key_with_another_body_conflicts)
{
    test_daemon *daemon = daemon_start(NULL);
    push_keyed(daemon, "app", lex);
    expect_error(push_keyed(daemon, "app", "emit:1:1\n 1: 1\n"), 409, "key_conflict", "");
    daemon_restart(daemon);
    expect_error(push_keyed(daemon, "app", "emit:1:1\n 1: 1\n"), 409, "key_conflict", "");
    expect_text(daemon_text(daemon, "app"), lex);
    daemon_stop(daemon);
}

Test(idempotency, keys_belong_to_one_profile)
{
    test_daemon *daemon = daemon_start(NULL);
    push_keyed(daemon, "app", lex);
    expect_field(push_keyed(daemon, "other", lex).json, "/duplicate", "false");
    expect_text(daemon_text(daemon, "other"), lex);
    daemon_stop(daemon);
}

Test(idempotency, a_refusal_does_not_use_up_its_key)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", lex);
    expect_error(push_keyed(daemon, "app", "lex:80"), 400, "bad_fragment", "");
    expect_error(push_keyed(daemon, "app", "[a:1 @ b]:1:1\n 1: 1\n"), 400, "wrong_kind", "");
    expect_field(push_keyed(daemon, "app", lex).json, "/duplicate", "false");
    expect_field(daemon_query(daemon, "app/hot"), "/total_samples", "160");
    daemon_stop(daemon);
}

typedef struct {
    pthread_t thread;
    pthread_barrier_t *start;
    const test_daemon *daemon;
    const char *profile;
    http_reply reply;
} racer;

static void *race(void *closure)
{
    racer *self = closure;
    pthread_barrier_wait(self->start);
    self->reply = push_keyed(self->daemon, self->profile, lex);
    return NULL;
}

Test(idempotency, simultaneous_pushes_of_one_key_count_once)
{
    enum { RACERS = 8, ROUNDS = 10 };
    test_daemon *daemon = daemon_start(NULL);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, RACERS);
    for (int round = 0; round < ROUNDS; round++) {
        const char *profile = format("app%d", round);
        racer racers[RACERS];
        for (size_t i = 0; i < RACERS; i++) {
            racers[i] = (racer){.start = &start, .daemon = daemon, .profile = profile};
            cr_assert_eq(pthread_create(&racers[i].thread, NULL, race, &racers[i]), 0);
        }
        for (size_t i = 0; i < RACERS; i++)
            pthread_join(racers[i].thread, NULL);
        uint64_t duplicates = 0;
        for (size_t i = 0; i < RACERS; i++)
            duplicates += field_flag(racers[i].reply.json, "/duplicate");
        expect_count(duplicates, RACERS - 1);
        expect_text(daemon_text(daemon, profile), lex);
    }
    pthread_barrier_destroy(&start);
    daemon_stop(daemon);
}

Test(idempotency, a_repeat_with_other_parameters_is_warned_of)
{
    test_daemon *daemon = daemon_start(NULL);
    push_keyed(daemon, "app?time=2024-01-01", lex);
    expect_field(push_keyed(daemon, "app?time=3h", lex).json, "/warnings", "[]");
    for (const char *const *other = ARGS("build=2", "workload=w", "weight=2", "time=2024-01-02");
         *other; other++) {
        json_object *reply = push_keyed(daemon, format("app?%s", *other), lex).json;
        expect_contains(field_text(reply, "/warnings/0"), "already counted");
    }
    expect_text(daemon_text(daemon, "app?build=all"), lex);
    daemon_stop(daemon);
}

Test(idempotency, both_replies_hold_a_label_with_quotes_as_it_was_given)
{
    test_daemon *daemon = daemon_start(NULL);
    for (int i = 0; i < 2; i++)
        expect_text(field_text(push_keyed(daemon, "app?build=a%22b%5Cc", lex).json, "/build"),
                    "a\"b\\c");
    daemon_stop(daemon);
}
