/* The installed units, user and settings, in the eyes of systemd's own tools. */
#include "install/installed.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

/* A template's instance may name another service, so it gets one that exists. */
static const char *instance_of(const char *unit)
{
    const char *at = strstr(basename(unit), "@.");
    return at ? format("%.*s@profhub%s", (int)(at - unit), unit, at + 1) : unit;
}

Test(system, the_units_are_valid_and_the_service_is_confined)
{
    require_tool("systemd-analyze");
    require_tool("man");
    const char *prefix = install_this_build();
    setenv("MANPATH", format("%s/share/man", prefix), 1);
    for (const char *const *unit = files_matching(format("%s/lib/systemd/system/*", prefix)); *unit;
         unit++)
        expect_text(run_ok(ARGS("systemd-analyze", "verify", instance_of(*unit))).err, "");

    /* The threshold is in tenths. */
    run_ok(ARGS("systemd-analyze", "security", "--offline=true", "--threshold=20",
                format("%s/lib/systemd/system/profhub.service", prefix)));
}

/* Runs the unit's shell command as systemd would, with echo in place of profhub. */
static const char *collect_arguments(const char *unit, const char *binary)
{
    const char *script =
        run_ok(ARGS("sed", "-nE", "s/[$][$]/$/g; s/^ExecStart=.bin.sh -c '(.*)' .*/\\1/p", unit))
            .out;
    return run_ok(ARGS("env", "PROFILE=web", "PIDS=7", "DURATION=30", format("BINARY=%s", binary),
                       "sh", "-c", script, "echo", "--addresses"))
        .out;
}

Test(system, the_collect_unit_names_a_binary_only_if_it_has_one)
{
    const char *unit =
        format("%s/lib/systemd/system/profhub-collect@.service", install_this_build());
    expect_text(collect_arguments(unit, ""), "collect web --pid 7 --duration 30 --addresses\n");
    expect_text(collect_arguments(unit, "/opt/a  b"),
                "collect web --binary /opt/a  b --pid 7 --duration 30 --addresses\n");
}

Test(system, the_settings_are_valid_once_the_user_is_made)
{
    require_tool("systemd-sysusers");
    if (run(ARGS("pkg-config", "--exists", "nss_wrapper")).status != 0)
        require_tool("libnss_wrapper.so");
    const char *prefix = install_this_build();
    run_ok(ARGS("systemd-sysusers", "--root", prefix,
                format("%s/lib/sysusers.d/profhub.conf", prefix)));
    run_result checked = run_ok(ARGS(
        "env", "LD_PRELOAD=libnss_wrapper.so", format("NSS_WRAPPER_PASSWD=%s/etc/passwd", prefix),
        format("NSS_WRAPPER_GROUP=%s/etc/group", prefix), format("%s/bin/profhubd", prefix),
        "--check-config", "--config", format("%s/etc/profhub/profhub.yaml", prefix)));
    expect_contains(checked.out, "/var/lib/profhub/profhub.db");
}

Test(system, installing_again_keeps_the_settings)
{
    const char *settings = format("%s/etc/profhub/profhub.yaml", install_this_build());
    file_write(settings, blob_of("workers: 3\n"));
    install_this_build();
    expect_text(file_read(settings).data, "workers: 3\n");
}
