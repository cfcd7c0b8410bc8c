/* read_test.c: a read or a merge that runs out of memory leaves the profile as it was. */
#include "allocation/faults.h"
#include "base/error.h"
#include "export/merge_files.h"
#include "formats/instr/instr.h"
#include "support/bodies.h"
#include "support/files.h"
#include "support/random_profile.h"
#include "support/run.h"
#include "support/sanitizers.h"
#include "unit/samples.h"

#include <criterion/criterion.h>
#include <profhub/io.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    blob base; /* what the profile holds at first; may be absent */
    blob file;
    ph_profile *other; /* if set, this is merged in place of the file */
    ph_weight weight;  /* for that merge; or zeroed */
    ph_profile *profile;
    uint64_t before;
    uint64_t after; /* a run without faults */
} addition;

static void start_profile(void *closure)
{
    addition *a = closure;
    a->profile = ph_profile_new();
    if (a->base.data && ph_profile_add(a->profile, a->base.data, a->base.size, NULL, NULL) != PH_OK)
        fail_test("%s: the base is refused", a->name);
    a->before = fingerprint(a->profile);
}

static ph_status add(void *closure, ph_error *err)
{
    addition *a = closure;
    if (a->weight.denominator)
        return ph_profile_merge_weighted(a->profile, &(ph_weighted_profile){a->other, a->weight}, 1,
                                         err);
    return a->other ? ph_profile_merge(a->profile, a->other, err)
                    : ph_profile_add(a->profile, a->file.data, a->file.size, NULL, err);
}

/* After a failure the profile must be unchanged, and fit for another try. */
static uint64_t check_profile(void *closure, ph_status status)
{
    addition *a = closure;
    if (status != PH_OK && fingerprint(a->profile) != a->before)
        fail_test("%s: a failure has changed the profile", a->name);
    if (status == PH_ENOMEM)
        add(a, NULL);
    uint64_t after = fingerprint(a->profile);
    if (a->after && after != a->after)
        fail_test("%s: the profile differs from that of a run without faults", a->name);
    ph_profile_free(a->profile);
    return a->after = after;
}

/* Returns whether it is accepted when nothing fails. */
static bool try_addition(addition a)
{
    cr_expect_gt(fail_each_allocation(&(operation){a.name, &a, start_profile, add, check_profile}),
                 0, "%s", a.name);
    return a.after != a.before;
}

static bool append(void *buffer, const void *data, size_t size)
{
    ph_put_bytes(buffer, data, size);
    return true;
}

SKIP_SUITE(read, under_tsan, "slow, and has one thread");

Test(read, every_format_with_each_of_its_options)
{
    const ph_format_info *info;
    for (size_t i = 0; (info = ph_format_at(i)); i++) {
        size_t files = 0;
        for (size_t k = 0; k < PH_LENGTH(all_samples); k++) {
            ph_profile *sample = body_parse(blob_of(all_samples[k]));
            for (unsigned option = 0; option <= info->options; option = option ? 2 * option : 1) {
                ph_buffer file = {0};
                if (ph_profile_write(sample, info->format, option, append, &file, NULL) != PH_OK)
                    continue;
                const char *name = format("sample %zu as %s with %#x", k, info->name, option);
                cr_expect(try_addition((addition){name, .file = keep_buffer(&file)}), "%s", name);
                files++;
            }
        }
        cr_expect_gt(files, 0, "%s", info->name);
    }
}

static blob output_of(const char *command)
{
    run_result result = run_ok(ARGS("sh", "-ec", format("cd '%s'; %s", temp_dir(), command)));
    return (blob){result.out, result.out_size};
}

Test(read, compressed_files_and_archives)
{
    static const char *const tools[] = {"gzip", "xz", "bzip2", "zstd", "lz4"};
    temp_text("a", line_sample);
    temp_file("b", body_gzip(body_extbinary(vtable_sample, 0, PH_WRITE_MD5)));
    require_tool("zip");
    blob base = blob_of(line_sample);
    cr_expect(try_addition((addition){.name = "tar", base, output_of("tar -c a b")}));
    cr_expect(try_addition((addition){.name = "zip", base, output_of("zip -q - a b")}));
    cr_expect(try_addition((addition){.name = "tar.gz", base, output_of("tar -cz a b")}));
    for (size_t i = 0; i < PH_LENGTH(tools); i++) {
        require_tool(tools[i]);
        cr_expect(
            try_addition((addition){.name = tools[i], base, output_of(format("%s <a", tools[i]))}));
    }
}

Test(read, files_that_are_refused)
{
    blob base = blob_of(line_sample);
    blob whole = body_extbinary(line_sample, 0, 0);
    cr_expect_not(
        try_addition((addition){.name = "bad line", base, blob_of("f:1:1\n 1: 1\n 2: x\n")}));
    cr_expect_not(try_addition((addition){.name = "cut", base, {whole.data, whole.size - 9}}));
    cr_expect_not(try_addition((addition){.name = "other kind", base, blob_of(cs_line_sample)}));
}

static blob random_text(random_source *random, random_kind kind)
{
    return blob_of(keep_with(random_profile(random, kind, RANDOM_CONFLICTING), free));
}

SKIP_SUITE(merge, under_tsan, "slow, and has one thread");

Test(merge, profiles_with_variants_attributes_and_saturating_counts)
{
    random_source random = {3};
    for (unsigned round = 0; round < 12 * RANDOM_KINDS; round++) {
        random_kind kind = (random_kind)(round % RANDOM_KINDS);
        addition a = {.name = format("round %u", round),
                      random_text(&random, kind),
                      random_text(&random, kind)};
        if (round >= RANDOM_KINDS)
            a.other = body_parse(a.file);
        if (round >= 11 * RANDOM_KINDS)
            a.weight = (ph_weight){2, 3};
        cr_expect(try_addition(a));
    }
}

Test(merge, a_variant_that_overtakes_the_one_in_use)
{
    cr_expect(try_addition(
        (addition){.name = "variants",
                   blob_of("f:9:1\n 1: g:5\n  1: 5\n  !CFGChecksum: 1\n !CFGChecksum: 7\n"
                           "f:8:1\n 1: 8\n !CFGChecksum: 8\n"),
                   blob_of("f:2:1\n 1: g:6\n  1: 6\n  !CFGChecksum: 2\n !CFGChecksum: 7\n"
                           "f:20:1\n 2: 20\n !CFGChecksum: 8\nf:30:1\n 2: 30\n !CFGChecksum: 9\n"
                           "h:1:1\n 1: 1\n !CFGChecksum: 3\n")}));
}

Test(merge, spellings_of_hashed_names_and_flags)
{
    cr_expect(try_addition((addition){.name = "spellings",
                                      body_extbinary(line_sample, 0, PH_WRITE_MD5),
                                      body_extbinary(line_sample, PH_PARTIAL, 0)}));
}

Test(merge, a_symbol_list)
{
    blob file = file_read(corpus_path("cases/symlist.afdo"));
    cr_expect(try_addition((addition){.name = "symbols", blob_of(line_sample), file}));
}

/* Sorting many new lines in among the old ones needs memory of its own. */
Test(merge, a_long_function)
{
    const char *texts[2] = {"f:80:1\n", "f:80:1\n"};
    for (int line = 160; line > 0; line--)
        texts[line % 2] = format("%s %d: 1\n", texts[line % 2], line);
    cr_expect(try_addition((addition){.name = "long", blob_of(texts[0]), blob_of(texts[1])}));
}

Test(merge, a_file_whose_table_has_a_name_twice)
{
    blob file = body_write(body_parse(blob_of("fa:9:1\n 1: 2 fa:1 fb:1\n 2: fa:3\n  1: 3\n"
                                              " 2: fb:4\n  2: 4\nfb:5:1\n 3: 5\n")),
                           PH_FORMAT_BINARY, 0);
    char *second = memmem(file.data, file.size, "fb", 3);
    cr_assert(second);
    second[1] = 'a';
    cr_expect(try_addition((addition){.name = "repeat in both", file, file}));
    cr_expect(try_addition((addition){.name = "repeat", blob_of("fa:1:1\n 4: 1\n"), file}));
}

static ph_status rewrite_instr(void *hash, ph_error *err)
{
    static const char text[] =
        ":ir\n:temporal_prof_traces\n1\n3\n1\nmain,emit\n"
        "main\n7\n2\n1\n90\n1\n0\n1\n2\nemit:60\nparse:30\n"
        "main\n7\n2\n1\n9\n1\n0\n1\n1\nskip:6\nemit\n0x1f\n1\n4\n$2\n0x3\n1\n";
    ph_instr_profile profile;
    ph_buffer out = {0};
    ph_status status = ph_instr_read(text, sizeof text - 1, &profile, err);
    if (status == PH_OK)
        ph_instr_write(&profile, &out);
    if (out.failed)
        status = ph_fail_memory(err);
    add_to_hash(hash, out.data, out.size);
    ph_buffer_clear(&out);
    ph_instr_clear(&profile);
    return status;
}

static uint64_t take_hash(void *hash, ph_status status)
{
    if (status != PH_OK && status != PH_ENOMEM)
        fail_test("the file is refused");
    uint64_t taken = *(uint64_t *)hash;
    *(uint64_t *)hash = 0;
    return taken;
}

Test(read, an_instrumentation_profile)
{
    uint64_t hash = 0;
    cr_expect_gt(fail_each_allocation(&(operation){"instr", &hash, NULL, rewrite_instr, take_hash}),
                 0);
}

typedef struct {
    blob files[5];
    ph_profile *sum;
} file_merge;

static ph_status load_file(void *closure, size_t input, ph_buffer *content, uint64_t *weight,
                           ph_error *err)
{
    (void)err;
    const file_merge *m = closure;
    ph_put_bytes(content, m->files[input].data, m->files[input].size);
    *weight = input + 1;
    return PH_OK;
}

static bool skip_file(void *closure, size_t input, ph_status status, const ph_error *why)
{
    (void)closure;
    (void)input;
    (void)status;
    (void)why;
    return true;
}

static ph_status merge_files(void *closure, ph_error *err)
{
    file_merge *m = closure;
    const ph_merge_inputs inputs = {PH_LENGTH(m->files), .closure = m, .load = load_file,
                                    .skip_bad = skip_file};
    return ph_merge_files(&inputs, &m->sum, err);
}

static uint64_t take_sum(void *closure, ph_status status)
{
    file_merge *m = closure;
    if ((status != PH_OK && status != PH_ENOMEM) || (status == PH_OK) != (m->sum != NULL))
        fail_test("the status %d does not go with the result", status);
    uint64_t hash = m->sum ? fingerprint(m->sum) : 0;
    ph_profile_free(m->sum);
    return hash;
}

Test(merge, files_of_which_one_is_skipped)
{
    random_source random = {5};
    for (unsigned kind = 0; kind < RANDOM_KINDS; kind++) {
        blob first = random_text(&random, (random_kind)kind);
        file_merge m = {.files = {body_extbinary(first.data, 0, PH_WRITE_MD5),
                                  blob_of("f:1:1\n 1: x\n"),
                                  random_text(&random, (random_kind)kind), first,
                                  body_with_symbol(first.data, "listed")}};
        cr_expect_gt(fail_each_allocation(&(operation){"files", &m, NULL, merge_files, take_sum}),
                     0);
    }
}
