/* partial_test.c: `head` from a few records is the same as from the whole selection. */
#include "daemon/cache/views.h"
#include "daemon/fixture.h"
#include "daemon/store/sql.h"
#include "daemon/store/upkeep/maintenance.h"
#include "daemon/store/upkeep/remove.h"
#include "support/lines.h"
#include "support/random_profile.h"
#include "support/run.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PLENTY = 1 << 30 };

typedef struct {
    store *store;
    database *reader;
    size_t partial; /* of the questions so far */
    size_t whole;
} comparer;

static comparer comparer_new(void)
{
    store *written = store_new(PLENTY);
    return (comparer){written, .reader = reader_of(written)};
}

/* All that the reply takes from the profile. */
static const char *head_in(const merged *samples, const char *asked, ph_lookup_mode mode)
{
    ph_lookup found;
    ph_head head = {0};
    ph_error err = {0};
    ph_lookup_options options = {sizeof options, mode, 0};
    if (ph_lookup_subject(samples->profile, samples->names, asked, &options, &found, &err) == PH_OK)
        ph_head_find(samples->profile, found.subject, &head, &err);
    const char *text = format(
        "%s: %s '%s' near %zu; %" PRIu64 " %d %d %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
        "; all %" PRIu64 " %" PRIu64 " %" PRIu64 "; left out %" PRIu64 " %d",
        asked, head.context ? head.context : "-", err.message, found.nearest.count, head.guid,
        head.has_record, (int)head.basis, head.head_samples, head.head_estimate, head.total_samples,
        head.max_count, head.all_contexts.instances, head.all_contexts.head_estimate,
        head.all_contexts.total_samples, samples->left_out, samples->profile->saturated);
    ph_head_free(&head);
    ph_lookup_free(&found);
    return text;
}

/* Returns how many were answered from a part. */
static size_t compare_heads(comparer *self, const char *const *pairs, const char *const *names,
                            ph_lookup_mode mode)
{
    view_cache views;
    view_cache_init(&views, PLENTY);
    lease whole;
    failure why = {0};
    view_order all = {.selection = selection_with(pairs)};
    cr_assert_eq(view_acquire(&views, self->reader, all, &whole, &why), VIEW_LEASED, "%s",
                 why.error.message);
    size_t before = self->partial;
    db_begin_reading(self->reader);
    for (size_t i = 0; names[i]; i++) {
        partial_order order = {{names[i], names[0]}, 1 + i % 2, mode};
        merged *part =
            partial_load(self->reader, whole.plan, &order, &(partial_costs){.work = -PLENTY});
        for (size_t n = 0; part && n < order.count; n++)
            expect_text(head_in(part, order.functions[n], mode),
                        head_in(whole.merged, order.functions[n], mode));
        ++*(part ? &self->partial : &self->whole);
        merged_free(part);
    }
    cr_assert(db_finish(self->reader, &why), "%s", why.error.message);
    view_release(&views, &whole);
    view_cache_destroy(&views);
    return self->partial - before;
}

static void fold_all(store *target)
{
    fold_job folding = {0};
    fold_outcome outcome;
    while ((outcome = store_fold_step(target, &folding, 0, &(failure){0})) == FOLD_WORKED)
        continue;
    cr_assert_eq(outcome, FOLD_IDLE);
}

static void maintain(store *target, int64_t roll_up_ended_by)
{
    fold_job folding = {0};
    maintenance_round round = {.roll_up_ended_by = roll_up_ended_by, .folding = &folding};
    for (bool over = false; !over;)
        cr_assert(store_maintain(target, &round, &over, &(failure){0}));
}

/* Functions of their own, which spread the records, and the instances of f7, over chunks. */
static const char *filler(random_kind kind, size_t first, size_t count)
{
    line_writer *text = lines_open();
    bool has_contexts = kind == RANDOM_CS_LINE || kind == RANDOM_CS_PROBE;
    bool has_probes = kind == RANDOM_PROBE || kind == RANDOM_CS_PROBE;
    for (size_t i = first; i < first + count; i++) {
        lines_print(text, has_contexts ? "[f%zu]:3:1\n" : "f%zu:3:1\n", i);
        lines_print(text, " 1: 3 %s:2\n", i % 100 ? "f0" : "only_called");
        if (!has_contexts && i % 200 == 150)
            lines_print(text, " 2: f7:%zu\n  1: 5\n%s", i, has_probes ? "  !CFGChecksum: 7\n" : "");
        lines_print(text, "%s", has_probes ? " !CFGChecksum: 7\n" : "");
    }
    return lines_take(text);
}

static bool collect(void *buffer, const void *data, size_t size)
{
    ph_put_bytes(buffer, data, size);
    return true;
}

static blob with_hashed_names(const char *text)
{
    ph_profile *profile = ph_profile_new();
    ph_buffer file = {0};
    cr_assert_eq(ph_profile_add(profile, text, strlen(text), NULL, NULL), PH_OK);
    cr_assert_eq(ph_profile_write(profile, PH_FORMAT_EXTBINARY, PH_WRITE_MD5, collect, &file, NULL),
                 PH_OK);
    ph_profile_free(profile);
    return keep_buffer(&file);
}

static void index_all(store *target)
{
    store_begin(target);
    while (store_index_some(target)) {
    }
    cr_assert(store_commit(target, &(failure){0}));
}

static void compare_while_pushing(random_kind kind, bool hashes, random_mode mode)
{
    comparer self = comparer_new();
    random_source source = {100 + kind + 10 * hashes};
    const char *const *names =
        ARGS("f7", "main", "a", "ab", "_Z5parsePKc", "Zeta", "emit.llvm.42", "emit", "größe",
             "ns::get<char *>", "absent", "only_called", "a.cold", "ab.__uniq.1.cold", "gone.cold",
             "parse(char const*)", "[main]", format("%" PRIu64, ph_guid_of("Zeta", 4)));
    const char *const *selections[] = {
        ARGS("build", "v1"),
        ARGS("build", "v2"),
        ARGS("build", "all"),
        ARGS("build", "v1", "workload", "web=0.3", "workload", "batch=1.7"),
        ARGS("build", "v1", "half_life", "2h"),
        ARGS("build", "v1", "until", "2024-01-01T01:00:00Z")};
    for (size_t step = 0; step < 16; step++) {
        fragment_labels labels = {step % 3 == 2 ? "v2" : "v1", step % 2 ? "web" : "batch",
                                  .hour = step ? (int64_t)random_below(&source, 4) : 0};
        const char *texts[] = {
            filler(kind, step < 3 ? 0 : step * 90, 90),
            keep_with(random_profile(&source, kind, step < 8 ? RANDOM_AGREEING : mode), free)};
        for (size_t i = 0; i < PH_LENGTH(texts); i++)
            store_file(self.store, hashes ? with_hashed_names(texts[i]) : blob_of(texts[i]),
                       labels);
        if (step != 5)
            index_all(self.store);
        if (random_below(&source, 2))
            cr_assert_neq(store_fold_step(self.store, &(fold_job){0}, 0, &(failure){0}),
                          FOLD_FAILED);
        if (step == 14)
            fold_all(self.store);
        for (size_t i = 0; step >= 2 && i < PH_LENGTH(selections); i++) {
            if (step >= 14 || random_below(&source, 3) == 0)
                compare_heads(&self, selections[i], names,
                              step % 4 ? PH_LOOKUP_EXACT : PH_LOOKUP_COMPLETE);
        }
    }
    maintain(self.store, FIRST_DAY + PH_DAY);
    compare_heads(&self, selections[0], names, PH_LOOKUP_EXACT);
    cr_expect_gt(self.partial, mode == RANDOM_AGREEING ? self.whole : 0, "%zu against %zu",
                 self.partial, self.whole);
}

#define SAME_HEADS(name, ...)                                                                      \
    Test(partial, name)                                                                            \
    {                                                                                              \
        compare_while_pushing(__VA_ARGS__);                                                        \
    }

SAME_HEADS(lines_give_the_same_heads, RANDOM_LINE, false, RANDOM_AGREEING)
SAME_HEADS(probes_give_the_same_heads, RANDOM_PROBE, false, RANDOM_AGREEING)
SAME_HEADS(contexts_give_the_same_heads, RANDOM_CS_LINE, false, RANDOM_AGREEING)
SAME_HEADS(contexts_with_probes_give_the_same_heads, RANDOM_CS_PROBE, false, RANDOM_AGREEING)
SAME_HEADS(hashed_lines_give_the_same_heads, RANDOM_LINE, true, RANDOM_AGREEING)
SAME_HEADS(hashed_contexts_give_the_same_heads, RANDOM_CS_PROBE, true, RANDOM_AGREEING)
SAME_HEADS(conflicting_probes_give_the_same_heads, RANDOM_PROBE, false, RANDOM_CONFLICTING)
SAME_HEADS(conflicting_contexts_give_the_same_heads, RANDOM_CS_PROBE, false, RANDOM_CONFLICTING)

/* Whether `main` is answered from a part once the second text has come, before and after its fold.
 */
static void expect_partial(comparer *self, const char *build, const char *first, const char *second,
                           bool wanted)
{
    store_text(self->store, first, (fragment_labels){.build = build});
    fold_all(self->store);
    expect_count(compare_heads(self, ARGS("build", build), ARGS("main"), PH_LOOKUP_EXACT), 1);
    store_text(self->store, second, (fragment_labels){build, .hour = 1});
    expect_count(compare_heads(self, ARGS("build", build), ARGS("main"), PH_LOOKUP_EXACT), wanted);
    fold_all(self->store);
    expect_count(compare_heads(self, ARGS("build", build), ARGS("main"), PH_LOOKUP_EXACT), wanted);
}

#define PROBED(name, checksum) name ":5:1\n 1: 5\n !CFGChecksum: " checksum "\n"
#define INLINING(checksum)                                                                         \
    "outer:5:1\n 1: inner:5\n  1: 5\n  !CFGChecksum: " checksum "\n !CFGChecksum: 1\n"

Test(partial, what_other_functions_add_to_the_reply_is_not_missed)
{
    comparer self = comparer_new();
    expect_partial(&self, "same", PROBED("main", "1") PROBED("other", "2"), PROBED("other", "2"),
                   true);
    expect_partial(&self, "rebuilt", PROBED("main", "1") PROBED("other", "3"), PROBED("other", "3"),
                   true);
    expect_partial(&self, "record", PROBED("main", "1") PROBED("other", "2"), PROBED("other", "3"),
                   false);
    expect_partial(&self, "inlinee", PROBED("main", "1") INLINING("2"), INLINING("3"), false);
    expect_partial(&self, "saturated", "main:5:1\n 1: 5\n",
                   "other:1:0\n 1: 1 callee:18446744073709551615\n", false);
}

Test(partial, a_fold_that_is_under_way_counts_each_sample_once)
{
    comparer self = comparer_new();
    line_writer *text = lines_open();
    for (size_t function = 0; function < 2000; function++) {
        lines_print(text, "f%zu:900:1\n 1: inlined:%zu\n  1: 2\n", function, function);
        for (size_t line = 2; line < 400; line++)
            lines_print(text, " %zu: 4000000000\n", line);
    }
    store_text(self.store, lines_take(text), (fragment_labels){0});
    index_all(self.store);
    fold_job folding = {0};
    cr_assert_eq(store_fold_step(self.store, &folding, 0, &(failure){0}), FOLD_WORKED);
    cr_assert_neq(folding.window, 0);
    fold_job_clear(&folding);
    expect_count(compare_heads(&self, NULL, ARGS("f0", "inlined", "f1999"), PH_LOOKUP_EXACT), 3);
}

static uint64_t run_sql(store *target, const char *sql)
{
    store_begin(target);
    uint64_t number = db_number(&target->db, sql);
    cr_assert(store_commit(target, &(failure){0}));
    return number;
}

Test(partial, a_damaged_index_is_not_trusted_and_goes_with_its_build)
{
    comparer self = comparer_new();
    const char *text = "main:9:1\n 1: inner:9\n  1: 9\n";
    store_text(self.store, text, (fragment_labels){0});
    fold_all(self.store);
    expect_count(compare_heads(&self, NULL, ARGS("inner"), PH_LOOKUP_EXACT), 1);
    run_sql(self.store, "UPDATE record_index SET row_check = row_check + 1 WHERE kind = 0");
    store_text(self.store, text, (fragment_labels){0});
    fold_all(self.store);
    expect_count(compare_heads(&self, NULL, ARGS("inner"), PH_LOOKUP_EXACT), 0);

    int64_t window = (int64_t)run_sql(self.store, "SELECT id FROM windows");
    store_begin(self.store);
    store_remove_window(self.store, window, BY_DROP);
    cr_assert(store_commit(self.store, &(failure){0}));
    maintain(self.store, 0);
    expect_count(run_sql(self.store, "SELECT count(*) FROM record_index"), 0);
}
