#include "support/daemon.h"

#include <criterion/criterion.h>

static run_result check_config(const char *path)
{
    return run(ARGS(program_path("profhubd"), "--config", path, "--check-config"));
}

Test(config, the_annotated_file_is_valid_and_checking_starts_nothing)
{
    run_result result = check_config(source_path("config/profhub.yaml"));
    cr_expect_eq(result.status, 0, "%s", result.err);
    cr_expect_not(file_exists(temp_path(".local")));
}

static void expect_up_to_date(const char *file, const char *form)
{
    cr_expect(
        strcmp(file_read(source_path(file)).data, run_ok(ARGS(DESCRIBE_SETTINGS, form)).out) == 0,
        "%s does not match daemon/config/table.c; run ./dev docs", file);
}

Test(config, the_annotated_file_and_the_reference_are_up_to_date)
{
    expect_up_to_date("config/profhub.yaml", "yaml");
    expect_up_to_date("docs/reference/settings.md", "markdown");
}

Test(config, the_annotated_file_shows_the_defaults_that_need_a_restart)
{
    test_daemon *daemon = daemon_start(NULL);
    daemon_reload(daemon, file_read(source_path("config/profhub.yaml")).data);
    expect_contains(process_err(daemon->process).data, "reloaded the settings");
    cr_expect_null(strstr(process_err(daemon->process).data, "restart"));
    daemon_stop(daemon);
}

Test(config, a_reload_keeps_each_kind_of_value_that_needs_a_restart)
{
    test_daemon *daemon = daemon_start("fleet: {servers: [a, b], user: me, replicas: 2}");
    for (unsigned round = 0; round < 2; round++) {
        size_t before = process_err(daemon->process).size;
        daemon_reload(daemon, "fleet: {servers: [a, c], ca: file, replicas: 3, keep_sent: 1h}");
        const char *log = process_err(daemon->process).data + before;
        for (const char *const *name = ARGS("servers", "user", "ca", "replicas"); *name; name++)
            expect_contains(log, format("fleet.%s changes only with a restart", *name));
        cr_expect_null(strstr(log, "keep_sent"));
    }
    daemon_stop(daemon);
}

#if !PROFHUB_FLEET
Test(config, a_build_without_the_fleet_refuses_a_role)
{
    run_result result = check_config(temp_text("yaml", "fleet: {role: forward, servers: a}"));
    expect_count(result.status, 1);
    expect_contains(result.err, "built without the fleet");
}
#endif

Test(config, an_error_names_its_line_and_cause)
{
    static const struct {
        const char *yaml;
        int line;
        const char *cause;
    } cases[] = {
        {"workers: 2\nwrokers: 3\n", 2, "wrokers"},
        {"# sizes\nlimits:\n  body: 1MiB\n  bodies: 2\n", 4, "limits.bodies"},
        {"workers: 2\nworkers: 3\n", 2, "already set"},
        {"\nworkers: many\n", 2, "many"},
        {"workers: 0\n", 1, "workers"},
        {"workers: [1, 2]\n", 1, "one value"},
        {"workers: 2\nmemory_budget: 5 acres\n", 2, "memory_budget"},
        {"memory_budget: 512\n", 1, "at least 1KiB"},
        {"memory_budget: 4096.5\n", 1, "a size such as"},
        {"limits:\n\tbody: 1MiB\n", 2, "tab"},
        {"limits:\n\u00a0\u00a0body: 1MiB\n", 2, "no-break space"},
        {"workers: 2\nlog_level:\u00a0info\n", 2, "no-break space"},
        {"memory_budget: 99999999999999GiB\n", 1, "memory_budget"},
        {"limits:\n  depth: 5000\n", 2, "4096"},
        {"journal:\n  keep: 0\n  fold_after: -1s\n", 3, "fold_after"},
        {"workers: 2\nlimits: 7\n", 2, "limits"},
        {"limits:\nbody: 1MiB\n", 2, "if you meant limits.body"},
        {"limits.body: 1MiB\nlimits: {body: 2MiB}\n", 2, "already set on line 1"},
        {"workers:\n", 1, "to use the default, remove the line"},
        {"history: {retention: 5m}\n", 1, "must be off, or from 1h to"},
        {"history: {keys: never}\n", 1, "must be off, or a duration"},
        {"limits: {series: 9223372036854775808}\n", 1, "below 2^63"},
        {"workers: 2\nsocket: a: b\n", 2, "mapping"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run_result result = check_config(temp_text("bad.yaml", cases[i].yaml));
        expect_count_at(cases[i].yaml, (uint64_t)result.status, 1);
        expect_contains(result.err, format("bad.yaml:%d:", cases[i].line));
        expect_contains(result.err, cases[i].cause);
    }
}

Test(config, a_missing_file_is_an_error)
{
    run_result result = check_config(temp_path("absent.yaml"));
    cr_expect_eq(result.status, 1);
    expect_contains(result.err, "absent.yaml");
}

Test(config, paths_start_from_the_file_and_flags_override_them)
{
    const char *yaml = temp_text("paths.yaml", "socket: file.sock\ndatabase: file.db\n");
    test_daemon daemon = {.socket = temp_path("flag.sock"),
                          .argv = ARGS(program_path("profhubd"), "--config", yaml, "--socket",
                                       temp_path("flag.sock"), "--db", temp_path("flag.db"))};
    daemon_launch(&daemon);
    daemon_stop(&daemon);
    cr_expect(file_exists(temp_path("flag.db")));
    cr_expect_not(file_exists(temp_path("file.db")));

    daemon.socket = temp_path("file.sock");
    daemon.argv = ARGS(program_path("profhubd"), "--config", yaml);
    daemon_launch(&daemon);
    daemon_stop(&daemon);
    cr_expect(file_exists(temp_path("file.db")));
}
