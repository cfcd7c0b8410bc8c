/* source_maps_test.c: recording where a build's functions are, with real compilers. */
#include "source/map.h"
#include "support/bodies.h"
#include "support/brokers.h"
#include "support/lines.h"
#include "support/store.h"
#include "support/store_edit.h"

#include <criterion/criterion.h>
#include <unistd.h>

static const char header[] = "static inline int square(int x)\n"
                             "{\n"
                             "    return x * x + (x >> 3);\n"
                             "}\n";
static const char program[] = "#include \"../inc/math.h\"\n"
                              "#include <stdlib.h>\n"
                              "\n"
                              "static __attribute__((noinline)) int work(int n)\n"
                              "{\n"
                              "    int secret = 0;\n"
                              "    for (int i = 0; i < n; i++)\n"
                              "        secret += square(i ^ secret);\n"
                              "    return secret;\n"
                              "}\n"
                              "\n"
                              "int main(int argc, char **argv)\n"
                              "{\n"
                              "    return work(atoi(argv[argc - 1])) == 7;\n"
                              "}\n";
static const char samples[] = "main:9:1\n 2: atoi:1\n  1: 1\nwork:8:1\n 4: square:8\n  2: 8\n";
static const char places[] = "atoi elsewhere\nmain src/app.c:12\nsquare inc/math.h:1\n"
                             "work src/app.c:4\n";

#define CLANG "clang-22 -O2 -gline-tables-only -fdebug-info-for-profiling -Wl,--build-id "
#define GCC "gcc -O2 -g -Wl,--build-id "

static void shell(const char *command)
{
    run_ok(ARGS("sh", "-ec", command));
}

/* Leaves the test in the directory above the tree. */
static test_daemon *start_with_tree(const char *settings)
{
    require_tool("clang-22");
    require_tool("gcc");
    cr_assert(chdir(temp_dir()) == 0);
    shell("mkdir -p tree/src tree/inc tree/out");
    temp_text("tree/inc/math.h", header);
    temp_text("tree/src/app.c", program);
    shell("cd tree; " CLANG "src/app.c -o ../app");
    return daemon_start(settings);
}

static bool read_map(const test_daemon *daemon, const char *build, ph_source_map *map)
{
    blob reply = daemon_fetch(daemon, format("app/sources?build=%s", build));
    ph_cursor in = ph_cursor_over(reply.data, reply.size);
    expect_text(ph_get_string(&in, &(size_t){0}), build);
    uint64_t size = ph_get_varint(&in);
    expect_count(ph_cursor_left(&in), size);
    cr_assert(!size || ph_source_map_read(in, map, NULL) == PH_OK);
    return size;
}

/* Gives the build samples, and lists the functions of its map. */
static const char *places_of(const test_daemon *daemon, const char *build, const char *sampled)
{
    daemon_push(daemon, format("app?build=%s", build), sampled);
    ph_source_map map;
    if (!read_map(daemon, build, &map))
        return "no map";
    line_writer *lines = lines_open();
    for (size_t i = 0; i < map.functions.count; i++) {
        const ph_source_function *f = &map.functions.items[i];
        if (f->file == PH_NONE)
            lines_print(lines, "%s %s\n", f->symbol, f->is_ambiguous ? "ambiguous" : "elsewhere");
        else
            lines_print(lines, "%s %s:%u\n", f->symbol, map.files.items[f->file].path,
                        f->first_line);
    }
    ph_source_map_clear(&map);
    return lines_as_set(lines_take(lines));
}

#define PUSH(daemon, build, ...)                                                                   \
    cli(daemon, "push-binary", "app", "--source", "tree", "--build", build, __VA_ARGS__)

static const char *pushed(run_result result)
{
    cr_assert(result.status == 0, "%s", result.err);
    return result.err;
}

static const char *refused(run_result result)
{
    expect_count(result.status, 1);
    return result.err;
}

static void finish(test_daemon *daemon)
{
    cli_ok(daemon, "verify");
    daemon_stop(daemon);
}

Test(source_maps, paths_lead_into_the_tree_however_it_was_compiled)
{
    static const char *const commands[] = {
        "cd tree; " CLANG "src/app.c",
        "cd tree; " CLANG "-ffile-prefix-map=$PWD=. -gz -gdwarf64 $PWD/src/app.c",
        "cd tree/out; " CLANG "../src/app.c",
        "cd tree; top=$PWD; cd out; " CLANG "-ffile-prefix-map=$top=. $top/src/app.c",
        "cp -r tree gone; cd gone; " CLANG "-gdwarf-4 src/app.c",
        "cd tree/out; " CLANG "-g -gsplit-dwarf -c ../src/app.c; " CLANG
        "app.o -o $here/app; llvm-dwp-22 -e $here/app -o $here/app.dwp; " CLANG "app.o",
        "cd tree/out; " GCC "../src/app.c",
        "cd tree/out; " GCC "-flto ../src/app.c",
        "cd tree; top=$PWD; cd out; " GCC "-ffile-prefix-map=$top=. $top/src/app.c"};
    test_daemon *daemon = start_with_tree(NULL);
    for (size_t i = 0; i < PH_LENGTH(commands); i++) {
        const char *build = format("b%zu", i);
        shell(format("here=$PWD; %s -o $here/app; rm -rf $here/gone", commands[i]));
        const char *said = pushed(PUSH(daemon, build, "app"));
        if (strstr(commands[i], "gcc") || strstr(commands[i], "dwarf-4"))
            expect_contains(said, "is not verified");
        else
            expect_text(said, "");
        expect_same_at(commands[i], blob_of(places_of(daemon, build, samples)), blob_of(places));
    }
    finish(daemon);
}

Test(source_maps, a_map_has_the_sampled_functions_with_their_last_lines_and_no_text)
{
    test_daemon *daemon = start_with_tree(NULL);
    pushed(PUSH(daemon, "v1", "app"));
    expect_text(places_of(daemon, "v1", "square:1:1\n 2: 1\n"), "square inc/math.h:1\n");
    ph_source_map map;
    cr_assert(read_map(daemon, "v1", &map));
    expect_count(map.files.count, 1);
    expect_count(map.files.items[0].lines.count, 4);
    expect_count(map.functions.items[0].last_line, 3);
    ph_source_map_clear(&map);
    expect_text(places_of(daemon, "v1", samples), places);
    blob all = daemon_fetch(daemon, "app/sources");
    cr_expect(!memmem(all.data, all.size, "secret", strlen("secret")));
    finish(daemon);
}

Test(source_maps, clones_and_cxx_functions_go_by_their_symbols)
{
    test_daemon *daemon = start_with_tree(NULL);
    temp_text("tree/b.cc", "#define KEEP __attribute__((noinline))\n"
                           "#define GETTER(n) KEEP int get_##n() { return n; }\n"
                           "struct Box {\n"
                           "    int n;\n"
                           "    Box(int m);\n"
                           "};\n"
                           "KEEP Box::Box(int m) : n(m) {}\n"
                           "template <class T> KEEP T twice(T x) { return x + x; }\n"
                           "static KEEP int scale(int x, int by) { return x / by; }\n"
                           "GETTER(4)\n"
                           "int main(int c, char **) { return twice(Box(c).n) + scale(c, 9); }\n");
    shell("cd tree; " GCC "-O3 -fno-exceptions b.cc -o ../app");
    pushed(PUSH(daemon, "v1", "app"));
    expect_text(places_of(daemon, "v1",
                          "_ZN3BoxC1Ei:1:1\n 0: 1 _ZN3BoxC2Ei:1 _Z5twiceIiET_S0_:1 _Z5get_4v:1"
                          " _ZL5scaleii.constprop.0:1\n"),
                "_Z5get_4v b.cc:10\n_Z5twiceIiET_S0_ b.cc:8\n_ZL5scaleii.constprop.0 b.cc:9\n"
                "_ZN3BoxC1Ei b.cc:7\n_ZN3BoxC2Ei b.cc:7\n");
    finish(daemon);
}

Test(source_maps, another_tree_is_refused_by_name_and_nothing_is_stored)
{
    test_daemon *daemon = start_with_tree(NULL);
    shell("cd tree; " GCC
          "src/app.c -o ../by-gcc; echo 'int other(void) { return 1; }' >lib.c; " CLANG
          "-shared lib.c -o ../lib.so");
    temp_text("tree/src/app.c", format("/* two\n   lines */\n%s", program));
    expect_contains(refused(PUSH(daemon, "v1", "lib.so", "app")),
                    "src/app.c in tree is not the file that app was compiled from: its MD5");
    expect_contains(refused(PUSH(daemon, "v1", "by-gcc")),
                    "src/app.c in tree is not the file that by-gcc was compiled from");
    expect_contains(refused(cli(daemon, "push-binary", "app", "app", "--source", "tree/out")),
                    "tree/out has none of the source files of app");
    expect_contains(refused(cli(daemon, "push-binary", "app", "app", "--source", "nowhere")),
                    "cannot read the source directory nowhere");
    expect_contains(refused(cli(daemon, "collect", "app", "--binary", "app", "--source", "tree",
                                "--", "touch", "ran")),
                    "src/app.c in tree is not the file");
    cr_expect(!file_exists("ran"));
    daemon_stop(daemon);
    expect_text(store_sql(daemon->database, "SELECT count(*) FROM source_maps"), "0\n");
}

Test(source_maps, an_inherited_constructor_does_not_make_the_tree_another)
{
    test_daemon *daemon = start_with_tree(NULL);
    temp_text("tree/heir.cpp", "struct first { first(int) {} };\n"
                               "typedef first base;\n"
                               "struct heir : base {\n"
                               "    using base::base;\n"
                               "};\n"
                               "int main() { heir made(1); }\n");
    shell("cd tree; " CLANG "-O0 -gdwarf-4 -gline-tables-only heir.cpp -o ../heir");
    expect_contains(pushed(PUSH(daemon, "v1", "heir")), "not verified");
    finish(daemon);
}

Test(source_maps, crlf_and_a_byte_order_mark_make_no_other_file)
{
    test_daemon *daemon = start_with_tree(NULL);
    shell("sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' tree/src/app.c; cd tree; " CLANG
          "src/app.c -o ../from-crlf");
    expect_text(pushed(PUSH(daemon, "v1", "app")), "");
    temp_text("tree/src/app.c", program);
    expect_text(pushed(PUSH(daemon, "v1", "from-crlf")), "");
    expect_text(places_of(daemon, "v1", samples), places);
    finish(daemon);
}

Test(source_maps, a_file_that_cannot_be_used_is_named_and_left_out)
{
    static const struct {
        const char *change, *message;
    } cases[] = {
        {"mv tree/inc/math.h .", "inc/math.h is not in tree;"},
        {"touch tree/inc/math.h.in", "inc/math.h is not in tree, and looks like a generated file"},
        {"ln -s ../../math.h tree/inc", "inc/math.h leads outside tree"},
        {"rm tree/inc/math.h; truncate -s 65M tree/inc/math.h", "larger than the limit of 64 MiB"},
        {"rm tree/inc/math.h; mkfifo tree/inc/math.h", "inc/math.h in tree is not a regular file"},
        {"cd tree; rm inc/math.h; (echo '#line 1'; echo; cat ../math.h) >inc/math.h; " CLANG
         "src/app.c -o ../app",
         "inc/math.h has #line directives"},
        {"cd tree; echo '#include \"../../math.h\"' >inc/math.h; " CLANG "src/app.c -o ../app",
         "/math.h is outside tree"}};
    test_daemon *daemon = start_with_tree(NULL);
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        const char *build = format("b%zu", i);
        shell(cases[i].change);
        expect_contains(pushed(PUSH(daemon, build, "app")), cases[i].message);
        expect_contains(places_of(daemon, build, samples), "main src/app.c:12\nwork src/app.c:4\n");
    }
    finish(daemon);
}

Test(source_maps, the_binaries_of_a_build_are_joined)
{
    test_daemon *daemon = start_with_tree(NULL);
    shell("cd tree; printf 'int work(void) { return 1; }\\nint more(void) { return 2; }\\n' "
          ">lib.c;" CLANG
          "-shared lib.c -o ../lib.so; cd ..; objcopy --only-keep-debug lib.so symbols;"
          "strip lib.so");
    pushed(PUSH(daemon, "v1", "app", "lib.so", "--debug-file", "symbols"));
    expect_text(places_of(daemon, "v1", "main:1:1\n 1: 1 work:1 more:1\n"),
                "main src/app.c:12\nmore lib.c:2\nwork ambiguous\n");

    pushed(PUSH(daemon, "reused", "app"));
    shell("cd tree; sed -i 's/== 7/== 8/' src/app.c; " CLANG "src/app.c -o ../app");
    expect_contains(pushed(PUSH(daemon, "reused", "app")), "different versions of src/app.c");
    expect_contains(places_of(daemon, "reused", samples),
                    "main ambiguous\nsquare inc/math.h:1\nwork src/app.c:4\n");
    finish(daemon);
}

#define COLLECT(daemon, build, ...)                                                                \
    cli(daemon, "collect", "app", "--binary", "app", "--build", build, __VA_ARGS__, "./app",       \
        "50000000")

Test(source_maps, collect_finds_the_source_and_reads_it_once_for_each_build)
{
    require_tool("llvm-profgen-22");
    test_daemon *daemon = start_with_tree(NULL);
    run_result first = COLLECT(daemon, "v1", "--");
    if (first.status && strstr(first.err, "tracing is not possible"))
        cr_skip_test("neither tracing nor perf works here");
    expect_contains(pushed(first), "stored the source map of app for build v1");
    expect_text(places_of(daemon, "v1", samples), places);

    shell("echo >>tree/src/app.c");
    cr_expect(!strstr(pushed(COLLECT(daemon, "v1", "--source", "tree", "--")), "source"));
    expect_contains(pushed(COLLECT(daemon, "v2", "--")), "no source map is stored for app");
    expect_contains(daemon_text(daemon, "app?build=v2"), "work");
    expect_text(places_of(daemon, "v2", samples), "no map");
    finish(daemon);
}

static void expect_rows(test_daemon *daemon, const char *maps_and_parts)
{
    daemon_await_maintenance(daemon);
    finish(daemon);
    expect_text(store_sql(daemon->database, "SELECT count(*) FROM source_maps;"
                                            "SELECT count(*) FROM source_parts"),
                maps_and_parts);
}

Test(source_maps, builds_share_files_and_a_map_goes_with_its_build)
{
    test_daemon *daemon = start_with_tree("history: {check_every: 5ms}\n");
    pushed(PUSH(daemon, "v1", "app"));
    shell("cd tree; sed -i 's/== 7/== 8/' src/app.c; " CLANG "src/app.c -o ../app");
    pushed(PUSH(daemon, "v2", "app"));
    pushed(PUSH(daemon, "v2", "app"));
    pushed(PUSH(daemon, "unsampled", "app"));
    expect_text(places_of(daemon, "v1", samples), places_of(daemon, "v2", samples));
    expect_rows(daemon, "3\n4\n"); /* app.c twice, math.h, and the functions without a file */

    store_edit(daemon->database, "UPDATE source_maps SET time_ms = time_ms - 31 * 86400000");
    daemon_launch(daemon);
    cli_ok(daemon, "drop", "app", "--build", "v1", "--yes");
    cli_ok(daemon, "backup", "-o", "copy.db");
    expect_rows(daemon, "1\n3\n");

    file_write(daemon->database, file_read("copy.db"));
    daemon_launch(daemon);
    expect_text(places_of(daemon, "v2", samples), places);
    finish(daemon);
}

static http_reply post(const test_daemon *daemon, const char *query, blob body)
{
    return http_send(
        daemon->socket,
        (http_request){.path = format("/v1/profiles/app/sources?%s", query), .body = body});
}

Test(source_maps, a_bad_map_is_refused)
{
    test_daemon *daemon = daemon_start(NULL);
    blob good = body_of_source_map("a.c", 2);
    expect_error(post(daemon, "binary=1", blob_of(samples)), 400, "bad_fragment",
                 "not a source map");
    expect_error(post(daemon, "binary=1", body_of_source_map("a/../../b.c", 2)), 400,
                 "bad_fragment", "not a plain relative path");
    expect_error(post(daemon, "binary=1", body_of_source_map("/a.c", 2)), 400, "bad_fragment",
                 "not a plain relative path");
    expect_error(post(daemon, "binary=1", body_of_source_map("a.c", 3)), 400, "bad_fragment",
                 "puts f outside the lines");
    for (size_t size = 1; size < good.size; size++)
        expect_count(post(daemon, "binary=1", blob_copy(good.data, size)).status, 400);
    expect_error(post(daemon, "binary=1&build=all", good), 400, "bad_parameter", "all");
    expect_field(daemon_query(daemon, "app/sources/binaries?build=1"), "/binaries", "[]");
    expect_count(post(daemon, "binary=1", good).status, 200);
    expect_field(daemon_query(daemon, "app/sources/binaries?build=1"), "/binaries", "['1']");
    finish(daemon);
}

#if PROFHUB_FLEET
Test(source_maps, a_map_travels_from_a_forwarder_to_the_aggregator)
{
    brokers *nats = brokers_start(1, "");
    test_daemon *host = forwarder_start(nats, "name: host");
    test_daemon *aggregator = aggregator_start(nats, "name: a");
    expect_count(post(host, "binary=1&build=v1", body_of_source_map("a.c", 2)).status, 200);
    fleet_settle(nats, DAEMONS(host), DAEMONS(aggregator));
    expect_text(places_of(aggregator, "v1", "f:1:1\n 1: 1\n"), "f a.c:1\n");
    finish(aggregator);
    finish(host);
}
#endif
