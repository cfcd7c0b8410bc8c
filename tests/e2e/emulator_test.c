/* The tracer's emulator against the real processor, which is stepped through the same code. */
#include "cli/trace/cpu.h"
#include "support/files.h"
#include "support/run.h"

#include <criterion/criterion.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

static uint64_t step(pid_t thread)
{
    int status;
    cr_assert_eq(ptrace(PTRACE_SINGLESTEP, thread, NULL, NULL), 0);
    cr_assert_eq(waitpid(thread, &status, 0), thread);
    return ph_thread_position_of(thread).address;
}

/* Any other jump than the predicted one shows as a step that is not a short way forward. */
static void expect_real_branches(pid_t thread, const ph_burst *burst)
{
    enum { LONGEST_INSTRUCTION = 15 };
    uint64_t at = ph_thread_position_of(thread).address;
    for (size_t taken = 0; taken < burst->branches.count;) {
        const ph_taken_branch *next = &burst->branches.items[taken];
        uint64_t from = at;
        at = step(thread);
        if (from == next->from && at == next->to)
            taken++;
        else if (from >= next->from || at - from > LONGEST_INSTRUCTION)
            cr_assert_fail("branch %zu: %lx went to %lx, but %lx to %lx was predicted", taken, from,
                           at, next->from, next->to);
    }
}

static void compare_with_processor(const char *compiler, const char *const *flags)
{
    require_tool(compiler);
    const char *why = NULL;
    ph_emulator *emulator = ph_emulator_new(&why);
    if (!emulator)
        cr_skip_test("%s", why);
    const char *program = temp_path("program");
    run_ok(args_join(ARGS(compiler, source_path("tests/programs/many_instructions.c"), "-o",
                          program, "-lm", "-Wl,-z,now"),
                     flags));
    process *running = process_start(ARGS(program), blob_of(""));
    for (unsigned tries = 0; !process_out(running).size;)
        wait_a_little(&tries, "the program");
    pid_t thread = process_id(running);
    cr_assert_eq(ptrace(PTRACE_SEIZE, thread, NULL, NULL), 0);
    cr_assert_eq(ptrace(PTRACE_INTERRUPT, thread, NULL, NULL), 0);
    cr_assert_eq(waitpid(thread, &(int){0}, 0), thread);

    size_t whole_bursts = 0;
    for (int round = 0; round < 3; round++) {
        ph_burst burst = {.instructions = 12000};
        ph_emulator_run(emulator, thread, &burst);
        expect_real_branches(thread, &burst);
        whole_bursts += burst.instructions <= 0 && burst.branches.count > 100;
        free(burst.branches.items);
    }
    /* The first may start in the program's one system call. */
    cr_expect_geq(whole_bursts, 2, "an instruction ended the bursts");
    ph_emulator_free(emulator);
}

Test(emulator, takes_the_branches_of_the_processor_in_plain_code)
{
    compare_with_processor("cc", ARGS("-Os", "-fno-pie", "-no-pie"));
}

Test(emulator, takes_the_branches_of_the_processor_in_vector_code)
{
    compare_with_processor("clang-22", ARGS("-O3", "-march=native", "-ffast-math"));
}
