/* The promotions that `callees` predicts, against those that opt makes. */
#include "base/array.h"
#include "support/bodies.h"
#include "support/comparison.h"
#include "support/lines.h"
#include "support/random_profile.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>

enum { TARGETS = 6, SELF = TARGETS - 1, RANDOM_SITES = 150 };

typedef struct {
    uint64_t calls;
    uint64_t entries; /* of its inlinee or context; 0 for none */
    uint64_t more;    /* samples further in */
} target;

/* Each is the one call in a function of its own. The last target is that function. */
typedef struct {
    target targets[TARGETS];
} site;

/* The hot threshold is 1000. */
static const site edges[] = {
    {{{0, 1000, 0}, {0, 999, 0}}},
    {{{0, 10, 990}, {0, 20, 979}}},
    {{{0, 3000, 0}, {0, 1000, 0}}},
    {{{0, 3001, 0}, {0, 1000, 0}}},
    {{{0, 2000, 0}, {0, 2000, 0}, {0, 2000, 0}, {0, 2000, 0}}},
    {{{2000, 0, 0}, {2000, 0, 0}, {2000, 0, 0}, {8000, 0, 0}}},
    {{{600, 0, 0}, {400, 0, 0}}},
    {{{600, 0, 0}, {399, 0, 0}}},
    {{{1900, 0, 0}, {100, 0, 0}}},
    {{{1901, 0, 0}, {100, 0, 0}}},
    {{{3000, 0, 0}, {2500, 0, 0}, {2500, 0, 0}, {2000, 0, 0}}},
    {{{2999, 0, 0}, {2500, 0, 0}, {2500, 0, 0}, {2001, 0, 0}}},
    {{{4000, 4000, 0}, {4000, 0, 0}, {3000, 0, 0}, {2000, 0, 0}}},
    {{{0, 1000, 0}, [SELF] = {5000, 5000, 0}}},
    {{{0, 100, 0}, {0, 101, 0}}},
};

enum { SITES = PH_LENGTH(edges) + RANDOM_SITES };

static site site_numbered(size_t number)
{
    static const uint64_t counts[] = {0, 0, 0, 0, 60, 250, 500, 999, 1000, 1001, 3000, 7000};
    if (number < PH_LENGTH(edges))
        return edges[number];
    random_source source = {number};
    site made = {0};
    for (size_t i = 0; i < TARGETS; i++) {
        /* Two have calls, so that the site is seen to be indirect. */
        made.targets[i].calls = counts[random_below(&source, PH_LENGTH(counts))] + (i < 2);
        made.targets[i].entries = counts[random_below(&source, PH_LENGTH(counts))];
        made.targets[i].more = counts[random_below(&source, PH_LENGTH(counts))];
    }
    return made;
}

static const char *target_name(size_t number, size_t index)
{
    return index == SELF ? format("site%zu", number) : format("target%zu", index);
}

static void print_site(line_writer *out, size_t number, bool contexts)
{
    const site s = site_numbered(number);
    lines_print(out, contexts ? "[site%zu]:9000:100\n" : "site%zu:9000:100\n", number);
    lines_print(out, " 0: 100");
    for (size_t i = 0; i < TARGETS; i++) {
        if (s.targets[i].calls)
            lines_print(out, " %s:%" PRIu64, target_name(number, i), s.targets[i].calls);
    }
    lines_print(out, "\n");
    for (size_t i = 0; i < TARGETS; i++) {
        const target *t = &s.targets[i];
        if (t->entries && contexts)
            lines_print(out, "[site%zu:0 @ %s]:%" PRIu64 ":0\n 0: %" PRIu64 "\n", number,
                        target_name(number, i), t->entries + t->more, t->entries);
        else if (t->entries)
            lines_print(out, " 0: %s:%" PRIu64 "\n  0: %" PRIu64 "\n", target_name(number, i),
                        t->entries + t->more, t->entries);
    }
}

static const char *program_ir(void)
{
    line_writer *out = lines_open();
    for (size_t i = 0; i < SELF; i++)
        lines_print(out, "int target%zu(void *p) { return %zu; }\n", i, i);
    for (size_t i = 0; i < SITES; i++)
        lines_print(out, "int site%zu(void *p) { return ((int (*)(void *))p)(0); }\n", i);
    const char *ir = temp_path("sites.bc");
    const char *unused = temp_text("unused.prof", "unused:1:1\n 1: 1\n");
    run_ok(ARGS("clang-22", "-O1", "-gline-tables-only", "-Xclang", "-disable-llvm-passes",
                format("-fprofile-sample-use=%s", unused), "-emit-llvm", "-c", "-o", ir,
                temp_text("sites.c", lines_take(out))));
    return ir;
}

/* What opt says of each function, as " TARGET" for each promotion in turn. */
static const char **promoted_by_opt(const char *passes, const char *const *arguments)
{
    const char *remarks = run_ok(args_join(ARGS("opt-22", format("-passes=%s", passes),
                                                "-disable-output", "-pass-remarks=pgo-icall-prom"),
                                           arguments))
                              .err;
    const char **by_site = (const char **)keep_new(SITES * sizeof *by_site);
    for (size_t i = 0; i < SITES; i++)
        by_site[i] = "";
    for (line_reader in = {.rest = remarks}; line_next(&in);) {
        const char *line = blob_copy(in.line, in.length).data;
        const char *place = strstr(line, "sites.c:"), *name = strstr(line, "call to ");
        if (!place || !name)
            fail_test("unexpected remark: %s", line);
        size_t number = strtoul(place + strlen("sites.c:"), NULL, 10) - SELF - 1;
        name += strlen("call to ");
        by_site[number] = format("%s %.*s", by_site[number], (int)strcspn(name, " "), name);
    }
    return by_site;
}

static const char *predicted(json_object *targets, const char *stage)
{
    const char *names = "";
    for (size_t i = 0; i < field_length(targets, ""); i++) {
        json_object *one = json_object_array_get_idx(targets, i);
        if (strcmp(field_text(one, stage), "promoted") == 0)
            names = format("%s %s", names, field_text(one, "/callee"));
    }
    return names;
}

static void expect_like_opt(blob profile, const char *parameters, const char *const *flags)
{
    require_tool("clang-22");
    require_tool("opt-22");
    const char *file = format("-sample-profile-file=%s", temp_file("sites.prof", profile));
    const char *const *arguments = args_join(ARGS(file, program_ir()), flags);
    const char **by_loader = promoted_by_opt("sample-profile", arguments);
    const char **by_both = promoted_by_opt("sample-profile,pgo-icall-prom", arguments);

    test_daemon *daemon = daemon_start(NULL);
    daemon_push_blob(daemon, "app", profile);
    size_t loader_sites = 0, pass_sites = 0;
    for (size_t i = 0; i < SITES; i++) {
        json_object *reply =
            daemon_query(daemon, format("app/callees?function=%%5Bsite%zu%%5D%s", i, parameters));
        expect_field(reply, "/hot_threshold", "1000");
        json_object *targets = field(reply, "/sites/0/promotion/targets");
        const char *loader = predicted(targets, "/loader"), *pass = predicted(targets, "/pass");
        expect_text(format("site%zu:%s", i, loader), format("site%zu:%s", i, by_loader[i]));
        expect_text(format("site%zu:%s%s", i, loader, pass), format("site%zu:%s", i, by_both[i]));
        loader_sites += *loader != 0;
        pass_sites += *pass != 0;
    }
    cr_expect_gt(loader_sites, 10);
    cr_expect_gt(pass_sites, 10);
    daemon_stop(daemon);
}

/* The pass takes its hot threshold from the summary whatever the flags, so a function with many
 * samples of 1000 fixes that. */
static const char *anchored_profile(bool contexts)
{
    enum { LINES = 40000 };
    line_writer *out = lines_open();
    for (size_t i = 0; i < SITES; i++)
        print_site(out, i, contexts);
    lines_print(out, contexts ? "[anchor]:1:1\n" : "anchor:1:1\n");
    for (size_t i = 0; i < LINES; i++)
        lines_print(out, " %zu: 1000\n", i);
    return lines_take(out);
}

Test(promotion, without_contexts)
{
    expect_like_opt(blob_of(anchored_profile(false)), "", NULL);
}

Test(promotion, with_contexts)
{
    expect_like_opt(blob_of(anchored_profile(true)), "", NULL);
}

Test(promotion, preinlined_with_other_thresholds)
{
    expect_like_opt(body_extbinary(anchored_profile(false), PH_PREINLINED, 0),
                    "&max_promotions=2&loader_percent=40&remaining_percent=10&total_percent=12"
                    "&cold_threshold=4000",
                    ARGS("-sample-profile-icp-max-prom=2", "-icp-max-prom=2",
                         "-sample-profile-icp-relative-hotness=40",
                         "-icp-remaining-percent-threshold=10", "-icp-total-percent-threshold=12",
                         "-profile-summary-cold-count=4000"));
}

Test(promotion, with_a_symbol_list)
{
    require_tool("llvm-profdata-22");
    const char *profile = llvm_merged_file(
        22, ARGS("--extbinary", format("--prof-sym-list=%s", temp_text("symbols", "unsampled\n")),
                 temp_text("sites.txt", anchored_profile(false))));
    expect_like_opt(file_read(profile), "&symbol_list=1&cold_threshold=100",
                    ARGS("-profile-summary-cold-count=100"));
}
