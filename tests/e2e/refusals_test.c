/* A refused fragment leaves the store as it was and the daemon serving. */
#include "support/bodies.h"
#include "support/daemon.h"

#include <criterion/criterion.h>

static const char lex[] = "lex:80:8\n 1: 8\n 3: 72\n";

static test_daemon *start_with_lex(const char *yaml)
{
    test_daemon *daemon = daemon_start(yaml);
    daemon_push(daemon, "app", lex);
    return daemon;
}

static void expect_only_lex_and_stop(test_daemon *daemon, uint64_t refusals)
{
    expect_count(daemon_stat(daemon, "/refusals"), refusals);
    expect_text(daemon_text(daemon, "app"), lex);
    daemon_push(daemon, "app", lex);
    daemon_restart(daemon);
    expect_text(daemon_text(daemon, "app"), "lex:160:16\n 1: 16\n 3: 144\n");
    json_object *list = daemon_get(daemon, "/v1/profiles").json;
    expect_count(field_length(list, "/profiles"), 1);
    expect_field(list, "/profiles/0/fragments", "2");
    daemon_stop(daemon);
}

Test(refusals, malformed_text_is_refused_whole_with_its_line)
{
    static const struct {
        const char *text;
        uint64_t line;
        const char *cause;
    } cases[] = {
        {"lex:9:1\n 1: 4\n 2: five\n", 3, "five"},
        {"lex:9:1\n 1: 4\n 2: :5\n  1: 5\n", 3, "name is empty"},
        {"lex:9:1\n 1: 4\n 65536: 5\n", 3, "65535"},
        {"lex:9:1\n 1: 18446744073709551616\n", 2, "64 bits"},
        {"lex:9:1\n 1: 9\nbad\xff:1:1\n 1: 1\n", 3, "UTF-8"},
        {"2\n40a0-40b8:7\n40c0-40c4:1\n", 1, "header"},
        {"[main:1 @ lex]:9:1\n 1: 9\nemit:2:1\n 1: 2\n", 3, "mixes contexts"},
        {"lex:9:1\n 1: 9\n !CFGChecksum: 4\nemit:2:1\n 1: 2\n", 4, "mixes probe-based"},
        {"[main:1 @ lex]:9:1\n 1: 4\n 2: peek:5\n  1: 5\n", 3, "cannot hold an inlinee"},
    };
    enum { COUNT = sizeof cases / sizeof *cases };
    test_daemon *daemon = start_with_lex(NULL);
    for (size_t i = 0; i < COUNT; i++) {
        http_reply reply = daemon_try_push(daemon, "app", blob_of(cases[i].text), NULL);
        expect_error(reply, 400, "bad_fragment", cases[i].cause);
        expect_count_at(cases[i].text, field_count(reply.json, "/error/line"), cases[i].line);
    }
    expect_only_lex_and_stop(daemon, COUNT);
}

Test(refusals, an_empty_body_makes_no_profile)
{
    test_daemon *daemon = start_with_lex(NULL);
    expect_error(daemon_try_push(daemon, "other", blob_of(""), NULL), 400, "bad_fragment", "empty");
    expect_only_lex_and_stop(daemon, 1);
}

Test(refusals, a_cut_binary_is_refused_with_its_offset)
{
    test_daemon *daemon = start_with_lex(NULL);
    blob whole = body_extbinary(lex, 0, 0);
    uint64_t refusals = 0;
    for (size_t size = 16; size < whole.size; size += 13, refusals++) {
        http_reply reply = daemon_try_push(daemon, "app", (blob){whole.data, size}, NULL);
        expect_error(reply, 400, "bad_fragment", "");
        cr_expect_leq(field_count(reply.json, "/error/offset"), size);
    }
    expect_only_lex_and_stop(daemon, refusals);
}

Test(refusals, cut_gzip_is_refused)
{
    test_daemon *daemon = start_with_lex(NULL);
    blob packed = body_gzip(blob_of(lex));
    packed.size -= 4;
    expect_error(daemon_try_push(daemon, "app", packed, NULL), 400, "bad_fragment", "gzip");
    expect_only_lex_and_stop(daemon, 1);
}

Test(refusals, only_a_digest_reveals_damage_that_leaves_valid_text)
{
    test_daemon *daemon = start_with_lex(NULL);
    const char *const *digest = ARGS(body_digest(blob_of(lex)));
    blob cut = {lex, sizeof lex - 3}, torn = blob_of("lex:80:8\n 3: emit:20:2\n 1: 20\n");
    expect_error(daemon_try_push(daemon, "app", cut, digest), 400, "digest_mismatch", "");
    expect_error(daemon_try_push(daemon, "app", torn, digest), 400, "digest_mismatch", "");
    expect_only_lex_and_stop(daemon, 2);
}

Test(refusals, another_kind_is_refused_naming_both)
{
    static const char *const others[][2] = {{"lex:9:1\n 1: 9\n !CFGChecksum: 4\n", "probe-based"},
                                            {"[main:1 @ lex]:9:1\n 1: 9\n", "context"}};
    test_daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        const char *target = format("app?build=%zu", i);
        daemon_push(daemon, target, others[i][0]);
        daemon_restart(daemon);
        http_reply reply = daemon_try_push(daemon, target, blob_of(lex), NULL);
        expect_error(reply, 400, "wrong_kind", others[i][1]);
        expect_error(reply, 400, "wrong_kind", "line-based");
        expect_text(daemon_text(daemon, target), others[i][0]);
    }
    daemon_push(daemon, "app?build=lines", lex);
    daemon_stop(daemon);
}

Test(refusals, each_limit_gives_413)
{
    test_daemon *daemon = start_with_lex("limits: {body: 4KiB, decompressed: 8KiB, name: 16, "
                                         "depth: 2}\n");
    blob bomb = body_gzip(body_of_functions(500));
    cr_assert_lt(bomb.size, 4096);
    const struct {
        blob body;
        const char *header;
    } cases[] = {
        {body_of_functions(200), NULL},
        {body_of_functions(200), "Transfer-Encoding: chunked"},
        {bomb, NULL},
        {blob_of("a_name_of_17_byte:1:1\n 1: 1\n"), NULL},
        {blob_of("[a:1 @ b:1 @ c]:1:1\n 1: 1\n"), NULL},
        {blob_of("a:1:1\n 1: b:1\n  1: c:1\n   1: d:1\n    1: 1\n"), NULL},
    };
    enum { COUNT = sizeof cases / sizeof *cases };
    for (size_t i = 0; i < COUNT; i++)
        expect_error_at(format("case %zu", i),
                        daemon_try_push(daemon, "other", cases[i].body, ARGS(cases[i].header)), 413,
                        "too_large", "limit");
    expect_only_lex_and_stop(daemon, COUNT);
}

Test(refusals, a_fragment_at_the_limits_is_accepted)
{
    const char *text = "[a:1 @ name_of_16_bytes]:1:1\n 1: 1\n";
    test_daemon *daemon =
        daemon_start(format("limits: {body: %zu, name: 16, depth: 2}\n", strlen(text)));
    daemon_push(daemon, "app", text);
    expect_text(daemon_text(daemon, "app"), text);
    daemon_stop(daemon);
}

Test(refusals, bad_push_parameters_are_named)
{
    static const char *const cases[][2] = {
        {"app?weight=0", "weight"},        {"app?weight=1.5", "weight"}, {"app?time=soon", "time"},
        {"app?time=2999-01-01", "time"},   {"app?biuld=7", "biuld"},     {"app?build=", "build"},
        {"app?workload=a%0Ab", "workload"}};
    enum { COUNT = sizeof cases / sizeof *cases };
    test_daemon *daemon = start_with_lex(NULL);
    for (size_t i = 0; i < COUNT; i++)
        expect_error_at(cases[i][0], daemon_try_push(daemon, cases[i][0], blob_of(lex), NULL), 400,
                        "bad_parameter", cases[i][1]);
    expect_only_lex_and_stop(daemon, COUNT);
}
