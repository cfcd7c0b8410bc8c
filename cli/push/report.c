#include "cli/push/report.h"

#include "cli/args/arguments.h"
#include "cli/client/reply.h"
#include "cli/output/json.h"
#include "cli/output/message.h"
#include "cli/output/progress.h"
#include "cli/output/units.h"
#include "cli/push/sender.h"
#include "common/clock.h"
#include "common/memory.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

ph_push_report ph_report_start(const ph_invocation *call, size_t files)
{
    return (ph_push_report){.json = ph_option_value(call, "json"),
                            .sender = ph_sender_of(call),
                            .files = files,
                            .start_ms = ph_now_ms(),
                            .warnings_shown = must_have(json_object_new_object())};
}

static const char *name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

/* Splices "file" into the text of an object that has members. */
static void print_json(const ph_push_report *report, const char *path, const char *object)
{
    char *printable = ph_printable(path);
    json_object *name = must_have(json_object_new_string(printable));
    ph_progress_erase();
    putchar('{');
    if (!report->omits_file)
        printf("\"file\":%s,", ph_json_text(name));
    ph_reply_print(object + 1);
    ph_stdout_flush();
    json_object_put(name);
    free(printable);
}

static void show_new_warnings(ph_push_report *report, const char *path, const char *body)
{
    json_object *reply = ph_json_parse_object(body);
    for (size_t i = 0; i < ph_member_length(reply, "warnings"); i++) {
        const char *warning = ph_member_item_text(reply, "warnings", i);
        if (json_object_object_get_ex(report->warnings_shown, warning, NULL))
            continue;
        json_object_object_add(report->warnings_shown, warning, NULL);
        if (report->omits_file)
            ph_complain("warning: %s", warning);
        else
            ph_complain("%s: warning: %s", name_of(path), warning);
    }
    json_object_put(reply);
}

void ph_report_accepted(ph_push_report *report, const char *path, uint64_t size, const char *reply)
{
    if (ph_reply_is_duplicate(reply)) {
        report->duplicates++;
    } else {
        report->pushed++;
        report->bytes += size;
    }
    if (ph_reply_has_warnings(reply))
        show_new_warnings(report, path, reply);
    if (report->json)
        print_json(report, path, reply);
}

/* The daemon's log and stats have the refusal under that name. */
static void name_sender(const ph_push_report *report, json_object *error)
{
    char *message =
        ph_sprintf("%s (sender '%s')", ph_member_text(error, "message"), report->sender);
    json_object_object_add(error, "message", must_have(json_object_new_string(message)));
    free(message);
}

static void count_refusal(ph_push_report *report, const char *path, json_object *refusal)
{
    report->refused++;
    if (report->json)
        print_json(report, path, ph_json_text(refusal));
    const char *code = ph_member_text(ph_member(refusal, "error"), "code");
    bool denied = strcmp(code, "unauthorized") == 0 || strcmp(code, "forbidden") == 0;
    if (!denied && strcmp(code, "bad_parameter") != 0 && strcmp(code, "unreadable") != 0)
        name_sender(report, ph_member(refusal, "error"));
    if (!report->stopped_with) {
        ph_exit status = ph_refusal_report(refusal, denied ? NULL : name_of(path));
        report->stopped_with = denied || status == PH_EXIT_USAGE ? status : PH_EXIT_DONE;
    }
    json_object_put(refusal);
}

void ph_report_refused(ph_push_report *report, const char *path, long http_status,
                       const char *reply)
{
    json_object *refusal = ph_refusal_parse(http_status, reply);
    const char *code = ph_member_text(ph_member(refusal, "error"), "code");
    if (!report->key_stands_for_samples || strcmp(code, "key_conflict") != 0) {
        count_refusal(report, path, refusal);
        return;
    }
    json_object_put(refusal);
    report->duplicates++;
    if (report->json)
        print_json(report, path, "{\"duplicate\":true}");
}

void ph_report_unreadable(ph_push_report *report, const char *path, const char *cause)
{
    count_refusal(report, path, ph_refusal_new("unreadable", cause));
}

void ph_report_abandoned(ph_push_report *report, const char *path, const char *cause)
{
    /* The cause is the same for them all, and there may be thousands. */
    if (!report->abandoned++)
        ph_complain("%s: %s", name_of(path), cause);
    if (report->json) {
        json_object *refusal = ph_refusal_new("gave_up", cause);
        print_json(report, path, ph_json_text(refusal));
        json_object_put(refusal);
    }
}

void ph_report_show_progress(const ph_push_report *report)
{
    ph_progress_show(report->pushed + report->duplicates + report->refused + report->abandoned,
                     report->files, report->bytes);
}

ph_exit ph_report_finish(ph_push_report *report, const char *profile)
{
    json_object_put(report->warnings_shown);
    free(report->sender);
    ph_progress_erase();
    if (report->stopped_with)
        return report->stopped_with;
    assert(report->pushed + report->duplicates + report->refused + report->abandoned ==
           report->files);
    if (!report->json) {
        char *abandoned = ph_sprintf(", %zu given up", report->abandoned);
        ph_say("%s: %zu pushed, %s, %zu refused%s; %s in %.2f s", profile, report->pushed,
               ph_count_label(report->duplicates, "duplicate").text, report->refused,
               report->abandoned ? abandoned : "", ph_size_label(report->bytes).text,
               (double)(ph_now_ms() - report->start_ms) / 1e3);
        free(abandoned);
    }
    return report->refused || report->abandoned ? PH_EXIT_FAILED : PH_EXIT_DONE;
}
