#include "cli/args/command.h"

/* clang-format off */
const ph_command_row ph_commands[] = {
    {.command = &ph_push_command, .group = "add samples"},
    {.command = &ph_collect_command},
    {.command = &ph_push_ir_command},

    {.command = &ph_list_command, .group = "see what is hot"},
    {.command = &ph_hot_command},
    {.command = &ph_summary_command},
    {.command = &ph_head_command},
    {.command = &ph_function_command},
    {.command = &ph_callees_command},
    {.command = &ph_inline_command},
    {.command = &ph_imports_command},
    {.command = &ph_blocks_command},
    {.command = &ph_graph_command},
    {.command = &ph_diff_command},
    {.command = &ph_flame_command},
    {.command = &ph_web_command},

    {.command = &ph_export_command, .group = "feed a build"},
    {.command = &ph_match_command},
    {.command = &ph_replay_command},
    {.command = &ph_order_command},
    {.command = &ph_supplement_command},
    {.command = &ph_snapshot_create_command},
    {.command = &ph_snapshot_list_command},
    {.command = &ph_snapshot_get_command},
    {.command = &ph_snapshot_delete_command},

    {.command = &ph_stats_command, .group = "look after the daemon"},
    {.command = &ph_pin_command},
    {.command = &ph_drop_command},
    {.command = &ph_expire_command},
    {.command = &ph_backup_command},
    {.command = &ph_verify_command},
    {.command = &ph_resend_command},
    {0},
};
/* clang-format on */

const ph_option ph_global_options[] = {
    [PH_HELP_OPTION] = {"help", .help = "Show this help", .letter = 'h', .local = true},
    {"socket", "PATH",
     "The daemon's socket (default: $PROFHUB_SOCKET, else the user's or the machine's)",
     .local = true},
    {"url", "URL", "Or its TCP listener (default: $PROFHUB_URL)", .local = true},
    {"token-file", "FILE", "The token for that (default: the value of $PROFHUB_TOKEN)",
     .local = true},
    {"ca-file", "FILE", "Trust this certificate authority (default: $PROFHUB_CA_FILE)",
     .local = true},
    {"version", .help = "Show the version", .local = true},
    {0},
};

const ph_option ph_selection_options[] = {
    {"build", "BUILD|all", "Merge this build (default: the one that 'list' marks)",
     .repeatable = true},
    {"workload", "NAME[=WEIGHT]", "Merge this workload, as in batch=0.5 (default: all)",
     .repeatable = true},
    {"method", "METHOD|all",
     "hardware, software, timer or unknown (default: the best with enough data)",
     .repeatable = true},
    {"since", "TIME", .help = "From this time: RFC 3339, a date, Unix seconds, or an age like 7d"},
    {"until", "TIME", .help = "Up to this time"},
    {"half-life", "DURATION",
     .help = "Halve a window's counts for each such span before the newest"},
    {0},
};

const ph_option ph_preinliner_options[] = {
    {"size-threshold", "N", .help = "The hottest calls inline up to 100 N lines (default: 1500)"},
    {"growth", "N", .help = "A function's budget, as a multiple of its lines (default: 12)"},
    {"min-budget", "LINES", .help = "The least budget (default: 100)"},
    {"max-budget", "LINES", .help = "The largest budget (default: 50000)"},
    {"cold-threshold", "N", .help = "The count that is cold (default: the summary's)"},
    {0},
};

const ph_option ph_top_option[] = {
    {"top", "N", .help = "Show at most N rows; 0 shows all"},
    {0},
};

const ph_option ph_json_option[] = {
    {"json", .help = "Print the daemon's reply as JSON", .local = true},
    {0},
};
