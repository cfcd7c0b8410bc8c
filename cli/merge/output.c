#include "cli/merge/output.h"

#include "cli/args/arguments.h"
#include "cli/client/download.h"
#include "cli/files/refresh.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    ph_file *file;
    bool is_held; /* in `held`, until it has been compared with the old file */
    ph_buffer held;
    ph_transform_report report;
} output;

static bool take(void *closure, const void *data, size_t size)
{
    output *out = closure;
    if (!out->is_held)
        return ph_file_write(out->file, data, size);
    ph_put_bytes(&out->held, data, size);
    must(!out->held.failed);
    return true;
}

static void warn_of_sum(ph_merge_settings *settings, const ph_profile *profile)
{
    const ph_read_report whole = {sizeof whole, .saturated = ph_profile_saturated(profile)};
    ph_read_warnings(&whole, ph_merge_warn, settings);
    uint64_t left_out = ph_profile_left_out(profile);
    if (!left_out)
        return;
    char *warning =
        ph_sprintf("%" PRIu64 " samples are left out, as the files have different probe checksums "
                   "for their functions: merge the profiles of each build apart",
                   left_out);
    ph_merge_warn(settings, warning);
    free(warning);
}

static bool export_profile(ph_merge_settings *settings, const ph_profile *profile, output *out)
{
    /* An export refuses to write empty text, which llvm-profdata does write. */
    bool may_be_blank = settings->follows_llvm && settings->export.format == PH_FORMAT_TEXT;
    settings->export.allow_empty &= !may_be_blank;
    ph_export *prepared;
    ph_error error;
    ph_status status = ph_export_prepare(profile, &settings->export, &prepared, &error);
    if (status == PH_OK)
        status = ph_export_write(prepared, take, out, &error);
    if (status == PH_OK) {
        ph_export_report(prepared, &out->report);
        ph_export_warnings(prepared, ph_merge_warn, settings);
    } else if (status == PH_ENOTFOUND && may_be_blank) {
        status = PH_OK;
    } else if (status == PH_ENOTFOUND && !profile->records) {
        ph_complain("the files have no functions; pass --allow-empty to write an empty profile");
    } else if (status != PH_EIO) {
        ph_complain("%s", error.message);
    }
    if (status == PH_OK && !out->report.records)
        ph_merge_warn(settings, "the merged profile has no functions");
    ph_export_free(prepared);
    return status == PH_OK;
}

/* `refresh` may be NULL, in these two. */
static void print_json(const ph_merge_settings *settings, const ph_input_sum *sum,
                       const output *out, const ph_refresh *refresh)
{
    json_object *answer = new_object();
    put_count(answer, "files", sum->files);
    put_count(answer, "skipped", sum->skipped);
    put_count(answer, "records", out->report.records);
    put_count(answer, "dropped_records", out->report.dropped_records);
    must(!json_object_object_add(answer, "warnings", json_object_get(settings->warnings)));
    if (refresh)
        ph_refresh_put(refresh, answer);
    ph_output_print_json(answer, out->file);
    json_object_put(answer);
}

static void describe(const ph_input_sum *sum, const output *out, const ph_refresh *refresh)
{
    ph_say("Merged %s of %s in all.", ph_count_label(sum->files, "file").text,
           ph_size_label(sum->bytes).text);
    if (sum->skipped)
        ph_say("Skipped %s.", ph_count_label(sum->skipped, "bad file").text);
    bool written = !refresh || !ph_refresh_keeps(refresh);
    if (written)
        ph_say("Wrote %s to %s.", ph_size_label(out->file->size).text, out->file->name);
    if (refresh)
        ph_refresh_say(refresh);
    if (written && out->report.may_drop_records)
        ph_say("The file keeps %s of the samples, in %s; %zu dropped.",
               ph_percent_label(out->report.share_kept).text,
               ph_count_label(out->report.records, "record").text, out->report.dropped_records);
}

static bool commit(output *out, ph_refresh *refresh)
{
    if (out->is_held)
        ph_refresh_compare(refresh, &out->held);
    if (out->is_held && ph_refresh_keeps(refresh)) {
        out->file->size = refresh->old.size;
        return true;
    }
    if (!ph_file_write(out->file, out->held.data, out->held.size) || !ph_file_commit(out->file))
        return false;
    if (refresh->notice)
        ph_complain("replaced %s without comparing it with the new profile: %s", out->file->name,
                    refresh->notice);
    return true;
}

bool ph_merge_write(ph_merge_settings *settings, const ph_input_sum *sum,
                    const double *min_similarity, ph_file *file)
{
    ph_refresh refresh = {0};
    if (min_similarity)
        refresh = ph_refresh_start(file->name, *min_similarity);
    output out = {file, refresh.has_old, .report = {.size = sizeof out.report}};
    warn_of_sum(settings, sum->profile);
    bool written = export_profile(settings, sum->profile, &out) && commit(&out, &refresh);
    if (written && ph_option_value(settings->call, "json"))
        print_json(settings, sum, &out, min_similarity ? &refresh : NULL);
    else if (written && !file->is_stdout && !settings->follows_llvm)
        describe(sum, &out, min_similarity ? &refresh : NULL);
    ph_buffer_clear(&out.held);
    ph_refresh_clear(&refresh);
    return written;
}
