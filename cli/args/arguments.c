#include "cli/args/arguments.h"

#include "base/count.h"
#include "cli/args/help.h"
#include "cli/output/message.h"
#include "common/memory.h"
#include "common/values.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* What getopt_long() returns: for an operand, and for the first option without a letter. */
enum { OPERAND = 1, FIRST_LONG_CODE = 256 };

/* The options in force, in our form and in getopt's. */
typedef struct {
    PH_ARRAY(const ph_option *) options;
    PH_ARRAY(struct option) long_options;
    ph_buffer letters;
} grammar;

static void add_option(grammar *syntax, const ph_option *option)
{
    int code = option->letter ? option->letter : FIRST_LONG_CODE + (int)syntax->options.count;
    bool takes_value = ph_option_takes_value(option);
    PH_APPEND(&syntax->options, option);
    PH_APPEND(
        &syntax->long_options,
        (struct option){option->name, takes_value ? required_argument : no_argument, 0, code});
    if (option->letter) {
        ph_put_bytes(&syntax->letters, &option->letter, 1);
        ph_put_string(&syntax->letters, takes_value ? ":" : "");
    }
}

static grammar grammar_of(const ph_invocation *call)
{
    grammar syntax = {0};
    /* "+" stops at the command's name; "-" returns operands in their place among the options. */
    ph_put_string(&syntax.letters, call->command ? "-:" : "+:");
    for (const ph_option *option = ph_global_options; option->name; option++)
        add_option(&syntax, option);
    for (size_t i = 0; i < call->options.count; i++)
        add_option(&syntax, &call->options.items[i]);
    PH_APPEND(&syntax.long_options, (struct option){0});
    return syntax;
}

static const ph_option *option_with_code(const grammar *syntax, int code)
{
    for (size_t i = 0; i < syntax->options.count; i++) {
        if (syntax->long_options.items[i].val == code)
            return syntax->options.items[i];
    }
    return NULL;
}

static void forget(ph_invocation *call, const ph_option *option)
{
    size_t kept = 0;
    for (size_t i = 0; i < call->settings.count; i++) {
        if (call->settings.items[i].option != option)
            call->settings.items[kept++] = call->settings.items[i];
    }
    call->settings.count = kept;
}

static void record(ph_invocation *call, ph_setting setting)
{
    if (!setting.option->repeatable && !setting.option->once)
        forget(call, setting.option);
    PH_APPEND(&call->settings, setting);
}

static ph_exit ask_for_value(const ph_invocation *call, const ph_option *option)
{
    char *value = ph_help_value(option);
    ph_exit status = ph_wrong_usage(call, "--%s needs a value: %s", option->name, value);
    free(value);
    return status;
}

static ph_exit refuse_option(const ph_invocation *call, const grammar *syntax, const char *word)
{
    const ph_option *option = option_with_code(syntax, optopt);
    if (option && ph_option_takes_value(option))
        return ask_for_value(call, option);
    if (option)
        return ph_wrong_usage(call, "--%s takes no value", option->name);
    if (optopt)
        return ph_wrong_usage(call, "unknown option '-%c'", optopt);
    return ph_wrong_usage(call, "unknown option '%s'%s", word,
                          call->command ? "" : "; a command's options come after its name");
}

/* Leaves optind at the first word that it did not take. */
static ph_exit parse_options(int argc, char **argv, ph_invocation *call)
{
    grammar syntax = grammar_of(call);
    const char *letters = ph_buffer_text(&syntax.letters);
    ph_exit status = PH_EXIT_DONE;
    optind = 0;
    while (status == PH_EXIT_DONE) {
        int code = getopt_long(argc, argv, letters, syntax.long_options.items, NULL);
        if (code == -1)
            break;
        const ph_option *option = option_with_code(&syntax, code);
        if (option)
            record(call, (ph_setting){option, ph_option_takes_value(option) ? optarg : "1"});
        else if (code == OPERAND)
            PH_APPEND(&call->operands, optarg);
        else
            status = refuse_option(call, &syntax, argv[optind - 1]);
    }
    free((void *)syntax.options.items);
    free(syntax.long_options.items);
    ph_buffer_clear(&syntax.letters);
    return status;
}

static bool is_called(const ph_option *option, const char *name, size_t length)
{
    return (length == 1 && *name == option->letter) ||
           (strncmp(option->name, name, length) == 0 && !option->name[length]);
}

static const ph_option *option_called(const ph_invocation *call, const char *name, size_t length)
{
    for (const ph_option *option = ph_global_options; option->name; option++) {
        if (is_called(option, name, length))
            return option;
    }
    for (size_t i = 0; i < call->options.count; i++) {
        if (is_called(&call->options.items[i], name, length))
            return &call->options.items[i];
    }
    return NULL;
}

static ph_exit set_switch(ph_invocation *call, const ph_option *option, const char *value)
{
    bool is_on;
    const char *expected = ph_parse_switch(value, &is_on);
    if (expected)
        return ph_wrong_usage(call, "--%s must be %s, not '%s'", option->name, expected, value);
    if (is_on)
        record(call, (ph_setting){option, "1"});
    else
        forget(call, option);
    return PH_EXIT_DONE;
}

/* Takes argv[optind], and the next word if that is its value. */
static ph_exit take_llvm_option(char **argv, ph_invocation *call)
{
    const char *word = argv[optind++];
    const char *name = word + (word[1] == '-' ? 2 : 1);
    /* A number may follow a letter at once, as in -j8. */
    size_t length = *name && isdigit((unsigned char)name[1]) ? 1 : strcspn(name, "=");
    const ph_option *option = option_called(call, name, length);
    if (!option)
        return ph_wrong_usage(call, "unknown option '%.*s'", (int)strcspn(word, "="), word);
    const char *value = name[length] ? name + length + (name[length] == '=') : NULL;
    if (!ph_option_takes_value(option))
        return set_switch(call, option, value ? value : "1");
    if (!value && !argv[optind])
        return ask_for_value(call, option);
    record(call, (ph_setting){option, value ? value : argv[optind++]});
    return PH_EXIT_DONE;
}

/* In place of parse_options(). getopt_long_only() would take LLVM's -fs-discriminator-pass for -f
 * with a value. */
static ph_exit parse_llvm_options(int argc, char **argv, ph_invocation *call)
{
    ph_exit status = PH_EXIT_DONE;
    for (optind = 1; status == PH_EXIT_DONE && optind < argc;) {
        const char *word = argv[optind];
        if (strcmp(word, "--") == 0) {
            optind++;
            break;
        }
        if (word[0] == '-' && word[1])
            status = take_llvm_option(argv, call);
        else
            PH_APPEND(&call->operands, argv[optind++]);
    }
    return status;
}

static ph_exit check_operands(const ph_invocation *call)
{
    const ph_command *command = call->command;
    if (call->operands.count < command->min_operands)
        return ph_wrong_usage(call, "%s needs %s", command->name, command->operands);
    if (call->operands.count > command->max_operands)
        return ph_wrong_usage(call, "unexpected argument '%s'",
                              call->operands.items[command->max_operands]);
    for (size_t i = 0; i < call->operands.count; i++) {
        if (!*call->operands.items[i])
            return ph_wrong_usage(call, "argument %zu of %s is empty", i + 1, command->name);
    }
    return PH_EXIT_DONE;
}

/* A name may be two words, of a family and of one command in it. `words` ends with NULL. */
static ph_exit find_command(const ph_command *const *commands, char **words, ph_invocation *out)
{
    size_t length = strlen(words[0]);
    ph_buffer family = {0};
    for (; *commands && !out->command; commands++) {
        const char *name = (*commands)->name;
        if (strcspn(name, " ") != length || strncmp(name, words[0], length) != 0)
            continue;
        if (!name[length] || (words[1] && strcmp(name + length + 1, words[1]) == 0))
            out->command = *commands;
        ph_put_string(&family, family.size ? "," : "");
        ph_put_string(&family, name + length);
    }
    ph_exit status = PH_EXIT_DONE;
    if (family.size && !out->command && words[1] &&
        (!strcmp(words[1], "--help") || !strcmp(words[1], "-h")))
        record(out, (ph_setting){&ph_global_options[PH_HELP_OPTION], "1"});
    else if (family.size && !out->command)
        status = ph_wrong_usage(out, "%s needs one of:%s", words[0], ph_buffer_text(&family));
    else if (!out->command)
        status = ph_wrong_usage(out, "unknown command '%s'", words[0]);
    ph_buffer_clear(&family);
    return status;
}

ph_exit ph_arguments_parse(const ph_command *const *commands, int argc, char **argv,
                           ph_invocation *out)
{
    *out = (ph_invocation){0};
    ph_exit status = parse_options(argc, argv, out);
    if (status != PH_EXIT_DONE || optind >= argc)
        return status;
    status = find_command(commands, argv + optind, out);
    if (!out->command)
        return status;

    out->options = ph_command_options(out->command);
    optind += strchr(out->command->name, ' ') != NULL;
    argc -= optind;
    argv += optind;
    status = (out->command->has_llvm_syntax ? parse_llvm_options : parse_options)(argc, argv, out);
    if (status != PH_EXIT_DONE || ph_option_value(out, "help") || ph_option_value(out, "version"))
        return status;
    for (int after_dashes = optind; after_dashes < argc; after_dashes++)
        PH_APPEND(&out->operands, argv[after_dashes]);
    return check_operands(out);
}

void ph_invocation_clear(ph_invocation *call)
{
    free((void *)call->operands.items);
    free(call->settings.items);
    free(call->options.items);
    *call = (ph_invocation){0};
}

const char *ph_option_value(const ph_invocation *call, const char *name)
{
    for (size_t i = call->settings.count; i-- > 0;) {
        if (strcmp(call->settings.items[i].option->name, name) == 0)
            return call->settings.items[i].value;
    }
    return NULL;
}

const ph_option *ph_option_given_from(const ph_invocation *call, const char *group)
{
    for (size_t i = 0; i < call->settings.count; i++) {
        if (ph_option_is_in(call->settings.items[i].option, group))
            return call->settings.items[i].option;
    }
    return NULL;
}

ph_exit ph_option_number(const ph_invocation *call, const char *name, uint64_t min, uint64_t max,
                         uint64_t *value)
{
    const char *text = ph_option_value(call, name);
    if (!text || (ph_count_parse(text, strlen(text), value) && *value >= min && *value <= max))
        return PH_EXIT_DONE;
    return ph_wrong_usage(call,
                          "--%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                          name, min, max, text);
}

ph_exit ph_option_seconds(const ph_invocation *call, const char *name, uint64_t min, uint64_t max,
                          uint64_t *value)
{
    const char *text = ph_option_value(call, name);
    if (!text)
        return PH_EXIT_DONE;
    uint64_t milliseconds;
    bool is_whole = !ph_parse_number(text, value);
    if (!is_whole && !ph_parse_duration(text, &milliseconds)) {
        is_whole = milliseconds % 1000 == 0;
        *value = milliseconds / 1000;
    }
    if (is_whole && *value >= min && *value <= max)
        return PH_EXIT_DONE;
    return ph_wrong_usage(call,
                          "--%s must be a duration such as 30s or 5m, from %" PRIu64 " to %" PRIu64
                          " whole seconds, not '%s'",
                          name, min, max, text);
}

ph_exit ph_option_share(const ph_invocation *call, const char *name, ph_weight *value)
{
    const char *text = ph_option_value(call, name);
    const char *expected = text ? ph_parse_share(text, value) : NULL;
    return expected ? ph_wrong_usage(call, "--%s must be %s, not '%s'", name, expected, text)
                    : PH_EXIT_DONE;
}

ph_exit ph_wrong_usage(const ph_invocation *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *message = ph_vsprintf(format, args);
    va_end(args);
    ph_complain("%s", message);
    free(message);
    fprintf(stderr, "Try 'profhub %s%s--help'.\n", call->command ? call->command->name : "",
            call->command ? " " : "");
    return PH_EXIT_USAGE;
}
