/* Which build an answer covers when none is named. */
#include "support/brokers.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>

enum { HOUR = 3600, DAY = 24 * HOUR, START = 1700006400 /* a midnight */ };

static void push_at(const test_daemon *daemon, const char *profile, const char *build, long time,
                    uint64_t samples)
{
    daemon_push(daemon, format("%s?build=%s&time=%ld", profile, build, time),
                format("run:%lu:0\n 1: %lu\n", samples, samples));
}

/* A collector's fragments, `every` so many seconds, from one day to before another. */
static void push_days(const test_daemon *daemon, const char *profile, const char *build, long from,
                      long to, long every, uint64_t samples)
{
    for (long time = START + from * DAY; time < START + to * DAY; time += every)
        push_at(daemon, profile, build, time, samples);
}

static const char *default_of(const test_daemon *daemon, const char *profile)
{
    const char *answered =
        field_text(daemon_query(daemon, format("%s/hot", profile)), "/selection/builds/0");
    expect_text(field_text(daemon_query(daemon, profile), "/default_build"), answered);
    return answered;
}

static const struct {
    const char *profile;
    long every;
} collectors[] = {{"daily", DAY}, {"often", 5L * HOUR}};

#define FOR_EACH_COLLECTOR(i)                                                                      \
    for (size_t i = 0; (i) < sizeof collectors / sizeof *collectors; (i)++)

Test(default_build, a_release_takes_over_however_long_the_last_one_ran)
{
    test_daemon *daemon = daemon_start(NULL);
    FOR_EACH_COLLECTOR(i)
    {
        push_days(daemon, collectors[i].profile, "old", 0, 60, collectors[i].every, 1000);
        push_days(daemon, collectors[i].profile, "new", 60, 62, collectors[i].every, 1000);
        expect_text(default_of(daemon, collectors[i].profile), "new");
    }
    expect_field(daemon_query(daemon, "daily/hot"), "/warnings", "[]");
    daemon_stop(daemon);
}

Test(default_build, a_canary_is_passed_over_and_the_answer_says_why)
{
    test_daemon *daemon = daemon_start(NULL);
    push_days(daemon, "small", "old", 0, 10, DAY, 5000);
    push_days(daemon, "small", "new", 7, 10, DAY, 100);
    push_days(daemon, "rare", "old", 0, 3, DAY / 50, 100);
    push_days(daemon, "rare", "new", 1, 3, DAY, 100);
    for (const char *const *profile = ARGS("small", "rare"); *profile; profile++) {
        expect_text(default_of(daemon, *profile), "old");
        const char *said = cli_ok(daemon, "export", *profile, "-o", temp_path("out")).err;
        expect_contains(said, "the newer build 'new' was passed over");
        expect_contains(said, "2% of the busiest");
    }
    expect_field(daemon_query(daemon, "small/hot?build=old"), "/warnings", "[]");
    daemon_stop(daemon);
}

Test(default_build, the_later_of_two_in_one_hour_wins_though_it_is_smaller)
{
    test_daemon *daemon = daemon_start("history: {check_every: 5ms}\n");
    push_at(daemon, "dated", "a-second", START + 11, 900);
    push_at(daemon, "dated", "b-first", START + 10, 1000);
    expect_text(default_of(daemon, "dated"), "a-second");
    push_at(daemon, "dated", "a-second", START + 2 * HOUR, 900);
    push_at(daemon, "dated", "b-first", START + 2 * HOUR, 1000);
    daemon_await_maintenance(daemon);
    expect_count(field_length(daemon_query(daemon, "dated?windows=1"), "/builds/0/windows"), 1);
    expect_text(default_of(daemon, "dated"), "a-second");

    cli_ok(daemon, "push", "now", temp_text("1", "f:10:0\n 1: 10\n"), "--build", "b-first");
    cli_ok(daemon, "push", "now", temp_text("2", "f:9:0\n 1: 9\n"), "--build", "a-second");
    expect_text(default_of(daemon, "now"), "a-second");
    daemon_stop(daemon);
}

#if PROFHUB_FLEET
Test(default_build, an_aggregator_knows_the_later_of_two_in_one_hour)
{
    brokers *broker = brokers_start(1, "");
    test_daemon *host = forwarder_start(broker, "interval: 300ms");
    test_daemon *aggregator = aggregator_start(broker, "");
    push_at(host, "app", "a-second", START + 11, 900);
    push_at(host, "app", "b-first", START + 20, 500);
    push_at(host, "app", "b-first", START + 10, 500);
    daemon_await_fragments(aggregator, "app", 3);
    expect_text(default_of(aggregator, "app"), "a-second");
    daemon_stop(aggregator);
    daemon_stop(host);
}
#endif

Test(default_build, no_stray_fragment_unseats_it)
{
    test_daemon *daemon = daemon_start(NULL);
    FOR_EACH_COLLECTOR(i)
    {
        const char *profile = collectors[i].profile;
        push_days(daemon, profile, "v1", 0, 3, collectors[i].every, 1000);
        push_days(daemon, profile, "v2", 3, 7, collectors[i].every, 1000);
        push_at(daemon, profile, "v2", 0, 1000);
        expect_text(default_of(daemon, profile), "v2");
        push_at(daemon, profile, "v1", START + 7 * DAY, 1000);
        expect_text(default_of(daemon, profile), "v2");
        push_at(daemon, profile, "v1", START + 7 * DAY + HOUR, 1000000000000);
        expect_text(default_of(daemon, profile), "v2");
        push_at(daemon, profile, "v1", START + DAY, 1000000000000);
        expect_text(default_of(daemon, profile), "v2");
    }
    daemon_stop(daemon);
}

Test(default_build, nor_does_one_soon_after_a_release_or_a_rollback)
{
    test_daemon *daemon = daemon_start(NULL);
    push_days(daemon, "young", "v1", 0, 1, 6L * HOUR, 1000);
    push_days(daemon, "young", "v2", 1, 2, 6L * HOUR, 1000);
    push_at(daemon, "young", "v2", START - 40 * DAY, 1000);
    expect_text(default_of(daemon, "young"), "v2");
    push_at(daemon, "young", "v1", START + 370 * DAY, 1000);
    expect_text(default_of(daemon, "young"), "v2");

    push_days(daemon, "back", "v1", 0, 9, DAY, 1000);
    push_days(daemon, "back", "v2", 9, 10, DAY, 1000);
    push_days(daemon, "back", "v1", 10, 14, DAY, 1000);
    push_at(daemon, "back", "v2", START + 13 * DAY + HOUR, 1000);
    expect_text(default_of(daemon, "back"), "v1");

    /* On the second morning the canary reports first. */
    push_at(daemon, "early", "old", START, 50000);
    push_days(daemon, "early", "new", 0, 2, DAY + HOUR, 1000);
    expect_text(default_of(daemon, "early"), "old");
    daemon_stop(daemon);
}

Test(default_build, follows_a_rollback)
{
    test_daemon *daemon = daemon_start(NULL);
    FOR_EACH_COLLECTOR(i)
    {
        const char *profile = collectors[i].profile;
        push_days(daemon, profile, "v1", 0, 5, collectors[i].every, 1000);
        push_days(daemon, profile, "v2", 5, 6, collectors[i].every, 1000);
        expect_text(default_of(daemon, profile), "v2");
        push_days(daemon, profile, "v1", 6, 8, collectors[i].every, 1000);
        expect_text(default_of(daemon, profile), "v1");
    }
    daemon_stop(daemon);
}

Test(default_build, a_failed_collection_does_not_become_it)
{
    test_daemon *daemon = daemon_start(NULL);
    push_at(daemon, "app", "v1", START, 1000);
    push_days(daemon, "app", "v2", 1, 4, DAY, 0);
    expect_text(default_of(daemon, "app"), "v1");
    daemon_stop(daemon);
}

Test(default_build, is_the_same_in_any_order_and_after_roll_up_or_a_drop)
{
    enum { HISTORIES = 25, FRAGMENTS = 12, ORDERS = 3 };
    test_daemon *daemon = daemon_start("history: {check_every: 1d}\n");
    const char *chosen[HISTORIES];
    size_t not_the_first = 0;
    for (unsigned seed = 0; seed < HISTORIES; seed++) {
        random_source source = {seed};
        struct {
            const char *build;
            long time;
            uint64_t samples;
        } pushes[FRAGMENTS];
        for (size_t i = 0; i < FRAGMENTS; i++) {
            pushes[i].build = format("v%lu", random_below(&source, 4));
            pushes[i].time = START + (long)random_below(&source, 12) * 8 * HOUR;
            pushes[i].time += (long)random_below(&source, 3);
            pushes[i].samples = (uint64_t)1 << random_below(&source, 12);
        }
        for (unsigned round = 0; round < ORDERS; round++) {
            const char *profile = format("p%u-%u", seed, round);
            size_t order[FRAGMENTS];
            random_order(&source, order, FRAGMENTS);
            if (round == 1)
                push_at(daemon, profile, pushes[0].build, START - 9 * DAY, 1);
            for (size_t i = 0; i < FRAGMENTS; i++)
                push_at(daemon, profile, pushes[order[i]].build, pushes[order[i]].time,
                        pushes[order[i]].samples);
            if (round == 1)
                cli_ok(daemon, "drop", profile, "--build", "all", "--until", format("%d", START),
                       "--yes");
            chosen[seed] = round ? chosen[seed] : default_of(daemon, profile);
            expect_text(default_of(daemon, profile), chosen[seed]);
        }
        not_the_first += strcmp(chosen[seed], chosen[0]) != 0;
    }
    cr_expect_gt(not_the_first, HISTORIES / 3);
    daemon_configure(daemon, "history: {check_every: 5ms}\n");
    daemon_await_maintenance(daemon);
    for (unsigned seed = 0; seed < HISTORIES; seed++)
        expect_text(default_of(daemon, format("p%u-0", seed)), chosen[seed]);
    daemon_stop(daemon);
}

Test(default_build, a_pin_overrides_it_until_it_is_cleared_or_its_build_is_dropped)
{
    test_daemon *daemon = daemon_start(NULL);
    push_at(daemon, "app", "v1", START, 10);
    push_at(daemon, "app", "v2", START + DAY, 10);
    expect_text(default_of(daemon, "app"), "v2");
    expect_contains(strstr(cli_ok(daemon, "list", "app").out, "\nv2"), "-  default\n");
    expect_contains(cli(daemon, "pin", "app", "v3").err, "no build 'v3'");
    expect_count(cli(daemon, "pin", "app").status, 2);

    expect_contains(cli_ok(daemon, "pin", "app", "v1").out, "pinned to v1");
    expect_text(default_of(daemon, "app"), "v1");
    daemon_restart(daemon);
    run_result pinned = cli_ok(daemon, "hot", "app");
    expect_contains(pinned.out, "build v1 (pinned)");
    expect_contains(pinned.err, "the default would be 'v2'");
    expect_contains(cli_ok(daemon, "list", "app").out, "pinned\nv2");
    expect_contains(cli(daemon, "hot", "app", "--since", format("%d", START + DAY)).err,
                    "empty in the pinned build 'v1'");

    expect_contains(cli_ok(daemon, "pin", "app", "--clear").out, "the default is now v2");
    expect_text(default_of(daemon, "app"), "v2");
    cli_ok(daemon, "pin", "app", "v1");
    expect_contains(cli_ok(daemon, "drop", "app", "--build", "v1", "--yes").out,
                    "also removes the pin");
    expect_text(default_of(daemon, "app"), "v2");
    daemon_stop(daemon);
}

Test(default_build, a_build_id_may_be_cut_short_but_no_other_name)
{
    test_daemon *daemon = daemon_start(NULL);
    for (const char *const *build = ARGS("4f1c09aa77", "4f2d09aa77", "v10", "20240131"); *build;
         build++)
        push_at(daemon, "app", *build, START, 10);
    expect_field(daemon_query(daemon, "app/hot?build=4f1"), "/selection/builds", "['4f1c09aa77']");
    expect_error(daemon_get(daemon, "/v1/profiles/app/hot?build=4f"), 400, "bad_parameter",
                 "2 builds: 4f1c09aa77, 4f2d09aa77");
    for (const char *const *start = ARGS("v1", "2024013", ""); *start; start++)
        expect_error(daemon_get(daemon, format("/v1/profiles/app/hot?build=%s", *start)), 404,
                     "empty_selection", "no build");
    expect_contains(cli_ok(daemon, "pin", "app", "4F2D").out, "pinned to 4f2d09aa77");

    expect_contains(cli(daemon, "drop", "app", "--build", "4f1").err, "--build 4f1c09aa77 --yes");
    expect_contains(cli(daemon, "drop", "app", "--build", "4f1", "--yes").err, "whole name");
    expect_count(field_length(daemon_query(daemon, "app"), "/builds"), 4);
    daemon_stop(daemon);
}
