/* settings.h: what a merge's options ask for: those of `export`, and llvm-profdata's on top.
 *
 * An option of `export` is refused where it does not apply. One of llvm-profdata is ignored there,
 * as it is by that program, but with a warning. */
#ifndef PH_CLI_MERGE_SETTINGS_H
#define PH_CLI_MERGE_SETTINGS_H

#include "cli/merge/named.h"
#include "proto/parameters.h"

#include <profhub/transform.h>

/* Points into itself, so it must not be copied. */
typedef struct {
    const ph_invocation *call;
    bool follows_llvm; /* where export's defaults differ */
    uint64_t threads;
    ph_failure_mode failure_mode;
    parameter_list given;
    ph_export_options export;
    ph_transform_options steps;
    uint64_t cold_cutoff;  /* per million */
    json_object *warnings; /* an array of all that ph_merge_warn() has shown */
} ph_merge_settings;

/* Reports wrong usage. Whatever this returns, the caller clears *out. */
ph_exit ph_merge_settings_read(const ph_invocation *call, ph_merge_settings *out);
void ph_merge_settings_clear(ph_merge_settings *settings);

/* Does to the merged profile what llvm-profdata's options ask for and an export cannot do, and
 * completes the export's options, some of which depend on the profile. May replace *profile. */
ph_status ph_merge_settings_apply(ph_merge_settings *settings, const ph_named_files *named,
                                  ph_profile **profile, ph_error *err);

/* A ph_warning_sink, whose closure is the settings. */
void ph_merge_warn(void *settings, const char *warning);

#endif
