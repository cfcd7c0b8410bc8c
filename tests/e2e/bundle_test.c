/* bundle_test.c: several fragments in one request. */
#include "support/daemon.h"
#include "support/lines.h"

#include <criterion/criterion.h>
#include <sys/stat.h>

static http_reply push_bundle(const test_daemon *daemon, const char *body)
{
    return daemon_try_push(daemon, "app", blob_of(body),
                           ARGS("Content-Type: application/x-profhub-bundle"));
}

static json_object *next_reply(line_reader *replies)
{
    cr_assert(line_next(replies));
    return parse_json(blob_copy(replies->line, replies->length).data);
}

Test(bundle, each_part_gets_the_reply_that_it_would_get_alone)
{
    test_daemon *daemon = daemon_start(NULL);
    line_reader replies = {.rest = push_bundle(daemon, "12 a\nf:1:1\n 1: 1\n"
                                                       "12 b\nf:1:1\n 1: x\n"
                                                       "12 a\nf:1:1\n 1: 1\n"
                                                       "12 a\ng:1:1\n 1: 1\n"
                                                       "12 \nf:2:2\n 1: 2\n")
                                       .body.data};
    expect_field(next_reply(&replies), "/duplicate", "false");
    expect_field(next_reply(&replies), "/error/line", "2");
    expect_field(next_reply(&replies), "/duplicate", "true");
    expect_field(next_reply(&replies), "/error/code", "'key_conflict'");
    expect_field(next_reply(&replies), "/seq", "2");
    expect_text(daemon_text(daemon, "app"), "f:3:3\n 1: 3\n");
    expect_count(daemon_stat(daemon, "/refusals"), 2);
    daemon_stop(daemon);
}

Test(bundle, one_that_is_malformed_stores_nothing)
{
    test_daemon *daemon = daemon_start(NULL);
    for (const char *const *rest = ARGS("13 b\nf:1:1\n 1: 1\n", "12", "b\n", "0 \t\n"); *rest;
         rest++)
        expect_error(push_bundle(daemon, format("12 a\nf:1:1\n 1: 1\n%s", *rest)), 400,
                     "bad_fragment", "part 2");
    expect_error(push_bundle(daemon, ""), 400, "bad_fragment", "part 1");
    expect_count(daemon_stat(daemon, "/seq"), 0);
    daemon_stop(daemon);
}

static void expect_folder_counted_once(const char *settings)
{
    test_daemon *daemon = daemon_start(settings);
    cr_assert_eq(mkdir(temp_path("in"), 0700), 0);
    for (int i = 0; i < 200; i++)
        temp_text(format("in/%03d", i), i == 77 ? "f:1:1\n 1: x\n" : "f:1:1\n 1: 1\n");
    run_result first = cli(daemon, "push", "app", temp_path("in"));
    expect_contains(first.out, "199 pushed, 0 duplicates, 1 refused");
    expect_contains(first.err, "in/077:2: ");
    expect_contains(cli(daemon, "push", "app", temp_path("in"), "--jobs", "1").out,
                    "199 duplicates");
    expect_text(daemon_text(daemon, "app"), "f:199:199\n 1: 199\n");
    daemon_stop(daemon);
}

Test(bundle, push_names_the_bad_file_among_small_ones)
{
    expect_folder_counted_once(NULL);
}

Test(bundle, push_sends_files_alone_where_a_bundle_is_too_large)
{
    expect_folder_counted_once("limits: {body: 100}\n");
}
