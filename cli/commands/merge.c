#include "cli/args/arguments.h"
#include "cli/client/download.h"
#include "cli/merge/output.h"
#include "cli/output/message.h"
#include "command_list.h"

static ph_exit merge(ph_merge_settings *settings, const ph_named_files *named,
                     const double *min_similarity, ph_file *file)
{
    ph_input_sum sum;
    ph_error error;
    bool done = ph_inputs_merge(&named->inputs, settings->threads, settings->failure_mode, &sum);
    if (done && ph_merge_settings_apply(settings, named, &sum.profile, &error) != PH_OK) {
        ph_complain("%s", error.message);
        done = false;
    }
    done = done && ph_merge_write(settings, &sum, min_similarity, file);
    ph_profile_free(sum.profile);
    return done ? PH_EXIT_DONE : PH_EXIT_FAILED;
}

static ph_exit open_output(const ph_merge_settings *settings, ph_file *file)
{
    const char *name = ph_option_value(settings->call, "output");
    return ph_output_open_named(settings->call, !name && settings->follows_llvm ? "-" : name,
                                ph_format_at(settings->export.format)->is_text, file);
}

static ph_exit run(const ph_invocation *call)
{
    bool compares = ph_option_value(call, "if-similarity-below");
    ph_weight share = {0, 1};
    if (ph_option_share(call, "if-similarity-below", &share))
        return PH_EXIT_USAGE;
    double similarity = ph_weight_as_double(share);

    ph_merge_settings settings;
    ph_named_files named = {0};
    ph_file file = {.fd = -1};
    ph_exit status = ph_merge_settings_read(call, &settings);
    if (status == PH_EXIT_DONE)
        status = ph_named_files_read(call, &named);
    if (status == PH_EXIT_DONE)
        status = open_output(&settings, &file);
    if (status == PH_EXIT_DONE && compares && !file.target)
        status = ph_wrong_usage(call, "--if-similarity-below needs a regular file for -o");
    if (status == PH_EXIT_DONE)
        status = merge(&settings, &named, compares ? &similarity : NULL, &file);
    ph_file_close(&file);
    ph_named_files_clear(&named);
    ph_merge_settings_clear(&settings);
    return status;
}

/* In the orders of ph_failure_mode, and of the layouts in merge/settings.c. */
static const char *const failure_modes[] = {"any", "all", "warn", NULL};
static const char *const layouts[] = {"flat", "nest", NULL};

static const ph_option options[] = {
    {"weighted-input", "WEIGHT,FILE", "Merge FILE too, with its counts multiplied by WEIGHT",
     .repeatable = true},
    {"input-files", "FILE", "Merge the files listed in FILE, each on a line as `[WEIGHT,]PATH`",
     .letter = 'f', .once = true},
    {"failure-mode", .choices = failure_modes, .default_value = "any",
     .help = "Fail if any file is bad, only if all are, or only warn of them"},
    {"num-threads", "N", "Use at most N threads. By default one for each core", .letter = 'j'},
    {"remapping-file", "FILE", "Rename the functions listed in FILE, each on a line as `OLD NEW`",
     .letter = 'r', .once = true},
    {"prof-sym-list", "FILE",
     .help = "Write the symbol list, and add the names on FILE's lines to it", .once = true},
    {"drop-profile-symbol-list", .help = "Leave out the symbol lists of the merged files"},
    {"gen-partial-profile",
     .help = "Mark the profile as partial, so that LLVM does not take unsampled code for cold"},
    {"if-similarity-below", "SHARE",
     .help =
         "Replace FILE only if the new profile's similarity to FILE is below SHARE, such as 0.95"},
    {"sample", .help = "Take llvm-profdata's defaults where those of `export` differ"},
    {"extbinary", .help = "Like `--format extbinary`"},
    {"text", .help = "Like `--format text`"},
    {"binary", .help = "Like `--format binary`"},
    {"use-md5", .help = "Like `--md5`"},
    {"compress-all-sections", .help = "Like `--compress`"},
    {"convert-sample-profile-layout", .choices = layouts, .help = "Like `--layout`"},
    {"sample-merge-cold-context", .help = "Like `--merge-cold`"},
    {"sample-trim-cold-context", .help = "Like `--trim-cold`"},
    {"sample-frame-depth-for-cold-context", "N", .help = "Like `--cold-frames`"},
    {"profile-summary-cold-count", "N", .help = "Like `--cold-threshold`"},
    {"profile-summary-cutoff-cold", "N", .default_value = "999999",
     .help = "Take the cold threshold from the counts that make up N millionths of all samples"},
    {"output-size-limit", "BYTES", .help = "Like `--max-size`, but 0 is no limit"},
    {0},
};

/* What only a store knows: its windows, binaries, methods and single fragments. */
static const char *const left_out[] = {"selection",      "binary",        "raw-counts",
                                       "allow-outliers", "allow-partial", NULL};

const ph_command ph_merge_command = {
    .name = "merge",
    .group = PH_GROUP_BUILD,
    .position = 5,
    .operands = "FILE|DIR|-... -o FILE|-",
    .max_operands = SIZE_MAX,
    .summary = "Merge profile files into one, without a daemon",
    .details = "It reads files, directories and archives as `push` does, and writes what `export` "
               "would. Every file counts, also a copy of another. If anything fails, the old "
               "output stays. The sample-profile options of `llvm-profdata merge` work too: every "
               "option takes one dash or two, and a switch may end in `=false`.",
    .example = "merge /var/profiles -o app.prof",
    .route = &ph_route_export,
    .leaves_out = left_out,
    .options = options,
    .writes_file = true,
    .has_llvm_syntax = true,
    .run = run,
};
