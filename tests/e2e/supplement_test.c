/* The supplement command and route, on cases worked out from the rules' definitions. */
#include "support/daemon.h"
#include "support/lines.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <sys/stat.h>

#define HOT "18446744073709551615"
#define WARM "18446744073709551614"

/* The counts add up to 10,000,235. The first alone passes 99%, so the hot threshold is 10,000,000.
 * All but the last pass 99.9999%, so the cold threshold is 20. */
static const char samples[] = "idle:1:0\n 1: 10000000\n"
                              "scaled:1:0\n 1: 30\n"
                              "sparse:1:0\n 1: inlined:1\n  1: 40\n"
                              "small:1:0\n 1: 35\n"
                              "twice:1:0\n 1: 35\n"
                              "busy:1:0\n 1: 35\n"
                              "local:1:0\n 1: 35\n"
                              "edge:1:0\n 1: 20\n"
                              "rare:1:0\n 1: 5\n";

static const char *record(const char *name, int hash, const char *counters)
{
    char *lines = format("%s", counters);
    size_t count = 1;
    for (char *at = lines; (at = strchr(at, ' ')); count++)
        *at = '\n';
    return format("%s\n# Func Hash:\n%d\n# Num Counters:\n%zu\n# Counter Values:\n%s\n\n", name,
                  hash, count, lines);
}

/* The counters add up to 10,000,036, which makes 10,000,000 hot and, at 10,000,025, 7 cold. */
static const char *instr(void)
{
    static const char *const records[][2] = {
        {"busy", "10000000 9 9 0"}, {"edge", "0 0 0 0"},     {"idle", "0 0 0 0"},
        {"inlined", "0 0 0 0"},     {"rare", "0 0 0 0"},     {"scaled", "7 3 2 0"},
        {"small", "1 1 2"},         {"sparse", "0 2 0 0"},   {"twice", "0 0 0 0"},
        {"twice", "0 0 0 0"},       {"x.c;local", "0 0 0 0"}};
    line_writer *out = lines_open();
    for (size_t i = 0; i < sizeof records / sizeof *records; i++)
        lines_print(out, "%s", record(records[i][0], (int)i, records[i][1]));
    return lines_take(out);
}

static test_daemon *start(void)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", samples);
    return daemon;
}

static http_reply post(const test_daemon *daemon, const char *parameters, const char *body)
{
    const char *path = format("/v1/profiles/app/supplement?%s", parameters);
    return http_send(daemon->socket, (http_request){"POST", path, .body = blob_of(body)});
}

Test(supplement, the_2022_rule_follows_its_definition)
{
    test_daemon *daemon = start();
    json_object *reply = post(daemon, "rule=2022&suppl_min_size_threshold=4", instr()).json;
    expect_field(reply, "/hot_threshold", "10000000");
    expect_field(reply, "/cold_threshold", "20");
    expect_field(reply, "/instr_hot_threshold", "10000000");
    expect_field(reply, "/instr_cold_threshold", "7");
    expect_field(reply, "/changed_functions", "3");
    const char *text = field_text(reply, "/text");
    expect_contains(text, record("idle", 2, HOT " " HOT " " HOT " " HOT));
    expect_contains(text, record("sparse", 7, HOT " " HOT " " HOT " " HOT));
    expect_contains(text, record("scaled", 5, "30000000 12857142 8571428 0"));
    expect_field(reply, "/functions/2",
                 "{'name':'scaled','samples':30,'class':'hot','action':'scaled','counters':4,"
                 "'zero_counters':1,'old_max_count':7,'new_max_count':30000000}");

    /* 3 zeros of 4 are not more than 0.75, and a largest counter of 7 is now above cold. */
    reply = post(daemon,
                 "rule=2022&suppl_min_size_threshold=3&zero_counter_threshold=0.75"
                 "&instr_prof_cold_threshold=6",
                 instr())
                .json;
    text = field_text(reply, "/text");
    expect_contains(text, record("sparse", 7, "0 30000000 0 0"));
    expect_contains(text, record("small", 6, "15000000 15000000 30000000"));
    expect_contains(text, record("scaled", 5, "7 3 2 0"));

    expect_text(field_text(post(daemon, "rule=2022", instr()).json, "/text"), instr());
    daemon_stop(daemon);
}

Test(supplement, only_the_2022_rule_scales_down)
{
    test_daemon *daemon = start();
    /* 99% of the sum is reached only among the ones, which makes 1 the hot threshold. */
    const char *body = record("idle", 1, "90 60 1 1 1 1 1 1 1 1");
    const char *parameters = "instr_prof_cold_threshold=100";
    expect_text(field_text(post(daemon, parameters, body).json, "/text"), body);
    expect_text(field_text(post(daemon, format("rule=2022&%s", parameters), body).json, "/text"),
                record("idle", 1, "3 2 0 0 0 0 0 0 0 0"));
    daemon_stop(daemon);
}

Test(supplement, the_command_writes_the_file_and_lists_its_changes)
{
    test_daemon *daemon = start();
    const char *in = temp_text("in", instr());
    const char *out = temp_path("out");
    const char *size = "--suppl-min-size-threshold=4";
    const char *table = cli_ok(daemon, "supplement", "app", in, "-o", out, size, "--top=2").out;
    expect_contains(table, "10000000  hot    marked         4      4        0        -  idle\n");
    expect_contains(table, "The list is cut at 2");
    expect_contains(table, "Changed 6 of 11 functions");
    const char *text = file_read(out).data;
    expect_contains(text, record("idle", 2, HOT " 0 0 0"));
    expect_contains(text, record("edge", 1, WARM " 0 0 0"));
    expect_contains(text, record("sparse", 7, WARM " 2 0 0"));
    expect_contains(text, record("inlined", 3, WARM " 0 0 0"));
    expect_contains(text, record("x.c;local", 10, WARM " 0 0 0"));
    expect_contains(text, record("scaled", 5, "21 9 6 0"));

    const char *const *piped = cli_args(daemon, ARGS("supplement", "app", "-", "-o", "-", size));
    expect_text(run_with_input(piped, blob_of(instr())).out, text);

    json_object *reply =
        parse_json(cli_ok(daemon, "supplement", "app", in, "-o", in, size, "--json").out);
    expect_count(field_length(reply, "/functions"), 6);
    expect_count(field_count(reply, "/bytes"), strlen(text));
    cr_expect_not(json_object_object_get_ex(reply, "text", NULL));
    expect_text(file_read(in).data, text);
    daemon_stop(daemon);
}

Test(supplement, hashed_names_match_and_a_stranger_gets_a_warning)
{
    test_daemon *daemon = start();
    daemon_push_blob(daemon, "hashed", daemon_fetch(daemon, "app/export?md5=1"));
    const char *in = temp_text("in", instr());
    const char *size = "--suppl-min-size-threshold=4";
    expect_text(cli_ok(daemon, "supplement", "hashed", in, "-o", "-", size).out,
                cli_ok(daemon, "supplement", "app", in, "-o", "-", size).out);
    expect_contains(field_text(post(daemon, "", record("other", 1, "0")).json, "/warnings/0"),
                    "the same program");
    daemon_stop(daemon);
}

static void expect_failure(run_result result, int status, const char *cause)
{
    expect_count(result.status, status);
    expect_contains(result.err, cause);
}

Test(supplement, a_refusal_names_its_cause_and_leaves_the_output)
{
    test_daemon *daemon = start();
    const char *in = temp_text("in", instr());
    const char *out = temp_text("out", "old");
    const char *const inputs[][2] = {
        {temp_text("bad", "f\n1\n1\nmany\n"), "bad:4: expected a counter, not 'many'"},
        {temp_text("empty", ""), "empty: the instrumentation profile has no functions"},
        {temp_text("raw", "\x81rforpl\xff........"), "is a raw profile"},
        {temp_text("heap", "\xfflprofi\x81.......\x40"), "holds a memory profile"},
        {temp_path("absent"), "absent: No such file"}};
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        expect_failure(cli(daemon, "supplement", "app", inputs[i][0], "-o", out), 1, inputs[i][1]);
    expect_failure(cli(daemon, "supplement", "nobody", in, "-o", out), 1, "nobody");
    expect_failure(cli(daemon, "supplement", "app", in), 2, "needs -o");
    expect_failure(cli(daemon, "supplement", "app", in, "-o", "-", "--json"), 2, "cannot both");
    expect_failure(cli(daemon, "supplement", "app", in, "-o", out, "--rule=14"), 2,
                   "llvm22 or 2022");
    expect_error(post(daemon, "zero_counter_threshold=nan", instr()), 400, "bad_parameter",
                 "0 to 1");
    expect_text(file_read(out).data, "old");
    daemon_stop(daemon);
}

static const char *failing_tool(const char *name)
{
    const char *path = temp_text(name, "#!/bin/sh\necho unreadable >&2\nexit 3\n");
    cr_assert_eq(chmod(path, 0700), 0);
    return path;
}

Test(supplement, a_missing_converter_is_told_from_a_failing_one)
{
    test_daemon *daemon = start();
    const char *in = temp_text("in", "\xfflprofi\x81.......\x01");
    const char *out = temp_path("out");
    const char *const *command =
        args_join(ARGS("env", format("PATH=/absent:%s", temp_dir())),
                  cli_args(daemon, ARGS("supplement", "app", in, "-o", out)));
    expect_failure(run(command), 1, "needs llvm-profdata, which is not in PATH");
    expect_failure(run(args_join(command, ARGS("--llvm-profdata=mine"))), 1,
                   "mine is not installed");

    failing_tool("llvm-profdata");
    expect_failure(run(command), 1, "llvm-profdata failed with status 3");
    failing_tool("llvm-profdata-9");
    failing_tool("llvm-profdata-21");
    temp_text("llvm-profdata-30", "not executable");
    expect_failure(run(command), 1, "llvm-profdata-21: unreadable");
    cr_expect_not(file_exists(out));
    daemon_stop(daemon);
}
