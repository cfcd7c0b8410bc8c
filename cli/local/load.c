#include "cli/local/load.h"

#include "base/error.h"
#include "cli/output/message.h"
#include "cli/push/sources.h"
#include "cli/system/input.h"
#include "common/cores.h"
#include "export/merge_files.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the callback's type */
static ph_status load(void *sources, size_t input, ph_buffer *content, uint64_t *weight,
                      ph_error *err)
{
    (void)weight;
    const ph_source *source = &((ph_sources *)sources)->files.items[input];
    const char *problem = source->problem ? source->problem : ph_input_read(source->path, content);
    return problem ? ph_fail(err, PH_EIO, "%s", problem) : PH_OK;
}

static void warn(void *path, const char *warning)
{
    ph_complain("warning: %s: %s", (const char *)path, warning);
}

static void show_warnings(void *sources, size_t input, const ph_read_report *report)
{
    ph_read_warnings(report, warn, ((ph_sources *)sources)->files.items[input].path);
}

static bool name_bad_file(void *sources, size_t input, ph_status status, const ph_error *why)
{
    (void)status;
    const char *path = ((ph_sources *)sources)->files.items[input].path;
    if (why->line)
        ph_complain("%s:%zu: %s", path, why->line, why->message);
    else if (why->has_offset)
        ph_complain("%s: offset %zu: %s", path, why->offset, why->message);
    else
        ph_complain("%s: %s", path, why->message);
    return false;
}

bool ph_load_files(const char *path, ph_loaded_files *out)
{
    ph_sources sources = {0};
    ph_sources_add(&sources, path);
    const ph_merge_inputs inputs = {.count = sources.files.count,
                                    .threads = ph_core_count(),
                                    .closure = &sources,
                                    .load = load,
                                    .merged = show_warnings,
                                    .skip_bad = name_bad_file};
    ph_error err;
    ph_status status = ph_merge_files(&inputs, &out->profile, &err);
    if (status == PH_ENOMEM)
        ph_complain("%s: %s", path, err.message);
    out->files = sources.files.count;
    ph_sources_clear(&sources);
    return status == PH_OK;
}
