/* collect where perf need not sample: on 'perf script' text, which is how branch records are tested
 * on any machine, and on what it refuses before it records. */
#include "support/lines.h"
#include "support/sampled.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define FIRST_BASE UINT64_C(0x550000000000)
#define SECOND_BASE UINT64_C(0x560000000000)
#define LIBC_CODE UINT64_C(0x7f0000001234)

/* A PIE whose addresses are also its file offsets, and the path of one call of spin() in it. */
typedef struct {
    const char *path;
    uint64_t call, after_call, entry, exit;
} program;

/* The address of the line `further` lines after the first in the function that has `part`. */
static uint64_t address_in(const char *binary, const char *function, const char *part, int further)
{
    line_reader lines = {.rest = run_ok(ARGS("llvm-objdump-22", "--no-show-raw-insn",
                                             format("--disassemble-symbols=%s", function), binary))
                                     .out};
    while (line_next(&lines) && !memmem(lines.line, lines.length, part, strlen(part)))
        continue;
    for (; further; further--)
        line_next(&lines);
    return strtoull(lines.line, NULL, 16);
}

static program build_program(void)
{
    const char *path = sampled_build(
        "my (own) program", ARGS("-fPIE", "-pie", "-fuse-ld=bfd", "-fno-omit-frame-pointer"));
    return (program){path, address_in(path, "main", "<spin>", 0),
                     address_in(path, "main", "<spin>", 1), address_in(path, "spin", "<spin>:", 0),
                     address_in(path, "spin", "\tret", 0)};
}

static const char *mapping(int pid, uint64_t base, const char *id, const char *path)
{
    return format("%5d PERF_RECORD_MMAP2 %d/%d: [%#" PRIx64 "(0x10000) @ 0 %s]: r-xp %s\n", pid,
                  pid, pid, base, id ? format("<%s>", id) : "fe:00 42 0", path);
}

/* Newest first: the return from spin(), and the call. */
static const char *branches(program p, uint64_t base, const char *file)
{
    return format(" 0x%" PRIx64 "%s/0x%" PRIx64 "%s/P/-/-/0/RET  0x%" PRIx64 "%s/0x%" PRIx64
                  "%s/P/-/-/0/CALL \n",
                  base + p.exit, file, base + p.after_call, file, base + p.call, file,
                  base + p.entry, file);
}

static const char *sample(program p, const char *pid, uint64_t base)
{
    return format("%s %16" PRIx64 "%s", pid, base + p.after_call, branches(p, base, ""));
}

static run_result collect_text(const test_daemon *daemon, program p, const char *text,
                               const char *option)
{
    return cli(daemon, "collect", "app", "--binary", p.path, "--perf-data",
               temp_text("script", text), option);
}

static uint64_t head_samples(const test_daemon *daemon, const char *context)
{
    return field_count(daemon_query(daemon, format("app/head?function=%s", url_escape(context))),
                       "/functions/0/head_samples");
}

Test(collect_script, branches_follow_each_process_through_fork_and_exec)
{
    program p = build_program();
    const char *id = build_id_of(p.path);
    line_writer *text = lines_open();
    lines_print(text, "# reference time: whenever = %jd.5 (TOD) = 1.5 (monotonic)\r\n",
                (intmax_t)time(NULL) - (intmax_t)3 * 3600);
    lines_print(text, "%s%s%s", mapping(10, FIRST_BASE, id, "/renamed"),
                mapping(20, SECOND_BASE, id, p.path), mapping(30, FIRST_BASE, "abcd", p.path));
    lines_print(text, "   10 PERF_RECORD_FORK(11:11):(10:10)\n");
    lines_print(text, "   10 PERF_RECORD_FORK(10:12):(10:10)\n");
    lines_print(text, "%s%s%s", sample(p, "10", FIRST_BASE), sample(p, "11", FIRST_BASE),
                sample(p, "20", SECOND_BASE));
    /* None of these is in the binary. */
    lines_print(text, "   11 PERF_RECORD_COMM exec: a:b:11/11\n");
    lines_print(text, "%s", mapping(20, SECOND_BASE, NULL, "/lib/other.so"));
    lines_print(text, "%s%s%s%s", sample(p, "10", SECOND_BASE), sample(p, "11", FIRST_BASE),
                sample(p, "20", SECOND_BASE), sample(p, "30", FIRST_BASE));

    test_daemon *daemon = daemon_start(NULL);
    run_result result = collect_text(daemon, p, lines_take(text), NULL);
    expect_text(result.err, "");
    expect_contains(result.out, "3 of 7 samples");
    expect_count(head_samples(daemon, "spin"), 3);
    expect_contains(daemon_text(daemon, "app?until=2h"), " spin:3\n");
    daemon_stop(daemon);
}

Test(collect_script, text_without_processes_or_build_ids_is_taken_with_a_warning)
{
    program p = build_program();
    test_daemon *daemon = daemon_start(NULL);
    const char *text = format("%s%s", mapping(10, FIRST_BASE, NULL, p.path) + strlen("   10 "),
                              sample(p, "", FIRST_BASE));
    expect_contains(collect_text(daemon, p, text, NULL).err, "only its name was checked");
    expect_count(head_samples(daemon, "spin"), 1);
    daemon_stop(daemon);
}

Test(collect_script, the_event_with_branches_counts_on_both_types_of_core)
{
    program p = build_program();
    const char *text = format(
        "# event : name = cpu-clock, , sample_type = IP|TID\n"
        "# event : name = cpu_atom/cycles/u, , sample_type = IP|TID|BRANCH_STACK\n"
        "# event : name = cpu_core/cycles/u, , sample_type = IP|TID|BRANCH_STACK\n"
        "# event : name = branch-misses, , sample_type = IP|TID|BRANCH_STACK\n%s%s%s%s",
        mapping(10, FIRST_BASE, build_id_of(p.path), p.path),
        sample(p, "10 branch-misses:", FIRST_BASE), sample(p, "10 cpu_atom/cycles/u:", FIRST_BASE),
        sample(p, "10 cpu_core/cycles/u:", FIRST_BASE));
    test_daemon *daemon = daemon_start(NULL);
    expect_contains(collect_text(daemon, p, text, NULL).err, "leaving out 1 sample of");
    expect_count(head_samples(daemon, "spin"), 2);
    daemon_stop(daemon);
}

/* A stand-in for perf on Zen 3, where branch records need this event and a fixed period. */
Test(collect_script, amd_is_sampled_on_taken_branches_at_a_fixed_period)
{
    const char *binary = sampled_build("program", NULL);
    test_daemon *daemon = daemon_start(NULL);
    const char *calls = temp_path("calls");
    chmod(temp_text("perf", format("#!/bin/sh\n"
                                   "case \"$*\" in\n"
                                   "version) ;;\n"
                                   "*--freq*) exit 1 ;;\n"
                                   "*ex_ret_brn_tkn*) echo \"$*\" > '%s' ;;\n"
                                   "*) exit 1 ;;\n"
                                   "esac\n",
                                   calls)),
          0700);
    setenv("PATH", format("%s:%s", temp_dir(), getenv("PATH")), 1);
    expect_failure(cli(daemon, "collect", "app", "--binary", binary, "--method", "hardware",
                       "--frequency", "500", "--", "true"),
                   "perf recorded nothing");
    expect_contains(file_read(calls).data, "--count=1000001 --branch-filter any,u");
    daemon_stop(daemon);
}

Test(collect_script, json_is_the_daemons_reply_alone)
{
    program p = build_program();
    test_daemon *daemon = daemon_start(NULL);
    const char *text = format("%s%s", mapping(10, FIRST_BASE, build_id_of(p.path), p.path),
                              sample(p, "10", FIRST_BASE));
    json_object *reply = parse_json(collect_text(daemon, p, text, "--json").out);
    expect_text(field_text(reply, "/build"), build_id_of(p.path));
    expect_field(reply, "/duplicate", "false");
    cr_expect_null(json_object_object_get(reply, "file"));
    daemon_stop(daemon);
}

Test(collect_script, stacks_give_contexts_as_addresses_or_as_offsets)
{
    program p = build_program();
    const char *file = format("(%s)", p.path);
    line_writer *text = lines_open();
    lines_print(text, "%s", mapping(10, FIRST_BASE, build_id_of(p.path), p.path));
    for (uint64_t base = 0; base <= FIRST_BASE; base += FIRST_BASE)
        lines_print(text, "   10 \n\t%16" PRIx64 " %s\n\t%16" PRIx64 " (/lib/libc.so.6)\n%s\n",
                    base + p.after_call, file, LIBC_CODE, branches(p, FIRST_BASE, file));

    test_daemon *daemon = daemon_start(NULL);
    expect_text(collect_text(daemon, p, lines_take(text), "--contexts").err, "");
    expect_contains(daemon_text(daemon, "app"), "[main:7");
    expect_field(daemon_query(daemon, "app/head?function=spin"),
                 "/functions/0/all_contexts/head_estimate", "2");
    daemon_stop(daemon);
}

Test(collect_script, useless_recordings_say_why)
{
    program p = build_program();
    test_daemon *daemon = daemon_start(NULL);
    const char *mapped = mapping(10, FIRST_BASE, build_id_of(p.path), p.path);
    const char *timed = format("%s10 %" PRIx64 "\n", mapped, FIRST_BASE + p.entry);
    const char *deleted = mapping(10, FIRST_BASE, NULL, format("%s (deleted)", p.path));
    expect_failure(collect_text(daemon, p, mapped, NULL), "there are no samples");
    expect_failure(collect_text(daemon, p, "10 1234\n", NULL), "no recorded process has loaded");
    expect_failure(collect_text(daemon, p, format("%s10 1234\n", mapped), NULL),
                   "no samples are in");
    uint64_t start = FIRST_BASE + address_in(p.path, "_start", "<_start>:", 0);
    expect_failure(collect_text(daemon, p, format("%s10 %" PRIx64 "\n", mapped, start), NULL),
                   "code that has debug info");
    expect_failure(collect_text(daemon, p, deleted, NULL), "restart the process");
    expect_failure(collect_text(daemon, p, format("%sprogram 10 cycles:\n", mapped), NULL),
                   "script:2: expected");
    expect_failure(collect_text(daemon, p, "# ========\r# ========\r10 1234\r", NULL),
                   "script:1: a carriage return");
    expect_failure(collect_text(daemon, p, timed, "--contexts"), "needs branch records");
    expect_failure(
        collect_text(daemon, p, format("%s%s", mapped, sample(p, "10", FIRST_BASE)), "--contexts"),
        "needs call stacks");
    expect_contains(collect_text(daemon, p, timed, NULL).err, "no head samples");
    daemon_stop(daemon);
}

Test(collect_script, what_is_missing_is_named_before_the_command_runs)
{
    const char *binary = sampled_build("program", NULL);
    const char *bare = sampled_build("bare", ARGS("-g0"));
    const char *nameless = sampled_build("nameless", ARGS("-Wl,--build-id=none"));
    test_daemon *daemon = daemon_start(NULL);
    const char *mark = temp_path("ran");
#define COLLECT(...)                                                                               \
    cli(daemon, "collect", "app", "--binary", __VA_ARGS__, "--", "/bin/touch", mark)
    expect_failure(COLLECT(bare, "--contexts"), "compile it with -g");
    expect_failure(COLLECT(bare, "--source", temp_dir()), "give --source to 'profhub push-binary'");
    expect_failure(COLLECT(nameless), "-Wl,--build-id");
    expect_failure(COLLECT(nameless, "--build", "1", "--addresses"), "-Wl,--build-id");
    expect_failure(COLLECT(sampled_source()), "not an ELF file");
    expect_count(COLLECT(binary, "--addresses", "--contexts").status, 2);
    expect_count(cli(daemon, "collect", "app", "--binary", binary).status, 2);
    expect_count(cli(daemon, "collect", "app", "--perf-data", mark).status, 2);

    setenv("PATH", temp_dir(), 1);
    expect_failure(COLLECT(binary, "--contexts"), "install LLVM's tools");
    expect_failure(COLLECT(nameless, "--build", "1"), "install LLVM's tools");
    expect_failure(COLLECT(binary, "--method", "hardware"), "install linux-perf");
    daemon_stop(daemon);
    expect_failure(COLLECT(binary), "no daemon is listening");
    cr_expect_not(file_exists(mark));
}

Test(collect_script, tells_the_sender_and_the_recording_but_counts_it_once)
{
    test_daemon *daemon = daemon_start(NULL);
    program p = build_program();
    const char *text =
        format("%s%s", mapping(1, FIRST_BASE, NULL, p.path), sample(p, "1", FIRST_BASE));
    expect_count(collect_text(daemon, p, text, "--sender=").status, 2);
    expect_count(collect_text(daemon, p, text, "--sender=web1").status, 0);
    expect_contains(collect_text(daemon, p, text, "--sender=web2").out, "1 duplicate");
    json_object *list = daemon_query(daemon, "app/fragments");
    expect_field(list, "/fragments/0/sender", "'web1'");
    expect_text(field_text(list, "/fragments/0/name"), temp_path("script"));
    daemon_stop(daemon);
}
