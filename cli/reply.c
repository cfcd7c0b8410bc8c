#include "cli/reply.h"

#include "cli/json.h"
#include "cli/output/message.h"
#include "cli/output/names.h"
#include "cli/output/units.h"
#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>

#define JSON_SPACE " \t\r\n"

enum { MAX_NAMES_LISTED = 6 };

json_object *ph_refusal_new(const char *code, const char *message)
{
    char *printable = ph_printable(message);
    json_object *error = must_have(json_object_new_object());
    json_object_object_add(error, "code", json_object_new_string(code));
    json_object_object_add(error, "message", json_object_new_string(printable));
    free(printable);
    json_object *refusal = must_have(json_object_new_object());
    json_object_object_add(refusal, "error", error);
    return refusal;
}

json_object *ph_refusal_parse(long http_status, const char *body)
{
    json_object *refusal = ph_json_parse_object(body);
    if (*ph_member_text(ph_member(refusal, "error"), "message"))
        return refusal;
    json_object_put(refusal);
    char *message = ph_sprintf("the daemon refused the request with HTTP status %ld", http_status);
    refusal = ph_refusal_new("http_error", message);
    free(message);
    return refusal;
}

static void show_nearest(json_object *error)
{
    for (size_t i = 0; i < ph_member_length(error, "nearest"); i++) {
        const char *spelled = ph_member_item_text(error, "nearest", i);
        char *readable = ph_readable_name(spelled);
        char *entry = strcmp(readable, spelled) == 0 ? ph_sprintf("%s", spelled)
                                                     : ph_sprintf("%s  (%s)", readable, spelled);
        char *line = ph_printable(entry);
        fprintf(stderr, "%s  %s\n", i ? "" : "The nearest names are:\n", line);
        free(line);
        free(entry);
        free(readable);
    }
}

static bool starts_with_parameter(const char *message)
{
    const char *rest = message + strspn(message, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return strncmp(rest, " must be ", strlen(" must be ")) == 0 ||
           strncmp(rest, " is only ", strlen(" is only ")) == 0;
}

static void complain_of_flag(const char *message)
{
    char *flagged = ph_sprintf("--%s", message);
    for (char *at = flagged; *at != ' '; at++)
        *at = (char)(*at == '_' ? '-' : *at);
    ph_complain("%s", flagged);
    free(flagged);
}

ph_exit ph_refusal_report(json_object *refusal, const char *file)
{
    json_object *error = ph_member(refusal, "error");
    const char *message = ph_member_text(error, "message");
    bool wrong_usage = strcmp(ph_member_text(error, "code"), "bad_parameter") == 0;
    if (wrong_usage && starts_with_parameter(message))
        complain_of_flag(message);
    else if (!file || wrong_usage)
        ph_complain("%s", message);
    else if (ph_member(error, "line"))
        ph_complain("%s:%s: %s", file, ph_member_text(error, "line"), message);
    else if (ph_member(error, "offset"))
        ph_complain("%s: offset %s: %s", file, ph_member_text(error, "offset"), message);
    else
        ph_complain("%s: %s", file, message);
    show_nearest(error);
    return wrong_usage ? PH_EXIT_USAGE : PH_EXIT_FAILED;
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, JSON_SPACE);
}

/* Inside a string quotes are escaped, so a quoted word before a colon can only be a key. */
static const char *value_after(const char *body, const char *quoted_key)
{
    for (const char *at = body; (at = strstr(at, quoted_key));) {
        at = skip_space(at + strlen(quoted_key));
        if (*at == ':')
            return skip_space(at + 1);
    }
    return "";
}

bool ph_reply_has_warnings(const char *body)
{
    const char *value = value_after(body, "\"warnings\"");
    return *value == '[' && *skip_space(value + 1) != ']';
}

bool ph_reply_is_duplicate(const char *body)
{
    return *value_after(body, "\"duplicate\"") == 't';
}

bool ph_reply_is_refusal(const char *body)
{
    return *value_after(body, "\"error\"") == '{';
}

void ph_reply_print(const char *body)
{
    size_t length = strlen(body);
    fputs(body, stdout);
    if (length && body[length - 1] != '\n')
        putchar('\n');
}

void ph_reply_show_warnings(json_object *reply)
{
    for (size_t i = 0; i < ph_member_length(reply, "warnings"); i++)
        ph_complain("warning: %s", ph_member_item_text(reply, "warnings", i));
}

/* "build a", "builds a, b" or "40 builds" */
static char *names_or_count(json_object *selection, const char *key, const char *noun)
{
    char *more = ph_sprintf("more_%s", key);
    size_t count = ph_member_length(selection, key) + ph_member_count(selection, more);
    free(more);
    if (!count || count > MAX_NAMES_LISTED)
        return ph_sprintf("%s", ph_count_label(count, noun).text);
    char *names = ph_member_joined(selection, key);
    char *phrase = ph_sprintf("%s %s", count == 1 ? noun : key, names);
    free(names);
    return phrase;
}

/* Beside what was really sampled, the sum of the totals must not pass for a number of samples. */
static char *describe_amount(json_object *selection)
{
    if (!ph_member(selection, "sampled"))
        return ph_sprintf("%s",
                          ph_count_label(ph_member_count(selection, "samples"), "sample").text);
    return ph_sprintf("%s, total count %s", ph_member_text(selection, "sampled"),
                      ph_member_text(selection, "samples"));
}

char *ph_reply_describe_selection(json_object *reply)
{
    json_object *selection = ph_member(reply, "selection");
    char *builds = names_or_count(selection, "builds", "build");
    char *workloads = names_or_count(selection, "workloads", "workload");
    char *time =
        ph_sprintf("; %s to %s UTC", ph_minute_label(ph_member_text(selection, "since")).text,
                   ph_minute_label(ph_member_text(selection, "until")).text);
    char *left_out = ph_sprintf(", %s left out for another probe checksum",
                                ph_member_text(selection, "left_out_samples"));
    char *decay = ph_sprintf(
        ", half-life %s",
        ph_duration_label(ph_member_count(selection, "half_life_seconds") * 1000000).text);
    char *amount = describe_amount(selection);
    char *line =
        ph_sprintf("%s%s; %s%s%s; %s, %s%s", builds,
                   json_object_get_boolean(ph_member(selection, "pinned")) ? " (pinned)" : "",
                   workloads, ph_member(selection, "since") ? time : "",
                   ph_member(selection, "half_life_seconds") ? decay : "",
                   ph_count_label(ph_member_count(selection, "fragments"), "fragment").text, amount,
                   ph_member_count(selection, "left_out_samples") ? left_out : "");
    free(amount);
    free(left_out);
    free(decay);
    free(time);
    free(workloads);
    free(builds);
    return line;
}

void ph_reply_show_selection(json_object *reply)
{
    char *line = ph_reply_describe_selection(reply);
    ph_say("%s: %s", ph_member_text(ph_member(reply, "selection"), "profile"), line);
    free(line);
}
