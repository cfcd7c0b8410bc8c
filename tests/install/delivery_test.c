/* The two ways to get profhub: the .deb, and a clone that is installed to a prefix. */
#include "install/installed.h"
#include "support/lines.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *control_field(const char *package, const char *name)
{
    return run_ok(ARGS("dpkg-deb", "--field", package, name)).out;
}

static void expect_client_to_stand_alone(const char *package)
{
    const char *needs = control_field(package, "Depends");
    for (const char *const *name =
             ARGS("libc6", "libcurl", "libarchive", "libdw", "libelf", "zlib1g", "libzstd",
                  "libpcre2", "libprotobuf-c", "libmicrohttpd", PROFHUB_TRACER ? "libzydis" : NULL);
         *name; name++)
        expect_contains(needs, *name);
    for (const char *const *name = ARGS("llvm", "profhub", "sqlite", "systemd", "perf"); *name;
         name++)
        cr_expect_null(strcasestr(needs, *name), "%s", needs);

    run_ok(ARGS("dpkg-deb", "--extract", package, temp_path("client")));
    expect_text(lines_as_set(
                    run_ok(ARGS("find", temp_path("client"), "-type", "f", "-printf", "%P\n")).out),
                "usr/bin/profhub\n"
                "usr/lib/systemd/system/profhub-collect@.service\n"
                "usr/lib/systemd/system/profhub-collect@.timer\n"
                "usr/share/bash-completion/completions/profhub\n"
                "usr/share/man/man1/profhub.1.gz\n");
}

/* Unpacks the packages over a profhub 0.1.0 that has the client, in a root of the test's own. */
static void expect_upgrade(const char *client, const char *daemon)
{
    const char *root = temp_path("upgraded"), *old = temp_path("old.deb");
    run_ok(ARGS("mkdir", "-p", "-m755", temp_path("old/DEBIAN"), temp_path("old/usr/bin"),
                format("%s/var/lib/dpkg", root)));
    temp_text("old/DEBIAN/control", "Package: profhub\nVersion: 0.1.0\nArchitecture: all\n"
                                    "Maintainer: test\nDescription: test\n");
    temp_text("old/usr/bin/profhub", "the old client");
    run_ok(ARGS("dpkg-deb", "--build", temp_path("old"), old));
    const char *const *dpkg = ARGS("dpkg", "--root", root, "--log=/dev/null", "--force-not-root",
                                   "--force-bad-path", "--force-script-chrootless");
    run_ok(args_join(dpkg, ARGS("--install", old)));
    expect_contains(run(args_join(dpkg, ARGS("--unpack", client))).err, "would break");
    run_ok(args_join(dpkg, ARGS("--auto-deconfigure", "--unpack", client, daemon)));
    expect_contains(run_ok(ARGS(format("%s/usr/bin/profhub", root), "--version")).out,
                    PROFHUB_VERSION);
}

Test(delivery, from_the_deb)
{
    require_tool("dpkg-shlibdeps");
    require_tool("file");
    run_ok(ARGS("cpack", "--config", format("%s/CPackConfig.cmake", BUILD_DIR), "-B", temp_dir()));
    const char *package = files_matching(temp_path("profhub_*.deb"))[0], *root = temp_path("root");
    run_ok(ARGS("dpkg-deb", "--raw-extract", package, root));
    const char *client = files_matching(temp_path("profhub-client_*.deb"))[0];
    run_ok(ARGS("dpkg-deb", "--extract", client, root));
    expect_client_to_stand_alone(client);
    expect_upgrade(client, package);

    const char *needs = control_field(package, "Depends");
    expect_contains(needs, "libsqlite3-0");
    expect_contains(needs, "systemd-sysusers");
    expect_contains(needs, "profhub-client (= ");
    expect_text(control_field(package, "Recommends"), "llvm-22 | llvm\n");
    cr_expect_null(strcasestr(needs, "llvm"), "%s", needs);
    if (file_exists(program_path("profhub-ir")))
        expect_contains(control_field(files_matching(temp_path("profhub-ir_*.deb"))[0], "Depends"),
                        "libllvm22");

    expect_text(file_read(temp_path("root/DEBIAN/conffiles")).data, "/etc/profhub/profhub.yaml\n");
    expect_same(file_read(temp_path("root/etc/profhub/profhub.yaml")),
                file_read(source_path("config/system.yaml")));
    expect_same(file_read(temp_path("root/usr/share/doc/profhub/config/nats-server.conf")),
                file_read(source_path("config/nats-server.conf")));
    expect_contains(file_read(temp_path("root/usr/lib/systemd/system/profhub.service")).data,
                    "ExecStart=\"/usr/bin/profhubd\" --config \"/etc/profhub/profhub.yaml\"\n");

    expect_main_job_to_run(temp_path("root/usr"));
    expect_library_to_link(temp_path("root/usr"));
}

/* The sources as they are now, whether or not they are committed or in a repository at all. */
static const char *publish_sources(void)
{
    const char *repository = temp_path("profhub.git");
    run_ok(ARGS("git", "init", "--bare", repository));
    const char *const *git =
        ARGS("git", "-C", source_path(""), "--git-dir", repository, "--work-tree=.", "-c",
             "user.name=test", "-c", "user.email=test@profhub.invalid");
    run_ok(args_join(git, ARGS("add", "--all")));
    run_ok(args_join(git, ARGS("commit", "--message", "The sources")));
    return format("file://%s", repository);
}

Test(delivery, from_a_clone)
{
    require_tool("git");
    const char *clone = temp_path("clone"), *build = temp_path("clone/build");
    run_ok(ARGS("git", "clone", publish_sources(), clone));
    run_ok(ARGS("cmake", "-S", clone, "-B", build, "-G", "Ninja", "-DPROFHUB_TESTS=OFF",
                "-DCMAKE_BUILD_TYPE=None", format("-DCMAKE_INSTALL_LIBDIR=%s", LIBRARY_DIR)));
    run_ok(ARGS("cmake", "--build", build));
    run_ok(ARGS("cmake", "--install", build, "--prefix", temp_path("prefix")));
    run_ok(ARGS("rm", "-rf", clone));

    expect_main_job_to_run(temp_path("prefix"));
    expect_library_to_link(temp_path("prefix"));
}
