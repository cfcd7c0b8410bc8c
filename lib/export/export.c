/* export.c: from a merged profile to the file for a compiler, and what the file lacks. */
#include "base/options.h"
#include "export/fit.h"
#include "formats/table.h"
#include "selection/method.h"
#include "transform/options.h"
#include "transform/pipeline.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_WARNING = 512 };

struct ph_export {
    ph_format format;
    unsigned write_options;
    ph_transformed result;
    unsigned losses; /* once it is written */
    bool omits_vtables_on_request;
    bool omits_symbols;             /* although they were asked for */
    char thin_warning[MAX_WARNING]; /* empty unless the profile is treated as thin */
};

static const ph_export_options defaults = {
    .size = sizeof defaults, .format = PH_FORMAT_EXTBINARY, .max_size = UINT64_MAX};

void ph_export_options_init(ph_export_options *options, size_t size)
{
    options->size = size;
    ph_sized_fill(options, &defaults, sizeof defaults);
}

static void add_default_steps(ph_transform_options *steps, const ph_format_driver *format)
{
    steps->keep_calls |= format->export_defaults.keep_calls ||
                         (steps->infer_callers && steps->layout == PH_LAYOUT_FLAT);
    if (steps->layout == PH_LAYOUT_KEEP)
        steps->layout = format->export_defaults.layout;
}

static void protect_thin_profile(ph_export *self, const char *sampled,
                                 const ph_format_driver *format, ph_transform_options *steps)
{
    snprintf(self->thin_warning, sizeof self->thin_warning,
             "the profile is thin, with %s where %d timer samples or %d branches would be enough: "
             "collect more samples to get the full speed-up",
             sampled ? sampled : "few samples", PH_ENOUGH_TIMER_SAMPLES, PH_ENOUGH_BRANCHES);
    if (!format->export_defaults.raise_missed)
        return;
    steps->raise_missed = true;
    /* LLVM takes a listed function without samples for cold. */
    unsigned symbol_list = self->write_options & format->info.options & PH_WRITE_SYMBOL_LIST;
    self->omits_symbols = symbol_list;
    self->write_options &= ~symbol_list;
}

static ph_status refuse_empty(const ph_export *self, bool allow_empty,
                              const ph_format_driver *format, const ph_transform_options *steps,
                              ph_error *err)
{
    if (!allow_empty)
        return ph_fail(err, PH_ENOTFOUND, "%s; pass --allow-empty to export an empty profile",
                       !self->result.report.dropped_records ? "the selection has no functions"
                       : ph_transform_filters(steps)
                           ? "--function and --no-function leave no record"
                           : "all of the selection is cold");
    const char *refusal = format->export_defaults.empty_refusal;
    return refusal ? ph_fail(err, PH_EUNSUPPORTED, "%s", refusal) : PH_OK;
}

static ph_status prepare(ph_export *self, const ph_profile *profile,
                         const ph_export_options *options, ph_error *err)
{
    const ph_format_driver *format;
    ph_transform_options steps;
    ph_status status = ph_driver_of(options->format, &format, err);
    if (status == PH_OK)
        status = ph_transform_options_read(options->steps, &steps, err);
    if (status != PH_OK)
        return status;
    self->format = options->format;
    self->write_options = options->write_options | (options->vtables ? 0U : PH_WRITE_NO_VTABLES);
    self->omits_vtables_on_request = options->write_options & PH_WRITE_NO_VTABLES;
    if (options->vtables && self->omits_vtables_on_request)
        return ph_fail(
            err, PH_EUNSUPPORTED,
            "the option vtables and PH_WRITE_NO_VTABLES contradict each other: set only one");

    add_default_steps(&steps, format);
    if (options->thin && !options->raw_counts)
        protect_thin_profile(self, options->sampled, format, &steps);
    status = ph_transform_run(profile, &steps, &self->result, err);
    if (status == PH_OK && options->max_size != UINT64_MAX)
        status = ph_fit_to_size(&self->result, self->format, self->write_options, options->max_size,
                                err);
    if (status == PH_OK && !self->result.profile->records)
        status = refuse_empty(self, options->allow_empty, format, &steps, err);
    return status;
}

ph_status ph_export_prepare(const ph_profile *profile, const ph_export_options *options,
                            ph_export **out, ph_error *err)
{
    *out = NULL;
    ph_export_options complete = defaults;
    ph_status status =
        ph_options_overlay(&complete, sizeof complete, options, "ph_export_options", err);
    if (status != PH_OK)
        return status;
    ph_export *prepared = calloc(1, sizeof *prepared);
    if (!prepared)
        return ph_fail_memory(err);
    status = prepare(prepared, profile, &complete, err);
    if (status == PH_OK)
        *out = prepared;
    else
        ph_export_free(prepared);
    return status;
}

ph_status ph_export_write(ph_export *prepared, ph_sink sink, void *closure, ph_error *err)
{
    return ph_profile_write_with_losses(prepared->result.profile, prepared->format,
                                        prepared->write_options, sink, closure, &prepared->losses,
                                        err);
}

void ph_export_report(const ph_export *prepared, ph_transform_report *report)
{
    ph_sized_fill(report, &prepared->result.report, sizeof *report);
}

static void warn_if_thin(const ph_export *self, ph_warning_sink warn, void *closure)
{
    if (!self->thin_warning[0])
        return;
    warn(closure, self->thin_warning);
    if (self->result.report.count_factor) {
        char warning[MAX_WARNING];
        snprintf(warning, sizeof warning,
                 "so that code which sampling missed is not compiled as cold, lines without "
                 "samples get a small count and all other counts are multiplied by %" PRIu64
                 "; --raw-counts turns that off",
                 self->result.report.count_factor);
        warn(closure, warning);
    }
    if (self->omits_symbols)
        warn(closure, "the symbol list is left out, as LLVM would compile every listed function "
                      "without samples as cold; --raw-counts keeps the list");
}

static void warn_of_samples(uint64_t samples, const char *what_happened, ph_warning_sink warn,
                            void *closure)
{
    if (!samples)
        return;
    char warning[MAX_WARNING];
    snprintf(warning, sizeof warning, "%" PRIu64 " samples %s", samples, what_happened);
    warn(closure, warning);
}

void ph_export_warnings(const ph_export *prepared, ph_warning_sink warn, void *closure)
{
    enum {
        FIRST_LOSSES = PH_LOST_FLAGS | PH_LOST_ATTRIBUTES | PH_LOST_VTABLES | PH_OMITTED_VTABLES
    };
    const ph_transform_report *report = &prepared->result.report;
    unsigned losses =
        prepared->losses & ~(prepared->omits_vtables_on_request ? PH_OMITTED_VTABLES : 0U);
    warn_if_thin(prepared, warn, closure);
    warn_of_samples(report->left_out_samples,
                    "are left out, as they have another probe checksum than the rest of their "
                    "function, and so come from other source code",
                    warn, closure);
    warn_of_samples(
        report->lost_recursive_samples,
        "of recursive contexts are lost in the pre-inliner, as they are in llvm-profgen", warn,
        closure);
    ph_write_warnings(prepared->format, losses & FIRST_LOSSES, warn, closure);
    if (report->filtered_hashes)
        warn(closure, "some functions are known only by their hash, which --function and "
                      "--no-function match only when given the whole name");
    ph_write_warnings(prepared->format, losses & ~(unsigned)FIRST_LOSSES, warn, closure);
    if (prepared->write_options & PH_WRITE_SYMBOL_LIST && !prepared->result.profile->symbols.count)
        warn(closure, "no fragment of the selected builds had a symbol list");
}

void ph_export_free(ph_export *prepared)
{
    if (prepared)
        ph_profile_free(prepared->result.owned);
    free(prepared);
}
