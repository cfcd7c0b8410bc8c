#include "cli/push/tally.h"

#include "cli/json.h"
#include "cli/output/message.h"
#include "cli/output/progress.h"
#include "cli/output/units.h"
#include "cli/reply.h"
#include "common/clock.h"
#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>

ph_tally ph_tally_start(size_t files, bool json)
{
    return (ph_tally){.json = json,
                      .files = files,
                      .start_ms = ph_now_ms(),
                      .warnings_shown = must_have(json_object_new_object())};
}

static const char *name_of(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

/* Splices "file" into the text of an object that has members. */
static void print_json(const ph_tally *tally, const char *path, const char *object)
{
    char *printable = ph_printable(path);
    json_object *name = must_have(json_object_new_string(printable));
    ph_progress_erase();
    putchar('{');
    if (!tally->omits_file)
        printf("\"file\":%s,", ph_json_text(name));
    ph_reply_print(object + 1);
    ph_stdout_flush();
    json_object_put(name);
    free(printable);
}

static void show_new_warnings(ph_tally *tally, const char *path, const char *body)
{
    json_object *reply = ph_json_parse_object(body);
    for (size_t i = 0; i < ph_member_length(reply, "warnings"); i++) {
        const char *warning = ph_member_item_text(reply, "warnings", i);
        if (json_object_object_get_ex(tally->warnings_shown, warning, NULL))
            continue;
        json_object_object_add(tally->warnings_shown, warning, NULL);
        ph_complain("%s: warning: %s", name_of(path), warning);
    }
    json_object_put(reply);
}

void ph_tally_accepted(ph_tally *tally, const char *path, uint64_t size, const char *reply)
{
    if (ph_reply_is_duplicate(reply)) {
        tally->duplicates++;
    } else {
        tally->pushed++;
        tally->bytes += size;
    }
    if (ph_reply_has_warnings(reply))
        show_new_warnings(tally, path, reply);
    if (tally->json)
        print_json(tally, path, reply);
}

static void count_refusal(ph_tally *tally, const char *path, json_object *refusal)
{
    tally->refused++;
    if (tally->json)
        print_json(tally, path, ph_json_text(refusal));
    const char *code = ph_member_text(ph_member(refusal, "error"), "code");
    bool denied = strcmp(code, "unauthorized") == 0 || strcmp(code, "forbidden") == 0;
    if (!tally->stopped_with) {
        ph_exit status = ph_refusal_report(refusal, denied ? NULL : name_of(path));
        tally->stopped_with = denied || status == PH_EXIT_USAGE ? status : PH_EXIT_DONE;
    }
    json_object_put(refusal);
}

void ph_tally_refused(ph_tally *tally, const char *path, long http_status, const char *reply)
{
    count_refusal(tally, path, ph_refusal_parse(http_status, reply));
}

void ph_tally_unreadable(ph_tally *tally, const char *path, const char *cause)
{
    count_refusal(tally, path, ph_refusal_new("unreadable", cause));
}

void ph_tally_abandoned(ph_tally *tally, const char *path, const char *cause)
{
    /* The cause is the same for them all, and there may be thousands. */
    if (!tally->abandoned++)
        ph_complain("%s: %s", name_of(path), cause);
    if (tally->json) {
        json_object *refusal = ph_refusal_new("gave_up", cause);
        print_json(tally, path, ph_json_text(refusal));
        json_object_put(refusal);
    }
}

void ph_tally_show_progress(const ph_tally *tally)
{
    ph_progress_show(tally->pushed + tally->duplicates + tally->refused + tally->abandoned,
                     tally->files, tally->bytes);
}

ph_exit ph_tally_finish(ph_tally *tally, const char *profile)
{
    json_object_put(tally->warnings_shown);
    ph_progress_erase();
    if (tally->stopped_with)
        return tally->stopped_with;
    if (!tally->json) {
        char *abandoned = ph_sprintf(", %zu given up", tally->abandoned);
        ph_say("%s: %zu pushed, %s, %zu refused%s; %s in %.2f s", profile, tally->pushed,
               ph_count_label(tally->duplicates, "duplicate").text, tally->refused,
               tally->abandoned ? abandoned : "", ph_size_label(tally->bytes).text,
               (double)(ph_now_ms() - tally->start_ms) / 1e3);
        free(abandoned);
    }
    return tally->refused || tally->abandoned ? PH_EXIT_FAILED : PH_EXIT_DONE;
}
