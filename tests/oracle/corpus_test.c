/* Real profiles, pushed and exported with the client, against llvm-profdata. */
#include "support/comparison.h"
#include "support/lines.h"
#include "support/sanitizers.h"

#include <criterion/criterion.h>

/* LLVM keeps the attributes of the first input that has a function, where profhub ORs them. */
typedef enum { ATTRIBUTES_AGREE, ATTRIBUTES_DIFFER } attribute_rule;

/* One profile in a daemon, with its text export. */
typedef struct {
    const test_daemon *daemon;
    const char *name;
    const char *text;
} pushed;

static test_daemon *start(void)
{
    require_corpus();
    require_tool("llvm-profdata-22");
    return daemon_start(NULL);
}

static const char *const *corpus_files(const char *pattern)
{
    return files_matching(corpus_path(pattern));
}

static void push_files(const test_daemon *daemon, const char *name, const char *const *files)
{
    run_ok(cli_args(daemon, args_join(ARGS("push", name), files)));
}

static const char *exported_with_only(pushed profile, const char *const *options)
{
    static unsigned made;
    const char *path = temp_path(format("export%u", ++made));
    run_ok(cli_args(profile.daemon, args_join(ARGS("export", profile.name, "-o", path), options)));
    return path;
}

static const char *exported(pushed profile, const char *const *options)
{
    return exported_with_only(profile, args_join(ARGS("--vtables"), options));
}

static void expect_alike(pushed profile, const char *what, const char *found, const char *wanted)
{
    expect_same_at(format("%s, %s", profile.name, what), blob_of(found), blob_of(wanted));
}

static void expect_ored_attributes(pushed profile, const char *const *files, const char *merged)
{
    expect_alike(profile, "counts", lines_without(profile.text, " !Attributes: "),
                 lines_without(merged, " !Attributes: "));
    line_writer *all = lines_open();
    for (size_t i = 0; files[i]; i++)
        lines_print(all, "%s", attribute_bits(llvm_merged_text(ARGS(files[i]))));
    const char *wanted = lines_as_set(lines_take(all));
    expect_alike(profile, "attributes", lines_as_set(attribute_bits(profile.text)), wanted);
    cr_expect(strcmp(wanted, lines_as_set(attribute_bits(merged))) != 0,
              "%s: LLVM's attributes are the ORed ones, so compare every byte", profile.name);
}

static void expect_read_back(pushed profile, const char *const *options, const char *wanted)
{
    expect_alike(profile, options[0], llvm_merged_text(ARGS(exported(profile, options))), wanted);
}

static const char *without_vtables(const char *text)
{
    return lines_without(text, ": vtables ");
}

static void expect_binaries_read_back(pushed profile)
{
    const char *plain = exported(profile, NULL);
    expect_alike(profile, "extbinary", llvm_merged_text(ARGS(plain)), profile.text);
    expect_read_back(profile, ARGS("--compress"), profile.text);
    const char *hashed = llvm_merged_file(
        22, ARGS("--extbinary", "--use-md5", "--extbinary-write-vtable-type-prof", plain));
    expect_read_back(profile, ARGS("--md5"), llvm_merged_text(ARGS(hashed)));

    const char *kind = field_text(daemon_query(profile.daemon, profile.name), "/builds/0/kind");
    if (strncmp(kind, "cs-", 3) != 0)
        expect_read_back(profile, ARGS("--split-layout"), profile.text);
    if (strcmp(kind, "line") == 0)
        expect_read_back(profile, ARGS("--format", "binary"),
                         lines_without(without_vtables(profile.text), " !Attributes: "));
}

static void expect_old_llvm_reads_back(pushed profile)
{
    bool has_vtables = strstr(profile.text, ": vtables ");
    const char *plain = exported_with_only(profile, NULL);
    const char *wanted = has_vtables ? without_vtables(profile.text) : profile.text;
    static const int versions[] = {19, 14};
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        const char *text = llvm_merged_file(versions[i], ARGS("--text", plain));
        expect_alike(profile, format("LLVM %d", versions[i]), file_read(text).data, wanted);
    }
}

static void check_merge(const test_daemon *daemon, const char *name, const char *const *files,
                        attribute_rule rule)
{
    push_files(daemon, name, files);
    pushed profile = {.daemon = daemon, .name = name};
    profile.text = file_read(exported(profile, ARGS("--format", "text"))).data;

    const char *merged = llvm_merged_text(files);
    if (rule == ATTRIBUTES_AGREE)
        expect_alike(profile, "text", profile.text, merged);
    else
        expect_ored_attributes(profile, files, merged);

    const char *reference = llvm_merged_file(22, args_join(ARGS("--extbinary"), files));
    expect_hot_list_like_llvm(daemon, name, reference);
    expect_summary_like_llvm(daemon, name, reference);
    expect_ranking_like_naive(daemon, name, profile.text);
    expect_binaries_read_back(profile);
    expect_old_llvm_reads_back(profile);
}

static void check_together(const char *pattern, attribute_rule rule)
{
    test_daemon *daemon = start();
    check_merge(daemon, "lua", corpus_files(pattern), rule);
    daemon_stop(daemon);
}

static void check_each(const char *pattern)
{
    test_daemon *daemon = start();
    for (const char *const *file = corpus_files(pattern); *file; file++)
        check_merge(daemon, basename(*file), ARGS(*file), ATTRIBUTES_AGREE);
    daemon_stop(daemon);
}

SKIP_SUITE(corpus, under_tsan, "slow, and makes one request at a time");

Test(corpus, lua_line)
{
    check_together("lua/line/*", ATTRIBUTES_AGREE);
}

Test(corpus, lua_probe)
{
    check_together("lua/probe/*", ATTRIBUTES_AGREE);
}

Test(corpus, lua_cs_line)
{
    check_together("lua/cs-line/*.extbin", ATTRIBUTES_DIFFER);
}

Test(corpus, lua_cs_probe)
{
    check_together("lua/cs-probe/*.extbin", ATTRIBUTES_AGREE);
}

Test(corpus, lua_default_line)
{
    check_together("lua/default-line/*", ATTRIBUTES_DIFFER);
}

Test(corpus, lua_default_probe)
{
    check_together("lua/default-probe/*", ATTRIBUTES_DIFFER);
}

Test(corpus, lua_symlist)
{
    check_together("lua/symlist/*", ATTRIBUTES_AGREE);
}

Test(corpus, lua_ip_only)
{
    check_together("lua/ip-only/*", ATTRIBUTES_AGREE);
}

Test(corpus, android_libraries)
{
    skip_under_sanitizers("slow, and the time is spent in LLVM");
    check_each("android/*.afdo");
}

Test(corpus, android_libbinder_versions)
{
    skip_under_sanitizers("slow, and the time is spent in LLVM");
    check_each("android/libbinder/*");
}

Test(corpus, llvm_tests)
{
    check_each("llvm-tests/*.*");
}

Test(corpus, contexts_in_text_merge_as_in_llvm)
{
    test_daemon *daemon = start();
    const char *const *files = corpus_files("lua/cs-probe/*.txt");
    push_files(daemon, "lua", files);
    expect_text(daemon_text(daemon, "lua"), llvm_merged_text(files));
    daemon_stop(daemon);
}

Test(corpus, symbol_lists_are_united_as_in_llvm)
{
    test_daemon *daemon = start();
    const char *const *files = corpus_files("lua/symlist/*");
    push_files(daemon, "lua", files);
    const char *paths[] = {temp_file("ours", daemon_fetch(daemon, "lua/export?symbol_list")),
                           llvm_merged_file(22, args_join(ARGS("--extbinary"), files))};
    const char *lists[2];
    for (size_t i = 0; i < 2; i++) {
        run_result shown =
            run_ok(ARGS("llvm-profdata-22", "show", "--sample", "--show-prof-sym-list", paths[i]));
        lists[i] = strstr(shown.out, "Dump profile symbol list");
        if (!lists[i])
            fail_test("%s has no symbol list", paths[i]);
    }
    expect_text(lists[0], lists[1]);
    daemon_stop(daemon);
}

Test(corpus, damaged_files_are_refused_with_their_place)
{
    require_corpus();
    test_daemon *daemon = daemon_start(NULL);
    const char *const *files =
        args_join(corpus_files("tool-bugs/*"), corpus_files("llvm-tests/bad/*"));
    for (; *files; files++) {
        http_reply reply = daemon_try_push(daemon, "app", file_read(*files), NULL);
        expect_error_at(*files, reply, 400, "bad_fragment", "");
        json_object *error = field(reply.json, "/error");
        cr_expect(json_object_object_get(error, "line") ||
                      json_object_object_get(error, "offset") ||
                      strstr(field_text(error, "/message"), "empty"),
                  "%s: no place in %s", *files, reply.body.data);
    }
    expect_field(daemon_get(daemon, "/v1/profiles").json, "/profiles", "[]");
    daemon_stop(daemon);
}

Test(corpus, hashed_names_stay_hashed_until_a_fragment_spells_them)
{
    test_daemon *daemon = start();
    static const char *const twins[][2] = {
        {"lua/md5/strings.cs-probe.extbin", "lua/cs-probe/strings.extbin"},
        {"lua/md5/strings.default-line.extbin", "lua/default-line/strings.extbin"}};
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++) {
        const char *hashed = corpus_path(twins[i][0]), *named = corpus_path(twins[i][1]);
        pushed profile = {.daemon = daemon, .name = basename(hashed)};
        push_files(daemon, profile.name, ARGS(hashed));
        expect_read_back(profile, ARGS("--format", "extbinary"), llvm_merged_text(ARGS(hashed)));
        run_result refused = cli(daemon, "export", profile.name, "--format", "text", "-o", "-");
        cr_expect_eq(refused.status, 1);
        expect_contains(refused.err, "MD5");

        push_files(daemon, profile.name, ARGS(named));
        expect_alike(profile, "spelled", daemon_text(daemon, profile.name),
                     llvm_merged_text(ARGS(named, named)));
    }
    daemon_stop(daemon);
}

Test(corpus, conflicting_versions_give_one_answer_in_either_order)
{
    test_daemon *daemon = start();
    const char *const *older = corpus_files("lua/old-version-cs-probe/*");
    const char *const *newer = corpus_files("lua/cs-probe/*.extbin");
    push_files(daemon, "forward", older);
    push_files(daemon, "forward", newer);
    push_files(daemon, "backward", newer);
    push_files(daemon, "backward", older);
    const char *text = daemon_text(daemon, "forward");
    expect_text(daemon_text(daemon, "backward"), text);

    json_object *hot = daemon_query(daemon, "forward/hot");
    uint64_t left_out = field_count(hot, "/selection/left_out_samples");
    cr_expect_gt(left_out, 0);
    expect_count(field_count(hot, "/total_samples") + left_out,
                 field_count(hot, "/selection/samples"));
    expect_text(llvm_merged_text(ARGS(temp_file("mixed", daemon_fetch(daemon, "forward/export")))),
                text);
    daemon_stop(daemon);
}
