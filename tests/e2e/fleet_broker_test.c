/* fleet_broker_test.c: the broker's configuration, and the link to the broker. */
#include "support/brokers.h"

#include <criterion/criterion.h>

static const char small[] = "main:10:1\n 1: 10\n";

Test(fleet_broker, the_shipped_cluster_keeps_three_copies_in_its_store_directories)
{
    brokers *nats = brokers_start(MAX_BROKERS, "");
    test_daemon *host = forwarder_start(nats, "");
    daemon_push(host, "app", small);
    daemon_await_stat(host, "/outbox_deltas", 0);
    daemon_stop(host);
    expect_count((uint64_t)brokers_stream(nats)->Config->Replicas, MAX_BROKERS);
    for (size_t i = 0; i < MAX_BROKERS; i++) {
        const char *stream = temp_path(format("broker%zu/jetstream/$G/streams/PROFHUB", i));
        for (unsigned tries = 0; !file_exists(stream);)
            wait_a_little(&tries, "a copy of the stream");
    }

    broker_kill(nats, 0);
    test_daemon *aggregator = aggregator_start(nats, "");
    daemon_await_fragments(aggregator, "app", 1);
    expect_text(daemon_text(aggregator, "app"), small);
    daemon_stop(aggregator);
}
