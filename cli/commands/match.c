/* match.c: the binary is read here, so that the daemon opens no path that a client chose. */
#include "cli/output/match.h"

#include "cli/arguments.h"
#include "cli/client.h"
#include "cli/json.h"
#include "cli/memory.h"
#include "cli/output/message.h"
#include "cli/reply.h"
#include "proto/values.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_TOP = 20 };

typedef struct {
    const ph_invocation *call;
    ph_weight min;
    uint64_t top;
    ph_elf_file binary;
    ph_profile *profile;
    json_object *answer;
} matching;

static ph_exit read_options(matching *self)
{
    if (ph_option_share(self->call, "min", &self->min))
        return PH_EXIT_USAGE;
    self->top = ph_option_value(self->call, "json") ? 0 : DEFAULT_TOP;
    return ph_option_number(self->call, "top", 0, UINT64_MAX, &self->top);
}

static ph_exit accept_export(matching *self, const ph_buffer *content, const char *answer)
{
    /* The daemon has already applied its own limits, which may be wider than the defaults. */
    static const ph_limits widest = {SIZE_MAX / 4, UINT32_MAX, PH_DEPTH_CEILING};
    ph_error err = {.message = "it names no selection"};
    self->profile = ph_must(ph_profile_new());
    self->answer = ph_json_parse_object(answer);
    if (!self->answer ||
        ph_profile_add(self->profile, content->data, content->size, &widest, &err) != PH_OK) {
        ph_complain("cannot read the daemon's export: %s", err.message);
        return PH_EXIT_FAILED;
    }
    json_object_object_del(self->answer, "sha256");
    ph_reply_show_warnings(self->answer);
    return PH_EXIT_DONE;
}

/* The very file that a build would get, since its flags decide how clang looks names up. */
static ph_exit fetch_profile(matching *self)
{
    ph_request request;
    ph_buffer content = {0}, answer = {0};
    ph_exit status = ph_request_init(&request, self->call, self->call->operands.items[0], "export");
    if (status == PH_EXIT_DONE) {
        ph_request_forward_options(&request, "top");
        ph_request_add(&request, "no_vtables", "true");
        status = ph_request_stream(&request, ph_collect, &content, &answer);
    }
    if (status == PH_EXIT_DONE)
        status = accept_export(self, &content, ph_buffer_text(&answer));
    ph_buffer_clear(&content);
    ph_buffer_clear(&answer);
    ph_request_clear(&request);
    return status;
}

static ph_exit conclude(const matching *self, const ph_match *match)
{
    static const ph_weight good_enough = {9, 10};
    if (!ph_match_total(match)) {
        ph_complain("the selection has no samples to match");
        return PH_EXIT_FAILED;
    }
    bool passes = ph_match_reaches(match, self->min);
    size_t misfits = match->misfits.count;
    ph_match_report report = {
        .match = match,
        .binary = &self->binary,
        .verdict =
            passes && ph_match_reaches(match, good_enough) ? PH_VERDICT_MATCHES : match->cause,
        .rows = self->top && self->top < misfits ? self->top : misfits,
    };
    if (ph_option_value(self->call, "json")) {
        ph_match_put(self->answer, &report);
        puts(ph_json_text(self->answer));
    } else {
        ph_reply_show_selection(self->answer);
        putchar('\n');
        ph_match_print(&report);
    }
    if (passes)
        return PH_EXIT_DONE;
    ph_complain("%" PRIu64 " of %" PRIu64 " samples apply, which is below --min %s",
                ph_match_applied(match), ph_match_total(match), ph_option_value(self->call, "min"));
    return PH_EXIT_FAILED;
}

static void see(void *presence, const ph_sighting *sighting)
{
    ph_need(ph_presence_add(presence, sighting));
}

static ph_exit compare(matching *self)
{
    ph_presence presence;
    ph_match match = {0};
    ph_exit status = PH_EXIT_FAILED;
    ph_need(ph_presence_init(&presence, self->profile));
    if (ph_elf_file_scan(&self->binary, see, &presence)) {
        ph_presence_settle(&presence, ph_elf_file_is_from_gcc(&self->binary));
        ph_need(ph_match_measure(&presence, !self->binary.has_symbol_table, &match));
        status = conclude(self, &match);
    }
    free(match.misfits.items);
    ph_presence_clear(&presence);
    return status;
}

static ph_exit run(const ph_invocation *call)
{
    matching self = {.call = call, .min = {0, 1}};
    ph_exit status = read_options(&self);
    if (status != PH_EXIT_DONE)
        return status;
    status = ph_elf_file_open(&self.binary, call->operands.items[1]) ? fetch_profile(&self)
                                                                     : PH_EXIT_FAILED;
    if (status == PH_EXIT_DONE)
        status = compare(&self);
    json_object_put(self.answer);
    ph_profile_free(self.profile);
    ph_elf_file_close(&self.binary);
    return status;
}

static const ph_option options[] = {
    {"min", "SHARE", "Exit with 1 if less than this applies, as in 0.9 or 90%", .local = true},
    {0},
};

const ph_command ph_match_command = {
    .name = "match",
    .operands = "PROFILE BINARY",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Check how much of the profile applies to a binary, and why the rest does not",
    .details = "BINARY is an ELF executable, shared library, object file or static archive, best\n"
               "with debug information. Lists the 20 hottest functions that do not apply.",
    .options = {options, PH_QUERY_OPTIONS},
    .run = run,
};
