/* transform_test.c: the options and reports of transform.h. The steps are tested against LLVM. */
#include "profiles.h"
#include "samples.h"

#include "support/bodies.h"
#include "support/expect.h"

#include <profhub/transform.h>

static ph_transform_options no_steps(void)
{
    ph_transform_options options;
    ph_transform_options_init(&options, sizeof options);
    return options;
}

static const char *transformed(const char *text, const ph_transform_options *options,
                               ph_transform_report *report)
{
    ph_profile *result;
    ph_error err;
    if (ph_profile_transform(body_parse(blob_of(text)), options, &result, report, &err) != PH_OK) {
        cr_expect_null(result);
        return format("refused: %s", err.message);
    }
    blob file = body_write(result, PH_FORMAT_TEXT, 0);
    ph_profile_free(result);
    return file.data;
}

Test(transform, without_steps_it_copies)
{
    expect_text(transformed(line_sample, NULL, NULL), line_sample);
}

Test(transform, sums_clones_before_it_filters_and_reports_what_is_left)
{
    ph_transform_options options = no_steps();
    options.sum_clones = true;
    options.function = "^f$";
    ph_transform_report report = {.size = sizeof report};
    expect_text(transformed("f:1:1\n 1: 1\nf.isra.0:2:2\n 1: 2\ng:1:1\n 1: 1\n", &options, &report),
                "f:3:3\n 1: 3\n");
    cr_expect(report.may_drop_records && report.records == 1 && report.dropped_records == 1);
    cr_expect_float_eq(report.share_kept, 0.75, 1e-9);
    expect_contains(transformed(cs_line_sample, &options, NULL), "refused: summing clones");
}

Test(transform, refuses_numbers_out_of_range)
{
    ph_transform_options wrong[] = {no_steps(), no_steps(), no_steps(), no_steps(), no_steps()};
    wrong[0].size = 0;
    wrong[1].cold_frames = 0;
    wrong[2].growth = (uint64_t)UINT32_MAX + 1;
    wrong[3].max_budget = wrong[3].min_budget - 1;
    memset(&wrong[4].layout, 7, sizeof wrong[4].layout);
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        expect_contains(transformed(line_sample, &wrong[i], NULL), "refused");
}

/* An exact allocation, so that a sanitizer sees any use of the fields that it lacks. */
static void *shortened(const void *whole, size_t size)
{
    size_t *older = memcpy(keep_new(size), whole, size);
    *older = size;
    return older;
}

Test(transform, older_and_shorter_options_get_the_defaults)
{
    ph_transform_options options = no_steps();
    options.preinline = options.has_cold_threshold = true;
    const char *usual = transformed(cs_line_sample, &options, NULL);
    options.min_budget = options.max_budget = 0;
    cr_assert_str_neq(transformed(cs_line_sample, &options, NULL), usual);
    size_t size = offsetof(ph_transform_options, size_threshold);
    expect_text(transformed(cs_line_sample, shortened(&options, size), NULL), usual);

    options.size_threshold = 3;
    ph_transform_options_init(&options, size);
    cr_expect(options.size == size && options.cold_frames == 1 && options.size_threshold == 3);
}

Test(transform, newer_options_work_until_a_new_field_is_set)
{
    struct {
        ph_transform_options known;
        uint64_t unknown;
    } newer = {.unknown = 5};
    ph_transform_options_init(&newer.known, sizeof newer);
    expect_text(transformed(line_sample, &newer.known, NULL), line_sample);
    newer.unknown = 1;
    expect_contains(transformed(line_sample, &newer.known, NULL), "does not have");
}

Test(transform, an_export_takes_older_and_shorter_options_and_reports)
{
    ph_export_options options;
    ph_export_options_init(&options, sizeof options);
    options.format = PH_FORMAT_TEXT;
    options.max_size = 1;
    const ph_profile *profile = body_parse(blob_of(line_sample));
    ph_export *prepared;
    cr_expect_eq(ph_export_prepare(profile, &options, &prepared, NULL), PH_EUNSUPPORTED);
    cr_expect_null(prepared);
    cr_assert_eq(ph_export_prepare(profile,
                                   shortened(&options, offsetof(ph_export_options, max_size)),
                                   &prepared, NULL),
                 PH_OK);
    blob file;
    FILE *stream = start_blob(&file);
    cr_expect_eq(ph_export_write(prepared, write_to_stream, stream, NULL), PH_OK);
    finish_blob(stream, &file);
    expect_text(file.data, line_sample);

    ph_transform_report report = {.size = offsetof(ph_transform_report, share_kept),
                                  .share_kept = 7};
    ph_export_report(prepared, &report);
    cr_expect(report.records == 2 && report.share_kept > 6);
    ph_export_free(prepared);
}

Test(transform, a_plan_needs_contexts_and_a_known_function)
{
    ph_preinline_plan plan;
    cr_expect_eq(ph_preinline_plan_compute(body_parse(blob_of(line_sample)), NULL, NULL, NULL, 0,
                                           &plan, NULL),
                 PH_EUNSUPPORTED);
    cr_expect_eq(ph_preinline_plan_compute(body_parse(blob_of(cs_line_sample)), NULL, NULL,
                                           "absent", 0, &plan, NULL),
                 PH_ENOTFOUND);
    ph_preinline_plan_free(&plan);
}
