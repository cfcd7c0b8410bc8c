#include "support/codec.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/stat.h>

const char *const *codec_compiler(const char *const *flags)
{
    require_tool("clang-22");
    require_tool("ld.lld-22");
    require_tool("llvm-profgen-22");
    return args_join(ARGS("clang-22", "-O2", "-gline-tables-only", "-fdebug-info-for-profiling",
                          source_path("tests/programs/codec.c")),
                     flags);
}

const char *codec_build(const char *name, const char *const *flags)
{
    const char *path = temp_path(name);
    run_ok(args_join(codec_compiler(flags), ARGS("-Wl,--build-id", "-o", path)));
    return path;
}

const char *stripped_copy(const char *binary)
{
    mkdir(temp_path("host"), 0700);
    const char *copy = format("%s%s", temp_path("host"), strrchr(binary, '/'));
    run_ok(ARGS("llvm-strip-22", "--strip-all", binary, "-o", copy));
    return copy;
}

const char *codec_record(const char *program)
{
#ifndef __x86_64__
    cr_skip_test("branch_recorder.c needs x86-64");
#endif
    return run_ok(ARGS("env", format("LD_PRELOAD=%s", BRANCH_RECORDER), program, FEW_ROUNDS)).err;
}
