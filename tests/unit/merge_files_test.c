/* Merging files on several threads gives what adding them one after another gives. */
#include "profiles.h"
#include "samples.h"

#include "export/merge_files.h"
#include "model/profile.h"
#include "support/bodies.h"
#include "support/files.h"
#include "support/random_profile.h"
#include "support/run.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_INPUTS = 40 };

typedef struct {
    blob file; /* without data, it cannot be loaded */
    uint64_t weight;
    bool is_slow; /* it ends after those that follow it have been loaded */
} input;

typedef struct {
    input inputs[MAX_INPUTS];
    size_t count;
    size_t bad_to_skip;
    char reports[MAX_INPUTS + 1]; /* '+' merged, '0' merged but empty, 'x' bad, '?' out of order */
    atomic_size_t loads;
    pthread_t loaded_by[MAX_INPUTS];
} job;

static ph_status load(void *closure, size_t i, ph_buffer *content, uint64_t *weight, ph_error *err)
{
    job *self = closure;
    const input *in = &self->inputs[i];
    self->loaded_by[i] = pthread_self();
    self->loads++;
    while (in->is_slow && self->loads < i + 2)
        usleep(100);
    if (in->is_slow)
        usleep(5000);
    if (!in->file.data) {
        *err = (ph_error){.message = "no such file"};
        return PH_EIO;
    }
    ph_put_bytes(content, in->file.data, in->file.size);
    if (in->weight)
        *weight = in->weight;
    return PH_OK;
}

static void note(job *self, size_t i, const char *mark)
{
    size_t next = strlen(self->reports);
    self->reports[next] = *(i == next ? mark : "?");
}

static void note_merged(void *closure, size_t i, const ph_read_report *report)
{
    note(closure, i, report->is_empty ? "0" : "+");
}

static bool note_bad(void *closure, size_t i, ph_status status, const ph_error *why)
{
    job *self = closure;
    note(self, i, status != PH_OK && *why->message ? "x" : "?");
    return self->bad_to_skip-- > 0;
}

static ph_status merge(job *self, size_t threads, ph_profile **out, ph_error *err)
{
    memset(self->reports, 0, sizeof self->reports);
    self->loads = 0;
    const ph_merge_inputs inputs = {self->count, threads,     .closure = self,
                                    load,        note_merged, note_bad};
    return ph_merge_files(&inputs, out, err);
}

static ph_profile *merge_one_by_one(const job *self)
{
    ph_profile *sum = ph_profile_new();
    for (size_t i = 0; i < self->count; i++) {
        ph_profile *next = profile_of_blob(self->inputs[i].file);
        ph_profile_scale(next, (ph_weight){self->inputs[i].weight, 1});
        cr_assert_eq(ph_profile_merge(sum, next, NULL), PH_OK);
        ph_profile_free(next);
    }
    return sum;
}

static size_t count_instances(const ph_profile *profile)
{
    size_t count = 0;
    for (uint32_t name = 0; name < profile->names.count; name++) {
        for (const ph_node *node = ph_instance_first(profile, name); node;
             node = ph_instance_next(profile, node))
            count++;
    }
    return count;
}

/* Frees the profile. */
static blob describe(ph_profile *profile)
{
    blob file = written(profile, PH_FORMAT_EXTBINARY, PH_WRITE_SYMBOL_LIST);
    blob all;
    FILE *out = start_blob(&all);
    fprintf(out, "%#x %d %zu %zu %" PRIu64 " %" PRIu64 "\n", ph_profile_flags(profile),
            ph_profile_saturated(profile), profile->records, count_instances(profile),
            ph_profile_samples(profile), ph_profile_left_out(profile));
    fwrite(file.data, 1, file.size, out);
    finish_blob(out, &all);
    ph_profile_free(profile);
    return all;
}

static input random_input(random_source *source, random_kind kind)
{
    static const uint64_t weights[] = {1, 1, 1, 1, 1, 2, 7, UINT64_C(1) << 50};
    const char *text = keep_with(random_profile(source, kind, RANDOM_CONFLICTING), free);
    input in = {blob_of(text), .weight = weights[random_below(source, COUNT_OF(weights))]};
    uint64_t form = random_below(source, 8);
    if (form == 0)
        in.file = body_extbinary(text, PH_PARTIAL, 0);
    else if (form == 1)
        in.file = body_extbinary(text, 0, PH_WRITE_MD5);
    else if (form == 2)
        in.file = body_with_symbol(text, format("symbol%" PRIu64, random_below(source, 4)));
    else if (form == 3)
        in.file = body_gzip(in.file);
    return in;
}

Test(merge_files, any_order_and_number_of_threads_gives_the_same_profile)
{
    static const size_t threads[] = {0, 2, 3, 64};
    for (uint64_t seed = 0; seed < 32; seed++) {
        random_source source = {seed};
        job given = {.count = 1 + random_below(&source, MAX_INPUTS)};
        for (size_t i = 0; i < given.count; i++)
            given.inputs[i] = random_input(&source, (random_kind)(seed % RANDOM_KINDS));
        blob expected = describe(merge_one_by_one(&given));
        for (size_t round = 0; round < COUNT_OF(threads); round++) {
            size_t order[MAX_INPUTS];
            job shuffled = {.count = given.count};
            random_order(&source, order, given.count);
            for (size_t i = 0; i < given.count; i++)
                shuffled.inputs[i] = given.inputs[order[i]];
            ph_profile *sum;
            cr_assert_eq(merge(&shuffled, threads[round], &sum, NULL), PH_OK);
            expect_same(describe(sum), expected);
            cr_assert_eq(strspn(shuffled.reports, "+0"), given.count, "%s", shuffled.reports);
        }
    }
}

/* Large enough for the tables to move, and for the arenas to take huge pages, while threads add. */
Test(merge_files, a_sum_that_grows_with_each_file)
{
    job self = {.count = 8};
    for (size_t i = 0; i < self.count; i++)
        self.inputs[i] = (input){body_of_functions(2500 * (i + 1)), .weight = i + 1};
    ph_profile *sum;
    cr_assert_eq(merge(&self, 3, &sum, NULL), PH_OK);
    expect_same(describe(sum), describe(merge_one_by_one(&self)));
}

Test(merge_files, a_file_whose_table_has_a_name_twice)
{
    blob file = converted("fa:9:1\n 1: 2 fa:1 fb:1\n 2: fa:3\n  1: 3\n 2: fb:4\n  2: 4\n"
                          "fb:5:1\n 3: 5\n",
                          PH_FORMAT_BINARY, 0);
    char *second = memmem(file.data, file.size, "fb", 3);
    cr_assert(second);
    second[1] = 'a';
    job self = {
        {{blob_of("fa:1:1\n 4: 1\n"), .weight = 1}, {file, .weight = 1}, {file, .weight = 3}},
        .count = 3};
    ph_profile *sum;
    cr_assert_eq(merge(&self, 1, &sum, NULL), PH_OK);
    expect_same(describe(sum), describe(merge_one_by_one(&self)));
}

Test(merge_files, the_first_bad_input_is_blamed_although_a_later_one_fails_sooner)
{
    job self = {{{.file = blob_of(line_sample)},
                 {blob_of("f:1:1\n 1: 1\n 2: x\n"), .is_slow = true},
                 {.file = {0}},
                 {.file = blob_of(line_sample)}},
                .count = 4};
    ph_profile *sum;
    ph_error err;
    cr_expect_eq(merge(&self, 2, &sum, &err), PH_EFORMAT);
    cr_expect_null(sum);
    cr_expect_eq(err.line, 3);
    cr_expect_str_eq(self.reports, "+x");

    self.bad_to_skip = 1;
    cr_expect_eq(merge(&self, 2, &sum, &err), PH_EIO);
    cr_expect_str_eq(err.message, "no such file");
    cr_expect_str_eq(self.reports, "+xx");
}

Test(merge_files, the_first_good_input_with_a_record_sets_the_kind_although_it_ends_later)
{
    ph_profile *empty = ph_profile_new();
    job self = {{{.file = blob_of("f:1:1\n 1: 1\n 2: x\n")},
                 {.file = written(empty, PH_FORMAT_EXTBINARY, 0)},
                 {blob_of("[f]:3:1\n 1: 3\n"), .is_slow = true},
                 {.file = blob_of(line_sample)},
                 {.file = blob_of("[f]:4:1\n 1: 4\n")}},
                .count = 5,
                .bad_to_skip = 2};
    ph_profile_free(empty);
    ph_profile *sum;
    cr_assert_eq(merge(&self, 4, &sum, NULL), PH_OK);
    cr_expect_str_eq(self.reports, "x0+x+");
    expect_profile(sum, "[f]:7:2\n 1: 7\n");
    ph_profile_free(sum);
}

Test(merge_files, a_skipped_input_adds_no_samples_spellings_flags_or_symbols)
{
    blob hashed = body_extbinary(line_sample, 0, PH_WRITE_MD5);
    blob with_symbol = body_with_symbol(cs_line_sample, "listed");
    job self = {{{hashed, .weight = 1},
                 {.file = blob_of(format("%sbad line\n", line_sample))},
                 {.file = body_extbinary(cs_line_sample, PH_PARTIAL, 0)},
                 {.file = with_symbol}},
                .count = 4,
                .bad_to_skip = 3};
    ph_profile *sum;
    cr_assert_eq(merge(&self, 2, &sum, NULL), PH_OK);
    cr_expect_str_eq(self.reports, "+xxx");
    expect_same(describe(sum), describe(profile_of_blob(hashed)));
}

Test(merge_files, a_bad_name_is_refused_with_its_place_and_sets_no_kind)
{
    blob binary = converted("[fa]:1:1\n 1: 1\n", PH_FORMAT_EXTBINARY, 0);
    char *name = memmem(binary.data, binary.size, "fa", 3);
    cr_assert(name);
    name[1] = '\x01';
    const blob files[] = {blob_of("[f]:1:1\n 1: 1 g\x01:1\n"),
                          blob_of("f:1:1\n 1: 1 g\x01:1\n 2: x\n"), binary, body_gzip(binary)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        ph_error expected = expect_refused(files[i], NULL, PH_EFORMAT, "control characters");
        job self = {{{.file = files[i]}, {.file = blob_of("f:1:1\n 1: 1\n")}}, .count = 2};
        ph_profile *sum;
        ph_error err;
        cr_expect_eq(merge(&self, 2, &sum, &err), PH_EFORMAT);
        cr_expect_str_eq(err.message, expected.message);
        cr_expect(err.line == expected.line && err.offset == expected.offset);

        self.bad_to_skip = 1;
        cr_assert_eq(merge(&self, 2, &sum, NULL), PH_OK);
        expect_profile(sum, "f:1:1\n 1: 1\n");
        ph_profile_free(sum);
    }
}

Test(merge_files, an_archive_and_each_format_without_contexts)
{
    temp_text("a", line_sample);
    temp_file("b", converted(vtable_sample, PH_FORMAT_EXTBINARY, PH_WRITE_MD5));
    run_result tar = run_ok(ARGS("tar", "-C", temp_dir(), "-c", "a", "b"));
    job self = {{{{tar.out, tar.out_size}, .weight = 3},
                 {converted(line_sample, PH_FORMAT_EXTBINARY, PH_WRITE_COMPRESSED), .weight = 1}},
                .count = 2};
    for (size_t i = 0; i <= PH_FORMAT_GCOV; i++)
        self.inputs[self.count++] = (input){converted(line_sample, (ph_format)i, 0), .weight = 2};
    ph_profile *sum;
    cr_assert_eq(merge(&self, 3, &sum, NULL), PH_OK);
    expect_same(describe(sum), describe(merge_one_by_one(&self)));
}

Test(merge_files, no_inputs_give_an_empty_profile)
{
    ph_profile *sum;
    cr_assert_eq(merge(&(job){0}, 4, &sum, NULL), PH_OK);
    expect_profile(sum, "");
    ph_profile_free(sum);
}

Test(merge_files, large_inputs_with_a_small_sum_are_read_by_few_threads)
{
    enum { SIZE = 4 << 20 };
    const char *text = format("%s#%*s", line_sample, SIZE, "");
    job self = {.count = MAX_INPUTS};
    for (size_t i = 0; i < self.count; i++)
        self.inputs[i].file = (blob){text, SIZE};
    ph_profile *sum;
    cr_assert_eq(merge(&self, 64, &sum, NULL), PH_OK);
    ph_profile_free(sum);
    size_t threads = 0;
    for (size_t i = 0; i < self.count; i++) {
        size_t first = 0;
        while (!pthread_equal(self.loaded_by[first], self.loaded_by[i]))
            first++;
        threads += first == i;
    }
    cr_expect_leq(threads, 3);
}
