#include "support/sampled.h"

#include "support/perf_events.h"

#include <stdlib.h>
#include <string.h>

const char *sampled_source(void)
{
    return temp_text("sampled.c", "#include <stdio.h>\n"
                                  "#include <stdlib.h>\n"
                                  "#include <sys/wait.h>\n"
                                  "#include <time.h>\n"
                                  "#include <unistd.h>\n"
                                  "void spin(void);\n"
                                  "#ifndef ONLY_MAIN\n"
                                  "static volatile unsigned state;\n"
                                  "__attribute__((noinline)) void spin(void) {\n"
                                  "    for (unsigned i = 0; i < 1000000; i++)\n"
                                  "        state = state * 3 + i;\n"
                                  "}\n"
                                  "#endif\n"
                                  "#ifndef ONLY_SPIN\n"
                                  "int main(int argc, char **argv) {\n"
                                  "    if (fork() == 0) {\n"
                                  "        printf(\"%d\\n\", getpid());\n"
                                  "        fflush(stdout);\n"
                                  "        pid_t parent = getppid();\n"
                                  "        while (clock() / 1000 < atol(argv[1]) &&\n"
                                  "               getppid() == parent) {\n"
                                  "            spin();\n"
                                  "#ifdef MOSTLY_ASLEEP\n"
                                  "            usleep(30000);\n"
                                  "#endif\n"
                                  "        }\n"
                                  "        return 0;\n"
                                  "    }\n"
                                  "    wait(NULL);\n"
                                  "    fputs(\"done\\n\", stderr);\n"
                                  "    return atoi(argv[2]);\n"
                                  "}\n"
                                  "#endif\n");
}

const char *sampled_build(const char *name, const char *const *flags)
{
    require_tool("clang-22");
    require_tool("ld.lld-22");
    require_tool("llvm-profgen-22");
    const char *path = temp_path(name);
    run_ok(args_join(ARGS("clang-22", "-O1", "-gline-tables-only", "-fdebug-info-for-profiling",
                          "-Wl,--build-id", sampled_source(), "-o", path),
                     flags));
    return path;
}

const char *sampled_record(const char *const *command)
{
    require_sampling();
    const char *path = temp_path("perf.data");
    run_ok(args_join(ARGS("perf", "record", "--buildid-mmap", "--no-buildid-cache",
                          "--no-bpf-event", "-e", "cpu-clock:u", "-o", path, "--"),
                     command));
    return path;
}

const char *split_debug_file(const char *binary)
{
    const char *path = format("%s.dbg", binary);
    run_ok(ARGS("objcopy", "--only-keep-debug", binary, path));
    run_ok(ARGS("objcopy", "--strip-all", format("--add-gnu-debuglink=%s", path), binary));
    return path;
}

const char *build_id_of(const char *binary)
{
    const char *notes = run_ok(ARGS("llvm-readelf-22", "--notes", binary)).out;
    const char *id = strstr(notes, "Build ID: ");
    if (!id)
        fail_test("%s has no build id", binary);
    id += strlen("Build ID: ");
    return blob_copy(id, strcspn(id, "\n")).data;
}

const char *watch_temporary_files(void)
{
    const char *path = temp_path("scratch");
    run_ok(ARGS("mkdir", path));
    setenv("TMPDIR", path, 1);
    return path;
}

void expect_empty_directory(const char *path)
{
    expect_text(run_ok(ARGS("ls", "-A", path)).out, "");
}

void expect_failure_at(const char *place, run_result result, const char *cause)
{
    expect_count_at(place, (uint64_t)result.status, 1);
    expect_contains_at(place, result.err, cause);
}
