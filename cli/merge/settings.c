#include "cli/merge/settings.h"

#include "answers/export_options.h"
#include "base/error.h"
#include "cli/args/arguments.h"
#include "cli/args/help.h"
#include "cli/client/reply.h"
#include "cli/output/message.h"
#include "common/cores.h"
#include "common/memory.h"
#include "proto/refusal.h"

#include <stdlib.h>

enum { MAX_THREADS = 65536, LAST_CUTOFF = 999999 };

void ph_merge_warn(void *settings, const char *warning)
{
    const ph_merge_settings *self = settings;
    ph_complain("warning: %s", warning);
    must(!json_object_array_add(self->warnings, must_have(json_object_new_string(warning))));
}

static bool is_given(const ph_merge_settings *self, const char *option)
{
    return ph_option_value(self->call, option) != NULL;
}

/* Whether the option is given and applies. */
static bool takes_effect(ph_merge_settings *self, const char *option, bool applies,
                         const char *needs)
{
    if (is_given(self, option) && !applies) {
        char *warning = ph_sprintf("--%s is ignored, as it needs %s", option, needs);
        ph_merge_warn(self, warning);
        free(warning);
    }
    return is_given(self, option) && applies;
}

/* Sets *index to the value's place among the option's choices, if the option is given. */
static ph_exit read_choice(const ph_invocation *call, const char *name, size_t *index)
{
    for (size_t i = 0; i < call->settings.count; i++) {
        const ph_setting *setting = &call->settings.items[i];
        if (strcmp(setting->option->name, name) != 0)
            continue;
        for (*index = 0; setting->option->choices[*index]; ++*index) {
            if (strcmp(setting->option->choices[*index], setting->value) == 0)
                return PH_EXIT_DONE;
        }
        char *choices = ph_help_value(setting->option);
        ph_exit status =
            ph_wrong_usage(call, "--%s must be %s, not '%s'", name, choices, setting->value);
        free(choices);
        return status;
    }
    return PH_EXIT_DONE;
}

/* The last of --format, --text, --binary and --extbinary counts. */
static ph_exit read_format(const ph_invocation *call, ph_format *out)
{
    const char *name = "extbinary";
    for (size_t i = 0; i < call->settings.count; i++) {
        const ph_setting *setting = &call->settings.items[i];
        if (strcmp(setting->option->name, "format") == 0)
            name = setting->value;
        else if (ph_format_find(setting->option->name))
            name = setting->option->name;
    }
    const ph_format_info *format = ph_format_find(name);
    if (!format && strcmp(name, "bolt") == 0)
        return ph_wrong_usage(call, "--format bolt needs address files, which only a daemon takes: "
                                    "use push and export");
    if (!format)
        return ph_wrong_usage(call, "unknown format '%s'", name);
    *out = format->format;
    return PH_EXIT_DONE;
}

static ph_exit read_options_of_export(ph_merge_settings *self, ph_format format)
{
    const ph_invocation *call = self->call;
    for (size_t i = 0; i < call->settings.count; i++) {
        const ph_setting *setting = &call->settings.items[i];
        const ph_option *option = setting->option;
        /* llvm-profdata takes the last of several patterns, where export refuses them. */
        bool is_replaced =
            self->follows_llvm && ph_option_value(call, option->name) != setting->value;
        if (option->parameter && !is_replaced)
            parameters_add(&self->given, option->parameter->name, setting->value);
    }
    failure why = {0};
    if (parameters_check(&self->given, call->command->route, 0, NULL, &why) &&
        read_export_options(&self->given, format, &self->export, &self->steps, &why))
        return PH_EXIT_DONE;
    json_object *refusal = new_refusal(&why);
    ph_exit status = ph_refusal_report(refusal, NULL);
    json_object_put(refusal);
    return status;
}

static ph_exit read_llvm_values(ph_merge_settings *self)
{
    static const ph_layout layouts[] = {PH_LAYOUT_FLAT, PH_LAYOUT_NESTED};
    const ph_invocation *call = self->call;
    size_t mode = PH_FAIL_ON_ANY, layout = SIZE_MAX;
    uint64_t size_limit = 0;
    self->cold_cutoff = LAST_CUTOFF;
    if (read_choice(call, "failure-mode", &mode) ||
        read_choice(call, "convert-sample-profile-layout", &layout) ||
        ph_option_number(call, "num-threads", 0, MAX_THREADS, &self->threads) ||
        ph_option_number(call, "output-size-limit", 0, UINT64_MAX, &size_limit) ||
        ph_option_number(call, "sample-frame-depth-for-cold-context", 1, UINT32_MAX,
                         &self->steps.cold_frames) ||
        ph_option_number(call, "profile-summary-cutoff-cold", 0, LAST_CUTOFF, &self->cold_cutoff) ||
        ph_option_number(call, "profile-summary-cold-count", 0, UINT64_MAX,
                         &self->steps.cold_threshold))
        return PH_EXIT_USAGE;
    self->failure_mode = (ph_failure_mode)mode;
    self->threads = self->threads ? self->threads : ph_core_count();
    self->steps.has_cold_threshold |= is_given(self, "profile-summary-cold-count");
    if (layout < PH_LENGTH(layouts))
        self->steps.layout = layouts[layout];
    if (size_limit)
        self->export.max_size = size_limit;
    return PH_EXIT_DONE;
}

ph_exit ph_merge_settings_read(const ph_invocation *call, ph_merge_settings *out)
{
    *out = (ph_merge_settings){call, .follows_llvm = ph_option_value(call, "sample"),
                               .warnings = must_have(json_object_new_array())};
    ph_format format = PH_FORMAT_EXTBINARY;
    ph_exit status = read_format(call, &format);
    if (status == PH_EXIT_DONE)
        status = read_options_of_export(out, format);
    return status == PH_EXIT_DONE ? read_llvm_values(out) : status;
}

void ph_merge_settings_clear(ph_merge_settings *settings)
{
    parameters_clear(&settings->given);
    json_object_put(settings->warnings);
}

static ph_status apply_renaming(const ph_renaming *renaming, ph_profile **profile, ph_error *err)
{
    if (!renaming->new_ids.count)
        return PH_OK;
    ph_profile *renamed;
    ph_status status = ph_profile_rename(*profile, renaming, &renamed, err);
    if (status == PH_OK) {
        ph_profile_free(*profile);
        *profile = renamed;
    }
    return status;
}

static ph_status find_cold_threshold(ph_merge_settings *self, const ph_profile *profile,
                                     ph_error *err)
{
    ph_transform_options *steps = &self->steps;
    ph_summary summary;
    ph_status status = ph_summary_compute(profile, &summary, err);
    /* LLVM rounds the share up to one of the summary's. */
    for (size_t i = 0; status == PH_OK && !steps->has_cold_threshold && i < PH_CUTOFF_COUNT; i++) {
        steps->has_cold_threshold = summary.cutoffs[i].per_million >= self->cold_cutoff;
        steps->cold_threshold = summary.cutoffs[i].min_count;
    }
    return status;
}

static void drop_cold_functions(ph_merge_settings *self, ph_profile *profile)
{
    size_t records = profile->records;
    for (uint32_t i = 0; i < profile->contexts.count; i++) {
        const ph_node *record = profile->contexts.items[i].record;
        if (record && record->total < self->steps.cold_threshold)
            ph_profile_hide_record(profile, i);
    }
    char *warning = ph_sprintf("the profile has no contexts, so --sample-trim-cold-context drops "
                               "cold functions: %zu of %zu",
                               records - profile->records, records);
    if (profile->records < records)
        ph_merge_warn(self, warning);
    free(warning);
}

static ph_status apply_cold_options(ph_merge_settings *self, ph_profile *profile, ph_error *err)
{
    ph_transform_options *steps = &self->steps;
    bool has_contexts = profile->flags & PH_CONTEXTS;
    bool trims = is_given(self, "sample-trim-cold-context");
    bool trims_functions =
        trims && !has_contexts; /* as llvm-profdata does, and an export refuses */
    steps->trim_cold |= trims && has_contexts;
    steps->merge_cold |=
        takes_effect(self, "sample-merge-cold-context", has_contexts, "a profile with contexts");
    ph_status status = PH_OK;
    if (!steps->has_cold_threshold && (trims_functions || self->cold_cutoff != LAST_CUTOFF))
        status = find_cold_threshold(self, profile, err);
    if (status == PH_OK && trims_functions)
        drop_cold_functions(self, profile);
    return status;
}

static ph_status apply_symbols(ph_merge_settings *self, const ph_names *listed, ph_profile *profile,
                               ph_error *err)
{
    if (is_given(self, "drop-profile-symbol-list"))
        ph_names_clear(&profile->symbols);
    if (!ph_names_import(&profile->symbols, listed, NULL))
        return ph_fail_memory(err);
    if (!profile->symbols.count || !(self->follows_llvm || is_given(self, "prof-sym-list")))
        return PH_OK;
    if (ph_format_at(self->export.format)->options & PH_WRITE_SYMBOL_LIST)
        self->export.write_options |= PH_WRITE_SYMBOL_LIST;
    else
        ph_merge_warn(self, "this format cannot hold the symbol list; extbinary can");
    return PH_OK;
}

static void follow_llvm(ph_merge_settings *self, ph_profile *profile)
{
    ph_export_options *export = &self->export;
    bool keeps_contexts = profile->flags & PH_CONTEXTS && self->steps.layout == PH_LAYOUT_KEEP;
    bool can_split = ph_format_at(export->format)->options & PH_WRITE_SPLIT && !keeps_contexts;
    if (!takes_effect(self, "split-layout", can_split, "extbinary or text without contexts"))
        export->write_options &= ~(unsigned)PH_WRITE_SPLIT;
    export->vtables |= export->format == PH_FORMAT_TEXT && !is_given(self, "no-vtables");
    export->allow_empty = true;
    profile->flags &= ~(unsigned)PH_PARTIAL;
}

static void apply_extbinary_options(ph_merge_settings *self, ph_profile *profile)
{
    bool applies = self->export.format == PH_FORMAT_EXTBINARY;
    if (takes_effect(self, "use-md5", applies, "extbinary"))
        self->export.write_options |= PH_WRITE_MD5;
    if (takes_effect(self, "compress-all-sections", applies, "extbinary"))
        self->export.write_options |= PH_WRITE_COMPRESSED;
    if (takes_effect(self, "gen-partial-profile", applies, "extbinary"))
        profile->flags |= PH_PARTIAL;
}

ph_status ph_merge_settings_apply(ph_merge_settings *settings, const ph_named_files *named,
                                  ph_profile **profile, ph_error *err)
{
    ph_status status = apply_renaming(&named->renaming, profile, err);
    if (status == PH_OK)
        status = apply_cold_options(settings, *profile, err);
    if (status == PH_OK)
        status = apply_symbols(settings, &named->symbols, *profile, err);
    if (status != PH_OK)
        return status;
    if (settings->follows_llvm)
        follow_llvm(settings, *profile);
    apply_extbinary_options(settings, *profile);
    return PH_OK;
}
