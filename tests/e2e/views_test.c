/* views_test.c: what a query reads from the store, counted by the daemon's own metrics. */
#include "support/daemon.h"
#include "support/lines.h"

#include <criterion/criterion.h>

#define SAMPLES "main:10:1\n 1: 10\n"

Test(views, only_a_change_to_its_own_profile_makes_a_query_read_the_catalog)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=old", SAMPLES);
    daemon_push(daemon, "app?build=new", SAMPLES SAMPLES);
    daemon_query(daemon, "app/summary");
    uint64_t seq = field_count(daemon_push(daemon, "other", SAMPLES), "/seq");
    expect_count(field_count(daemon_query(daemon, "app/summary"), "/seq"), seq);
    expect_count(daemon_stat(daemon, "/catalog_reads"), 1);

    cli_ok(daemon, "pin", "app", "old");
    expect_text(daemon_text(daemon, "app"), SAMPLES);
    cli_ok(daemon, "pin", "app", "--clear");
    expect_text(daemon_text(daemon, "app"), "main:20:2\n 1: 20\n");
    daemon_push(daemon, "app?build=new&sender=wrong", SAMPLES);
    expect_text(daemon_text(daemon, "app"), "main:30:3\n 1: 30\n");
    cli_ok(daemon, "retract", "app", "--sender", "wrong", "--yes");
    expect_text(daemon_text(daemon, "app"), "main:20:2\n 1: 20\n");
    cli_ok(daemon, "drop", "app", "--build", "new", "--yes");
    expect_text(daemon_text(daemon, "app"), SAMPLES);
    daemon_stop(daemon);
}

Test(views, an_export_that_two_selections_share_describes_each)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?build=v1", SAMPLES);
    cli_ok(daemon, "pin", "app", "v1");
    const char *file = temp_path("out");
    expect_contains(cli_ok(daemon, "export", "app", "-o", file, "--json").out, "\"pinned\":true");
    expect_contains(
        cli_ok(daemon, "export", "app", "-o", file, "--json", "--build", "v1", "--since", "7d").out,
        "\"pinned\":false");
    expect_count(daemon_stat(daemon, "/selection_loads"), 1);
    daemon_stop(daemon);
}

Test(views, a_push_reaches_a_view_that_was_just_asked_before_the_next_question)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", "main:9:0\n 1: 5 f:5\n 2: 4 g:4\n");
    expect_text(field_json(daemon_query(daemon, "app/inline?top=1"), "/candidates/0/callee"),
                "'f'");
    daemon_push(daemon, "app", "main:2:0\n 2: 2 g:2\n");
    daemon_await_stat(daemon, "/selection_updates", 1);
    expect_text(field_json(daemon_query(daemon, "app/inline?top=1"), "/candidates/0/callee"),
                "'g'");
    expect_count(field_count(daemon_query(daemon, "app/summary"), "/max_count"), 6);
    expect_count(field_count(daemon_query(daemon, "app/hot"), "/total_samples"), 11);
    expect_count(daemon_stat(daemon, "/selection_updates"), 1);
    daemon_stop(daemon);
}

Test(views, a_cold_head_reads_its_own_functions_until_loading_is_the_better_deal)
{
    enum { FUNCTIONS = 20000, MANY = 70 };
    test_daemon *daemon = daemon_start("journal: {fold_after: 1ms}");
    line_writer *text = lines_open();
    for (size_t i = 0; i < FUNCTIONS; i++)
        lines_print(text, "f%zu:9:1\n 1: 4 memcpy:4\n 2: f%zu:5\n  1: 5\n", i,
                    (i + 5000) % FUNCTIONS);
    daemon_push(daemon, "app", lines_take(text));
    daemon_await_stat(daemon, "/unfolded_bytes", 0);
    const char *question =
        "app/head?function=f7&function=absent&function=memcpy&function=f8.llvm.1";
    json_object *cold = daemon_query(daemon, question);
    expect_count(field_count(cold, "/functions/0/all_contexts/total_samples"), 14);
    expect_count(daemon_stat(daemon, "/partial_loads"), 1);
    expect_count(daemon_stat(daemon, "/selection_loads"), 0);
    for (int i = 0; i < MANY; i++)
        expect_text(field_json(daemon_query(daemon, question), ""), field_json(cold, ""));
    expect_count(daemon_stat(daemon, "/selection_loads"), 1);
    cr_expect_lt(daemon_stat(daemon, "/partial_loads"), MANY);
    daemon_stop(daemon);
}
