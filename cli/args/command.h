/* command.h: a command, its options, and one use of it.
 *
 * Each file cli/commands/NAME.c defines one `const ph_command ph_NAME_command`, and the build lists
 * them all in command_list.h. Parsing, help, the manual and the request's query string follow from
 * that definition and from the command's route in proto/openapi.yaml. */
#ifndef PH_CLI_ARGS_COMMAND_H
#define PH_CLI_ARGS_COMMAND_H

#include "base/array.h"
#include "base/bytes.h"
#include "route_table.h"

#include <stdatomic.h>

typedef enum { PH_EXIT_DONE, PH_EXIT_FAILED, PH_EXIT_USAGE } ph_exit;

/* A table of options ends with a zeroed row. Help texts mark code with `backticks`. */
typedef struct {
    const char *name;
    const char *placeholder; /* for its value; an option without this or choices is a switch */
    const char *help;
    const char *const *choices; /* ending with NULL; or NULL */
    const char *default_value;  /* for the help; may be NULL */
    const char *group;          /* of options that several commands share, or NULL */
    char letter;
    bool repeatable;               /* otherwise the last use counts */
    bool once;                     /* repeats are kept, for the command or the daemon to refuse */
    const ph_parameter *parameter; /* that carries it to the daemon; NULL for a local option */
} ph_option;

typedef PH_ARRAY(ph_option) ph_options;

/* The headings of the help, in order. */
typedef enum { PH_GROUP_ADD, PH_GROUP_QUERY, PH_GROUP_BUILD, PH_GROUP_ADMIN } ph_command_group;

typedef struct ph_invocation ph_invocation;

typedef struct {
    const char *name; /* one word, or two as in "snapshot get" */
    ph_command_group group;
    unsigned position;    /* in its group; commands without one come last, by name */
    const char *operands; /* as the usage line shows them; may be NULL */
    size_t min_operands;
    size_t max_operands;
    const char *summary;
    const char *details; /* one paragraph; may be NULL */
    const char *example; /* what follows "profhub"; may be NULL */

    const ph_route *route;         /* whose query parameters are the command's options */
    const char *takes_only;        /* one option or group of the route, or NULL for all */
    const char *const *leaves_out; /* options and groups of the route, ending with NULL; or NULL */
    const ph_option *options;      /* the local ones; may be NULL */
    bool writes_file;              /* and so takes -o */
    bool reads_files;              /* in place of a profile, and so takes --file */
    /* As in LLVM's tools: one dash or two, no shortened names, and switches may take =false. */
    bool has_llvm_syntax;
    ph_exit (*run)(const ph_invocation *call);
} ph_command;

typedef struct {
    const ph_option *option;
    const char *value; /* "1" for a switch */
} ph_setting;

/* A request that is answered in this process. */
typedef struct {
    const ph_route *route;
    ph_buffer parameters; /* each name and each value ends with a NUL */
    ph_buffer body;       /* of the reply */
    ph_buffer answer;     /* what the daemon sends in the header Profhub-Answer */
} ph_local_request;

/* Sets the reply, and returns its HTTP status; or reports a failure and returns 0. */
typedef long ph_responder(const ph_invocation *call, ph_local_request *request);

/* Its strings belong to argv. */
struct ph_invocation {
    const ph_command *command; /* NULL if none was named */
    ph_options options;        /* that the command takes */
    PH_ARRAY(const char *) operands;
    PH_ARRAY(ph_setting) settings;
    const atomic_bool *cancelled; /* another thread sets this to end the requests; may be NULL */
    ph_responder *respond;        /* in place of the daemon, or NULL */
};

/* Accepted by every command, before or after its name. */
extern const ph_option ph_global_options[];
enum { PH_HELP_OPTION }; /* its index there */

static inline bool ph_option_takes_value(const ph_option *option)
{
    return option->placeholder || option->choices;
}

/* `group` may be NULL, for the options that have none. */
bool ph_option_is_in(const ph_option *option, const char *group);

/* How many of the options are in that group. */
size_t ph_options_in(const ph_options *options, const char *group);

/* Whether the option at `index` has a group, and is the first in it. */
bool ph_option_starts_group(const ph_options *options, size_t index);

/* All that the command takes but the global ones. The caller frees the items. */
ph_options ph_command_options(const ph_command *command);

/* Puts a list that ends with NULL in the order of the help. */
void ph_commands_sort(const ph_command **commands);

/* Completes "Commands to ...". */
const char *ph_command_group_purpose(ph_command_group group);

#endif
