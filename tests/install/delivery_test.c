/* The two ways to get profhub: the .deb, and a clone that is installed to a prefix. */
#include "install/installed.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *control_field(const char *package, const char *name)
{
    return run_ok(ARGS("dpkg-deb", "--field", package, name)).out;
}

Test(delivery, from_the_deb)
{
    require_tool("dpkg-shlibdeps");
    require_tool("file");
    run_ok(ARGS("cpack", "--config", format("%s/CPackConfig.cmake", BUILD_DIR), "-B", temp_dir()));
    const char *package = files_matching(temp_path("profhub_*.deb"))[0], *root = temp_path("root");
    run_ok(ARGS("dpkg-deb", "--raw-extract", package, root));

    const char *needs = control_field(package, "Depends");
    expect_contains(needs, "libsqlite3-0");
    expect_contains(needs, "systemd-sysusers");
    cr_expect_null(strcasestr(needs, "llvm"), "%s", needs);
    if (file_exists(program_path("profhub-ir")))
        expect_contains(control_field(files_matching(temp_path("profhub-ir_*.deb"))[0], "Depends"),
                        "libllvm22");

    expect_text(file_read(temp_path("root/DEBIAN/conffiles")).data, "/etc/profhub/profhub.yaml\n");
    expect_same(file_read(temp_path("root/etc/profhub/profhub.yaml")),
                file_read(source_path("config/system.yaml")));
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
