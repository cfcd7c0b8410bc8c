#include "converting.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static void free_settings(void *settings)
{
    config_free(settings);
}

const config *converter_settings(const char *yaml)
{
    config *settings = keep_with(keep_new(sizeof *settings), free_settings);
    const char *path = temp_text("converter.yaml", yaml);
    config_set_defaults(settings);
    free(settings->database);
    settings->database = strdup(temp_path("store"));
    cr_assert(config_read(settings, path));
    return settings;
}

static void close_workspace(void *files)
{
    workspace_close(files);
}

const workspace *workspace_with(const config *settings, const char *profile, const char *code,
                                const char *debug)
{
    workspace *files = keep_with(keep_new(sizeof *files), close_workspace);
    failure why;
    cr_assert(workspace_open(files, settings, profile, &why), "%s", why.error.message);
    file_write(format("%s/code", files->directory), file_read(code));
    if (debug)
        file_write(format("%s/debug", files->directory), file_read(debug));
    return files;
}

static void clear_addresses(void *addresses)
{
    ph_addresses_clear(addresses);
}

ph_binary_addresses *addresses_of(const char *binary)
{
    ph_addresses *all = keep_with(keep_new(sizeof *all), clear_addresses);
    return ph_addresses_binary(all, build_id_of(binary), "app");
}

void add_trace(ph_binary_addresses *addresses, ph_trace_kind kind, ph_trace trace)
{
    cr_assert(ph_traces_add(&addresses->traces[kind], trace));
}

uint64_t address_of(const char *binary, const char *function)
{
    const char *line =
        strstr(format("\n%s", run_ok(ARGS("nm", "-P", binary)).out), format("\n%s T ", function));
    cr_assert_not_null(line);
    return strtoull(line + strlen(function) + strlen("\n T "), NULL, 16);
}

converted convert(const config *settings, const workspace *files,
                  const ph_binary_addresses *addresses)
{
    converted result = {0};
    ph_buffer profile = {0}, warnings = {0};
    converter_run(settings, files, addresses, &profile, &warnings, &result.why);
    result.profile = keep_buffer(&profile);
    result.warnings = keep_buffer(&warnings).data;
    return result;
}
