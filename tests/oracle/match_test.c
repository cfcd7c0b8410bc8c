/* `match` on binaries from clang, and against what clang does with the same profile. */
#include "model/names.h"
#include "support/daemon.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

#define UNIQUE "-funique-internal-linkage-names"
#define PROBES "-fpseudo-probe-for-profiling"

/* `mix` is inlined everywhere, and its name is the end of another. */
static const char program[] = "static int mix(int n) { return n * 31 + 7; }\n"
                              "__attribute__((noinline)) static int remix(int n)\n"
                              "{\n"
                              "#ifdef CHANGED\n"
                              "    if (n > 99) return n / 3;\n"
                              "#endif\n"
                              "    return mix(n) ^ n;\n"
                              "}\n"
                              "__attribute__((noinline)) int work(int n) { return remix(n) + 1; }\n"
                              "int main(int n, char **words) { return work(n); }\n";

static const char other_program[] = "int main(int n, char **words) { return n; }\n";

static const char plain_profile[] = "remix:700:70\n 1: 400\n 5: mix:300\n  0: 300\n"
                                    "work:200:20\n 0: 200\n"
                                    "main:100:10\n 0: 100\n";

static const char *source(const char *name, const char *text)
{
    require_tool("clang-22");
    return temp_text(name, text);
}

static const char *build(const char *name, const char *const *arguments)
{
    run_ok(args_join(ARGS("clang-22", "-O2", "-o", temp_path(name)), arguments));
    return temp_path(name);
}

static const char *ir_of(const char *const *arguments)
{
    return run_ok(args_join(ARGS("clang-22", "-O2", "-S", "-emit-llvm", "-o", "-"), arguments)).out;
}

static const char *name_in(const char *ir, const char *start)
{
    const char *name = strstr(ir, start);
    if (!name)
        fail_test("the IR has no %s", start);
    return format("%.*s", (int)strcspn(name, "(\", "), name);
}

static uint64_t checksum_in(const char *ir, const char *function)
{
    const char *at = strstr(ir, format(", !\"%s\"}", function));
    if (!at)
        fail_test("the IR has no descriptor of %s", function);
    while (at[-1] != ' ')
        at--;
    return strtoull(at, NULL, 10);
}

static json_object *match(const test_daemon *daemon, const char *profile, const char *binary)
{
    return parse_json(cli_ok(daemon, "match", profile, binary, "--json").out);
}

#define expect_verdict(answer, verdict, share)                                                     \
    do {                                                                                           \
        json_object *reply = (answer);                                                             \
        expect_text(field_text(reply, "/verdict"), verdict);                                       \
        expect_field(reply, "/share", share);                                                      \
    } while (0)

static bool is_listed(json_object *answer, const char *function)
{
    const char *guid = format("'%" PRIu64 "'", ph_guid_of(function, strlen(function)));
    return strstr(field_json(answer, "/functions"), guid);
}

/* Each record has a count of its own, which clang gives a function as its entry count. */
typedef struct {
    const char *function;
    unsigned head;
} record;

/* Returns how many of the records clang applies. */
static unsigned compare_with_clang(const test_daemon *daemon, const char *profile,
                                   const record *records, const char *const *arguments)
{
    const char *exported = temp_path("export.afdo");
    cli_ok(daemon, "export", profile, "-o", exported);
    const char *const *options = args_join(arguments, ARGS("-g", "-c"));
    json_object *answer = match(daemon, profile, build("compared.o", options));
    /* The state just after loading, and without guesses at what stale samples meant. */
    const char *ir =
        run_ok(args_join(ARGS("clang-22", "-O2", "-o", temp_path("guided.o"),
                              format("-fprofile-sample-use=%s", exported), "-mllvm",
                              "-print-after=sample-profile", "-mllvm", "-salvage-stale-profile=0",
                              "-mllvm", "-salvage-unused-profile=0"),
                         options))
            .err;
    unsigned applied = 0;
    for (const record *r = records; r->function; r++) {
        bool applies = strstr(ir, format("\"function_entry_count\", i64 %u}", r->head)) ||
                       strstr(ir, format("\"function_entry_count\", i64 %u}", r->head + 1));
        cr_expect_neq(applies, is_listed(answer, r->function), "clang %s %s of %s: %s",
                      applies ? "applies" : "ignores", r->function, profile,
                      field_json(answer, ""));
        applied += applies;
    }
    return applied;
}

static void push_records(const test_daemon *daemon, const char *profile, const record *records,
                         const char *ir_with_probes)
{
    const char *text = "";
    for (const record *r = records; r->function; r++) {
        /* Clang passes over a record unless one of its lines or probes is in the function. */
        const char *lines = ir_with_probes ? format(" 1: %u\n", r->head)
                                           : format(" 0: %u\n 5: %u\n", r->head, r->head);
        text = format("%s%s:%u:%u\n%s", text, r->function, r->head, r->head, lines);
        if (ir_with_probes)
            text = format("%s !CFGChecksum: %" PRIu64 "\n", text,
                          checksum_in(ir_with_probes, r->function));
    }
    daemon_push(daemon, profile, text);
}

static void push_hashed_copy(const test_daemon *daemon, const char *profile, const char *copy)
{
    daemon_push_blob(daemon, copy, daemon_fetch(daemon, format("%s/export?md5=1", profile)));
}

Test(match, passes_the_right_binary_in_every_form)
{
    const char *file = source("app.c", program);
    require_tool("llvm-ar-22");
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", plain_profile);
    push_hashed_copy(daemon, "app", "hashed");
    const char *object = build("app.o", ARGS(file, "-g", "-fPIC", "-c"));
    const char *archive = temp_path("app.a");
    run_ok(ARGS("llvm-ar-22", "rc", archive,
                build("a-name-too-long-for-its-header.o", ARGS(source("empty.c", ""), "-c")),
                object));
    const char *const *binaries =
        ARGS(object, archive, build("pie", ARGS(object, "-pie")),
             build("fixed", ARGS(object, "-no-pie", "-gz=zlib")),
             build("app.so", ARGS(object, "-shared")),
             build("big-endian.o", ARGS(file, "-g", "-c", "--target=powerpc-linux-gnu")));
    for (; *binaries; binaries++) {
        expect_field(match(daemon, "app", *binaries), "/samples/matching", "1000");
        expect_field(match(daemon, "hashed", *binaries), "/samples/matching", "1000");
    }

    json_object *answer = match(daemon, "app", build("bare.o", ARGS(file, "-c")));
    expect_verdict(answer, "matches", "1.000000");
    expect_field(answer, "/samples/assumed", "300");
    expect_field(answer, "/seq", "2");
    cr_expect_not_null(field(answer, "/selection"));
    expect_contains(cli_ok(daemon, "match", "app", object, "--min", "100%").out,
                    "only names were compared");
    daemon_stop(daemon);
}

Test(match, names_another_program_and_a_stripped_binary)
{
    const char *other = build("other", ARGS(source("other.c", other_program)));
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", plain_profile);
    json_object *answer = match(daemon, "app", other);
    expect_verdict(answer, "other_program", "0.100000");
    expect_field(answer, "/functions/0/function", "'remix'");
    expect_field(answer, "/functions/0/samples", "700");
    expect_count(field_length(answer, "/functions"), 2);
    const char *cut = cli_ok(daemon, "match", "app", other, "--top", "1").out;
    expect_contains(cut, "70.0%  missing  remix\nThe list is cut at 1");

    daemon_push(daemon, "inlined", "main:100:1\n 1: 10\n 2: work:90\n  1: 90\n");
    expect_verdict(match(daemon, "inlined", other), "other_program", "0.100000");

    const char *object = build("app.o", ARGS(source("app.c", program), "-fPIC", "-c"));
    expect_verdict(match(daemon, "app", build("stripped", ARGS(object, "-s"))), "stripped",
                   "0.000000");
    expect_verdict(match(daemon, "app", build("stripped.so", ARGS(object, "-shared", "-s"))),
                   "stripped", "0.300000");
    daemon_stop(daemon);
}

Test(match, names_a_changed_source_path)
{
    const char *file = source("app.c", program), *respelled = temp_path("./app.c");
    const char *ir = ir_of(ARGS(file, UNIQUE, "-g"));
    const record records[] = {{name_in(ir, "_ZL5remixi.__uniq."), 500},
                              {name_in(ir, "_ZL3mixi.__uniq."), 200},
                              {"work", 300},
                              {0}};
    test_daemon *daemon = daemon_start(NULL);
    push_records(daemon, "app", records, NULL);
    push_hashed_copy(daemon, "app", "hashed");
    for (const char *const *profile = ARGS("app", "hashed"); *profile; profile++) {
        expect_count(compare_with_clang(daemon, *profile, records, ARGS(file, UNIQUE)), 3);
        expect_count(compare_with_clang(daemon, *profile, records, ARGS(respelled, UNIQUE)), 1);
        expect_verdict(match(daemon, *profile, temp_path("compared.o")), "source_path", "0.300000");
    }
    expect_text(
        field_text(match(daemon, "app", temp_path("compared.o")), "/functions/0/binary_name"),
        name_in(ir_of(ARGS(respelled, UNIQUE)), "_ZL5remixi.__uniq."));

    expect_count(compare_with_clang(daemon, "app", records, ARGS(file)), 1);
    expect_verdict(match(daemon, "app", temp_path("compared.o")), "unique_names", "0.300000");
    daemon_stop(daemon);
}

Test(match, cuts_suffixes_as_clang_does)
{
    const char *file = source("app.c", program);
    const record plain[] = {{"remix", 500}, {"mix", 200}, {"work", 300}, {0}};
    const record mangled[] = {{"_ZL5remixi", 500}, {"_ZL3mixi", 200}, {0}};
    const record suffixed[] = {{"remix.llvm.42", 600}, {"work.cold", 300}, {"main", 100}, {0}};
    test_daemon *daemon = daemon_start(NULL);
    push_records(daemon, "plain", plain, NULL);
    push_records(daemon, "mangled", mangled, NULL);
    push_records(daemon, "suffixed", suffixed, NULL);

    expect_count(compare_with_clang(daemon, "plain", plain, ARGS(file, UNIQUE)), 1);
    expect_verdict(match(daemon, "plain", temp_path("compared.o")), "unique_names", "0.300000");
    expect_count(compare_with_clang(daemon, "mangled", mangled, ARGS(file, UNIQUE)), 2);
    expect_count(compare_with_clang(daemon, "suffixed", suffixed, ARGS(file)), 1);
    expect_verdict(match(daemon, "suffixed", temp_path("compared.o")), "suffix", "0.100000");

    const char *dotted = source("dotted.c", "int work(int n) __asm__(\"work.part.1\");\n"
                                            "int mix(int n);\n"
                                            "int work(int n) { return mix(n) + 1; }\n");
    expect_count(compare_with_clang(daemon, "plain", plain, ARGS(dotted)), 1);
    daemon_stop(daemon);
}

Test(match, names_changed_code)
{
    const char *file = source("app.c", program), *ir = ir_of(ARGS(file, PROBES));
    const char *remix = name_in(ir, "_ZL5remixi.__uniq.");
    const record records[] = {
        {remix, 500}, {name_in(ir, "_ZL3mixi.__uniq."), 200}, {"work", 300}, {0}};
    test_daemon *daemon = daemon_start(NULL);
    push_records(daemon, "app", records, ir);
    const char *right = build("right", ARGS(file, PROBES));
    expect_verdict(match(daemon, "app", right), "matches", "1.000000");
    const char *big_endian = build("be.o", ARGS(file, PROBES, "-c", "--target=aarch64_be-linux"));
    expect_verdict(match(daemon, "app", big_endian), "matches", "1.000000");

    expect_count(compare_with_clang(daemon, "app", records, ARGS(file, PROBES)), 3);
    expect_count(compare_with_clang(daemon, "app", records, ARGS(file, PROBES, "-DCHANGED")), 2);
    json_object *answer = match(daemon, "app", temp_path("compared.o"));
    expect_verdict(answer, "changed_code", "0.500000");
    expect_field(answer, "/functions/0/status", "'stale'");
    expect_count(field_count(answer, "/functions/0/binary_checksum"),
                 checksum_in(ir_of(ARGS(file, PROBES, "-DCHANGED")), remix));

    expect_count(compare_with_clang(daemon, "app", records, ARGS(file)), 0);
    expect_verdict(match(daemon, "app", temp_path("compared.o")), "no_probes", "0.000000");

    /* A context outlives its caller, and an inlinee does not. */
    const char *work = format(" !CFGChecksum: %" PRIu64 "\n", checksum_in(ir, "work"));
    daemon_push(daemon, "contexts", format("[gone:2 @ work]:80:80\n 1: 80\n%s", work));
    daemon_push(daemon, "nested", format("gone:80:1\n 2: work:80\n  1: 80\n %s%s", work, work));
    const record inner[] = {{"work", 80}, {0}}, outer[] = {{"gone", 80}, {0}};
    expect_count(compare_with_clang(daemon, "contexts", inner, ARGS(file, PROBES)), 1);
    expect_count(compare_with_clang(daemon, "nested", outer, ARGS(file, PROBES)), 0);
    expect_field(match(daemon, "nested", right), "/samples/missing", "80");
    daemon_stop(daemon);
}

Test(match, min_is_an_exact_gate_on_the_selection)
{
    const char *object = build("app.o", ARGS(source("app.c", program), "-g", "-c"));
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app?workload=kept", "work:900:1\n 1: 900\n");
    daemon_push(daemon, "app?workload=lost", "gone:100:1\n 1: 100\n");
    for (const char *const *min = ARGS("0.9", "90%", "90.0% ", "0", "0%"); *min; min++)
        expect_field(
            parse_json(cli_ok(daemon, "match", "app", object, "--min", *min, "--json").out),
            "/verdict", "'matches'");
    for (const char *const *min = ARGS("0.9001", "90.01%", "1"); *min; min++) {
        run_result result = cli(daemon, "match", "app", object, "--min", *min, "--json");
        expect_count(result.status, 1);
        expect_contains(result.err, "900 of 1000 samples apply");
        expect_verdict(parse_json(result.out), "changed_code", "0.900000");
    }
    for (const char *const *min = ARGS("90", "101%", "-1", "", "%", "nan", "0.9x"); *min; min++)
        expect_count(cli(daemon, "match", "app", object, "--min", *min).status, 2);
    cli_ok(daemon, "match", "app", object, "--min", "1", "--workload", "kept");
    expect_count(cli(daemon, "match", "unknown", object).status, 1);
    daemon_push(daemon, "idle", "work:0:0\n 1: 0\n");
    expect_contains(cli(daemon, "match", "idle", object).err, "no samples");
    daemon_stop(daemon);
}

static void expect_refusal(const test_daemon *daemon, const char *binary, const char *cause)
{
    run_result result = cli(daemon, "match", "app", binary);
    expect_count(result.status, 1);
    expect_contains(result.err, binary);
    expect_contains(result.err, cause);
    expect_text(result.out, "");
}

Test(match, refuses_other_and_damaged_files_by_name)
{
    const char *file = source("app.c", program);
    require_tool("llvm-ar-22");
    const char *object = build("app.o", ARGS(file, PROBES, "-g", "-c"));
    const char *bitcode = build("lto.o", ARGS(file, "-flto", "-c"));
    run_ok(ARGS("llvm-ar-22", "rc", temp_path("app.a"), object));
    run_ok(ARGS("llvm-ar-22", "rc", temp_path("lto.a"), object, bitcode));
    run_ok(ARGS("llvm-ar-22", "rcT", temp_path("thin.a"), object));
    test_daemon *daemon = daemon_start(NULL);
    daemon_push(daemon, "app", plain_profile);

    expect_refusal(daemon, temp_path("absent"), "No such file");
    expect_refusal(daemon, temp_dir(), "not a regular file");
    expect_refusal(daemon, file, "not an ELF file");
    expect_refusal(daemon, temp_text("empty", ""), "not an ELF file");
    expect_refusal(daemon, bitcode, "LLVM bitcode");
    expect_refusal(daemon, temp_path("lto.a"), "(lto.o) is LLVM bitcode");
    expect_refusal(daemon, temp_path("thin.a"), "thin archive");
    expect_refusal(daemon, temp_text("empty.a", "!<arch>\n"), "without object files");
    for (const char *const *whole = ARGS(object, temp_path("app.a")); *whole; whole++) {
        blob bytes = file_read(*whole);
        const size_t sizes[] = {20, 64, bytes.size / 2, bytes.size - 2};
        for (size_t i = 0; i < PH_LENGTH(sizes); i++)
            expect_refusal(daemon, temp_file("cut", (blob){bytes.data, sizes[i]}), "damaged");
    }

    blob bytes = file_read(object);
    unsigned seed = 1;
    for (int round = 0; round < 30; round++) {
        char *copy = memcpy(keep_new(bytes.size), bytes.data, bytes.size);
        for (int i = 0; i < 40; i++)
            copy[(size_t)rand_r(&seed) % bytes.size] = (char)rand_r(&seed);
        run_result result = cli(daemon, "match", "app", temp_file("bad", (blob){copy, bytes.size}));
        cr_expect(result.status == 0 || (result.status == 1 && *result.err), "round %d", round);
    }
    daemon_stop(daemon);
}
