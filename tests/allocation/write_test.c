/* write_test.c: a transformation, a plan or an export that runs out of memory says so, and leaves
 * its source as it was. */
#include "allocation/faults.h"
#include "base/array.h"
#include "support/bodies.h"
#include "support/random_profile.h"
#include "support/sanitizers.h"
#include "unit/samples.h"

#include <criterion/criterion.h>
#include <profhub/transform.h>
#include <stdlib.h>

typedef struct {
    const ph_profile *source;
    ph_transform_options steps;
    ph_export_options file;
    ph_profile *result;
    uint64_t hash;
    size_t successes;
} job;

static job new_job(void)
{
    job j = {0};
    ph_transform_options_init(&j.steps, sizeof j.steps);
    ph_export_options_init(&j.file, sizeof j.file);
    return j;
}

static void hash_text(void *hash, const char *text)
{
    add_to_hash(hash, text, strlen(text));
}

static ph_status transform(void *closure, ph_error *err)
{
    job *j = closure;
    return ph_profile_transform(j->source, &j->steps, &j->result, NULL, err);
}

static ph_status make_plan(void *closure, ph_error *err)
{
    job *j = closure;
    ph_preinline_plan plan;
    ph_status status = ph_preinline_plan_compute(j->source, &j->steps, NULL, NULL, 0, &plan, err);
    for (size_t i = 0; i < plan.count; i++) {
        hash_text(&j->hash, plan.items[i].caller);
        hash_text(&j->hash, plan.items[i].callee);
        hash_text(&j->hash, ph_preinline_reason_name(plan.items[i].reason));
    }
    ph_preinline_plan_free(&plan);
    return status;
}

static ph_status export_file(void *closure, ph_error *err)
{
    job *j = closure;
    j->file.steps = &j->steps;
    ph_export *prepared;
    ph_status status = ph_export_prepare(j->source, &j->file, &prepared, err);
    if (status == PH_OK)
        status = ph_export_write(prepared, add_to_hash, &j->hash, err);
    if (status == PH_OK)
        ph_export_warnings(prepared, hash_text, &j->hash);
    ph_export_free(prepared);
    return status;
}

static uint64_t finish(void *closure, ph_status status)
{
    job *j = closure;
    if (status != PH_OK && j->result)
        fail_test("a failure has left a result");
    uint64_t sum = j->result ? fingerprint(j->result) : j->hash;
    ph_profile_free(j->result);
    j->result = NULL;
    j->hash = 0;
    j->successes += status == PH_OK;
    return sum;
}

/* Some of the profiles may be refused, but not all. */
static void try_on_profiles(const char *name, job j, ph_status (*attempt)(void *, ph_error *))
{
    const char *texts[PH_LENGTH(all_samples) + RANDOM_KINDS + 2] = {
        "f:9:0\n 1: 5 g.isra.0:5\n 2: 0\n 3: h.cold:0\n 4: g.isra.0:4\n  1: 4\n"
        " 4: g:1\n  1: 1\nf.part.0:3:3\n 1: 3\n",
        "[a:1 @ a:1 @ a:2 @ b]:70:7\n 1: 70\n[a:1 @ a:1 @ a]:9:1\n 1: 9\n[a:1 @ a]:1:0\n 1: 1\n"
        "[a]:900:1\n 1: 900\n"};
    memcpy((void *)(texts + 2), (const void *)all_samples, sizeof all_samples);
    random_source random = {5};
    for (random_kind kind = RANDOM_LINE; kind <= RANDOM_CS_PROBE; kind++)
        texts[2 + PH_LENGTH(all_samples) + kind] =
            keep_with(random_profile(&random, kind, RANDOM_AGREEING), free);
    size_t failures = 0;
    for (size_t i = 0; i < PH_LENGTH(texts); i++) {
        j.source = body_parse(blob_of(texts[i]));
        uint64_t before = fingerprint(j.source);
        failures += fail_each_allocation(
            &(operation){format("%s of profile %zu", name, i), &j, NULL, attempt, finish});
        cr_expect_eq(fingerprint(j.source), before, "%s changes profile %zu", name, i);
    }
    cr_expect(failures > 0 && j.successes > 0, "%s", name);
}

#define TEST_STEP(name, ...)                                                                       \
    Test(transform, name)                                                                          \
    {                                                                                              \
        job j = new_job();                                                                         \
        ph_transform_options *steps = &j.steps;                                                    \
        __VA_ARGS__;                                                                               \
        try_on_profiles(#name, j, transform);                                                      \
    }

/* clang-format off */
TEST_STEP(copy, steps->layout = PH_LAYOUT_KEEP)
TEST_STEP(infer_callers, steps->infer_callers = true)
TEST_STEP(preinline, steps->preinline = true)
TEST_STEP(preinline_nothing, steps->preinline = steps->trim_cold = true, steps->size_threshold = 0)
TEST_STEP(merge_cold, steps->merge_cold = steps->has_cold_threshold = true,
          steps->cold_threshold = 400, steps->cold_frames = 2)
TEST_STEP(flatten, steps->keep_calls = true, steps->layout = PH_LAYOUT_FLAT)
TEST_STEP(nest, steps->layout = PH_LAYOUT_NESTED)
TEST_STEP(outline_cold, steps->outline_cold = steps->has_hot_threshold = true,
          steps->hot_threshold = 450)
TEST_STEP(sum_clones, steps->sum_clones = true)
TEST_STEP(filter, steps->function = "a|f", steps->no_function = "serve")
TEST_STEP(raise_missed, steps->raise_missed = true)
/* clang-format on */

SKIP_SUITE(transform, under_tsan, "slow, and has one thread");

Test(transform, plan)
{
    try_on_profiles("the plan", new_job(), make_plan);
}

SKIP_SUITE(write, under_tsan, "slow, and has one thread");

Test(write, every_format_with_each_of_its_options)
{
    const ph_format_info *info;
    for (size_t i = 0; (info = ph_format_at(i)); i++) {
        for (unsigned option = 0; option <= info->options; option = option ? 2 * option : 1) {
            job j = new_job();
            j.file.format = info->format;
            j.file.write_options = option;
            j.file.vtables = true;
            if (!(option & ~info->options))
                try_on_profiles(format("%s with %#x", info->name, option), j, export_file);
        }
    }
}

Test(write, a_thin_profile_within_a_size)
{
    job j = new_job();
    j.file.format = PH_FORMAT_TEXT;
    j.file.thin = true;
    j.file.max_size = 150;
    try_on_profiles("fitting", j, export_file);
    j.steps.preinline = true;
    try_on_profiles("fitting after the pre-inliner", j, export_file);
}
