/* The same fragments give the same bytes, whatever happens between them. */
#include "support/bodies.h"
#include "support/daemon.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { SEEDS = 3, FRAGMENTS = 12 };

/* Between them, answers come from the journal, from folded rows, and from cached views. */
static const char *const settings[] = {
    "journal: {fold_after: 1h}\n",
    "journal: {fold_after: 0s, keep: 0}\n",
    "journal: {fold_after: 1h, max_unfolded: 2KiB}\n",
    "memory_budget: 1KiB\njournal: {fold_after: 0s}\n",
};

static void disturb(test_daemon *daemon, const char *profile, random_source *source)
{
    switch (random_below(source, 12)) {
    case 0:
        daemon_restart(daemon);
        break;
    case 1:
        daemon_kill(daemon);
        daemon_launch(daemon);
        break;
    case 2:
    case 3:
    case 4:
    case 5:
        daemon_query(daemon, format("%s/summary", profile));
        break;
    default:
        break;
    }
}

static void push_shuffled(test_daemon *daemon, const char *profile, const blob *fragments,
                          random_source *source)
{
    size_t order[FRAGMENTS];
    random_order(source, order, FRAGMENTS);
    for (size_t i = 0; i < FRAGMENTS; i++) {
        int workload = (int)random_below(source, 2), day = 1 + (int)random_below(source, 2);
        daemon_push_blob(daemon, format("%s?workload=w%d&time=2024-03-0%d", profile, workload, day),
                         fragments[order[i]]);
        disturb(daemon, profile, source);
    }
}

static void expect_exports(const test_daemon *daemon, const char *profile, const ph_profile *merged,
                           const char *yaml)
{
    const char *place = format("%s with %s", profile, yaml);
    expect_same_at(place, blob_of(daemon_text(daemon, profile)),
                   body_write(merged, PH_FORMAT_TEXT, 0));
    expect_same_at(place, daemon_fetch(daemon, format("%s/export", profile)),
                   body_write(merged, PH_FORMAT_EXTBINARY, 0));
}

static void check_orders(random_kind kind)
{
    for (size_t setting = 0; setting < sizeof settings / sizeof *settings; setting++) {
        test_daemon *daemon = daemon_start(settings[setting]);
        for (unsigned seed = 1; seed <= SEEDS; seed++) {
            random_source content = {seed}, events = {seed * 100 + setting};
            blob fragments[FRAGMENTS];
            for (size_t i = 0; i < FRAGMENTS; i++) {
                random_mode mode = seed == 1 ? RANDOM_AGREEING : RANDOM_CONFLICTING;
                fragments[i] = blob_of(keep_with(random_profile(&content, kind, mode), free));
            }
            ph_profile *merged = body_parse(fragments[0]);
            for (size_t i = 1; i < FRAGMENTS; i++)
                body_merge(merged, fragments[i]);

            const char *profile = format("seed%u", seed);
            push_shuffled(daemon, profile, fragments, &events);
            expect_exports(daemon, profile, merged, settings[setting]);
            if (strstr(settings[setting], "fold_after: 0s"))
                daemon_await_stat(daemon, "/unfolded_bytes", 0);
            daemon_restart(daemon);
            expect_exports(daemon, profile, merged, settings[setting]);
        }
        daemon_stop(daemon);
    }
}

Test(order, lines)
{
    check_orders(RANDOM_LINE);
}

Test(order, probes)
{
    check_orders(RANDOM_PROBE);
}

Test(order, contexts_with_lines)
{
    check_orders(RANDOM_CS_LINE);
}

Test(order, contexts_with_probes)
{
    check_orders(RANDOM_CS_PROBE);
}
