#include "answers/export_options.h"

#include "answers/transform_options.h"

#include <stdlib.h>

static bool read_version(const parameter_list *given, ph_export_options *out, failure *why)
{
    const ph_format_info *format = ph_format_at(out->format);
    if (!parameter_value(given, "gcov_version"))
        return true;
    if (!format->version_count)
        return fail(why, FAIL_BAD_PARAMETER, "gcov_version is only for --format gcov");
    const char **names = (const char **)must_have(calloc(format->version_count + 1, sizeof *names));
    for (size_t i = 0; i < format->version_count; i++)
        names[i] = format->versions[i].name;
    size_t version = 0;
    bool read = parameter_choice(given, "gcov_version", names, &version, why);
    out->write_options |= format->versions[version].option;
    free((void *)names);
    return read;
}

static unsigned write_options_of(const parameter_list *given)
{
    static const struct {
        const char *name;
        unsigned option;
    } switches[] = {{"md5", PH_WRITE_MD5},
                    {"compress", PH_WRITE_COMPRESSED},
                    {"symbol_list", PH_WRITE_SYMBOL_LIST},
                    {"split_layout", PH_WRITE_SPLIT},
                    {"no_vtables", PH_WRITE_NO_VTABLES}};
    unsigned options = 0;
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        options |= parameter_switch(given, switches[i].name) ? switches[i].option : 0;
    return options;
}

bool read_export_options(const parameter_list *given, ph_format format, ph_export_options *out,
                         ph_transform_options *steps, failure *why)
{
    ph_export_options_init(out, sizeof *out);
    if (!read_transform_options(given, steps, why))
        return false;
    out->format = format;
    out->steps = steps;
    out->write_options = write_options_of(given);
    out->vtables = parameter_switch(given, "vtables");
    out->allow_empty = parameter_switch(given, "allow_empty");
    out->raw_counts = parameter_switch(given, "raw_counts");
    out->max_size = parameter_number(given, "max_size", out->max_size);
    if (out->vtables && out->write_options & PH_WRITE_NO_VTABLES)
        return fail(why, FAIL_BAD_PARAMETER, "vtables cannot go with --no-vtables");
    return read_version(given, out, why);
}

ph_export *prepare_export(query *q, const ph_export_options *options)
{
    ph_export *prepared;
    query_check(q, ph_export_prepare(q->profile, options, &prepared, query_error(q)));
    if (q->why->code == FAIL_UNKNOWN_FUNCTION)
        q->why->code = FAIL_EMPTY_SELECTION;
    return prepared;
}
