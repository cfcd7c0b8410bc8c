/* command.h: a command, its options, and one use of it. Parsing, help and the request's query
 * string all follow from these tables. */
#ifndef PH_CLI_ARGS_COMMAND_H
#define PH_CLI_ARGS_COMMAND_H

#include "base/array.h"

typedef enum { PH_EXIT_DONE, PH_EXIT_FAILED, PH_EXIT_USAGE } ph_exit;

/* A table of options ends with a zeroed row. */
typedef struct {
    const char *name;
    const char *placeholder; /* for its value; NULL makes it a switch */
    const char *help;
    char letter;
    bool repeatable; /* otherwise the last use counts */
    bool local;      /* otherwise it goes to the daemon as a query parameter, with _ for - */
} ph_option;

enum { PH_MAX_OPTION_TABLES = 6 };

typedef struct ph_invocation ph_invocation;

typedef struct {
    const char *name;
    const char *operands; /* as the usage line shows them */
    size_t min_operands;
    size_t max_operands;
    const char *summary;
    const char *details;
    const ph_option *options[PH_MAX_OPTION_TABLES]; /* up to the first NULL */
    ph_exit (*run)(const ph_invocation *call);
} ph_command;

typedef struct {
    const ph_option *option;
    const char *value; /* "1" for a switch */
} ph_setting;

/* Its strings belong to argv. */
struct ph_invocation {
    const ph_command *command; /* NULL if none was named */
    PH_ARRAY(const char *) operands;
    PH_ARRAY(ph_setting) settings;
};

/* Each is defined in its file under commands/. */
extern const ph_command ph_blocks_command;
extern const ph_command ph_push_ir_command;
extern const ph_command ph_callees_command;
extern const ph_command ph_diff_command;
extern const ph_command ph_export_command;
extern const ph_command ph_replay_command;
extern const ph_command ph_order_command;
extern const ph_command ph_supplement_command;
extern const ph_command ph_flame_command;
extern const ph_command ph_graph_command;
extern const ph_command ph_imports_command;
extern const ph_command ph_head_command;
extern const ph_command ph_hot_command;
extern const ph_command ph_function_command;
extern const ph_command ph_web_command;
extern const ph_command ph_inline_command;
extern const ph_command ph_list_command;
extern const ph_command ph_match_command;
extern const ph_command ph_push_command;
extern const ph_command ph_collect_command;
extern const ph_command ph_snapshot_create_command;
extern const ph_command ph_snapshot_list_command;
extern const ph_command ph_snapshot_get_command;
extern const ph_command ph_snapshot_delete_command;
extern const ph_command ph_pin_command;
extern const ph_command ph_drop_command;
extern const ph_command ph_expire_command;
extern const ph_command ph_backup_command;
extern const ph_command ph_verify_command;
extern const ph_command ph_resend_command;
extern const ph_command ph_stats_command;
extern const ph_command ph_summary_command;

typedef struct {
    const ph_command *command;
    const char *group; /* on the first of each: what they are for */
} ph_command_row;

/* In the order of the help; ends with a zeroed row. */
extern const ph_command_row ph_commands[];

/* Accepted by every command, before or after its name. */
extern const ph_option ph_global_options[];
enum { PH_HELP_OPTION }; /* its place there */

extern const ph_option ph_selection_options[];
extern const ph_option ph_export_options[];
extern const ph_option ph_preinliner_options[];
extern const ph_option ph_top_option[];
extern const ph_option ph_json_option[];

#define PH_QUERY_OPTIONS ph_selection_options, ph_top_option, ph_json_option

#endif
