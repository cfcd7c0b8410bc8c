#include "cli/output/selection.h"

#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/units.h"
#include "common/memory.h"

#include <stdlib.h>

enum { MAX_NAMES_LISTED = 6 };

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

/* "3 fragments, 500 samples" */
static char *describe_content(json_object *selection, const char *key, const char *noun)
{
    char *left_out = ph_sprintf(", %s left out for another probe checksum",
                                ph_member_text(selection, "left_out_samples"));
    char *amount = describe_amount(selection);
    char *text = ph_sprintf("%s, %s%s", ph_count_label(ph_member_count(selection, key), noun).text,
                            amount, ph_member_count(selection, "left_out_samples") ? left_out : "");
    free(amount);
    free(left_out);
    return text;
}

char *ph_reply_describe_selection(json_object *reply)
{
    json_object *selection = ph_member(reply, "selection");
    if (ph_member(selection, "files"))
        return describe_content(selection, "files", "file");
    char *builds = names_or_count(selection, "builds", "build");
    char *workloads = names_or_count(selection, "workloads", "workload");
    char *time =
        ph_sprintf("; %s to %s UTC", ph_minute_label(ph_member_text(selection, "since")).text,
                   ph_minute_label(ph_member_text(selection, "until")).text);
    char *decay = ph_sprintf(
        ", half-life %s",
        ph_duration_label(ph_member_count(selection, "half_life_seconds") * 1000000).text);
    char *content = describe_content(selection, "fragments", "fragment");
    char *line =
        ph_sprintf("%s%s; %s%s%s; %s", builds,
                   json_object_get_boolean(ph_member(selection, "pinned")) ? " (pinned)" : "",
                   workloads, ph_member(selection, "since") ? time : "",
                   ph_member(selection, "half_life_seconds") ? decay : "", content);
    free(content);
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
