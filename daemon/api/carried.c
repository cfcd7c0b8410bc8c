#include "daemon/api/carried.h"

#include "common/memory.h"
#include "daemon/api/selection.h"
#include "daemon/cache/views.h"
#include "daemon/store/sources.h"
#include "proto/build_moves.h"
#include "transform/carry.h"

#include <stdlib.h>

struct carried_selection {
    ph_build_moves_list builds;
    PH_ARRAY(const char *) names; /* of those builds */
    ph_profile *sum;
    ph_carry_report report;
    bool has_changes;
    bool is_pinned;      /* these two are as a plain export would have them */
    char *build_warning; /* or NULL */
};

/* To the query the body's build looks like one that the user has named. */
static void note_default_build(carried_selection *self, api_call *call)
{
    ph_selection selection = ph_selection_of(call->req->profile);
    plan plain = {0};
    db_begin_reading(call->db);
    if (read_selection(call->req, "", &selection) &&
        plan_windows(call->db, &selection, &plain, &(failure){0}) &&
        strcmp(plain.builds.items[0]->name, call->builds[0]) == 0) {
        self->is_pinned = plain.is_pinned;
        self->build_warning = plain.build_warning ? must_have(strdup(plain.build_warning)) : NULL;
    }
    db_finish(call->db, &call->req->why);
    plan_clear(&plain);
    ph_selection_clear(&selection);
}

void carried_describe_build(const carried_selection *self, query *q)
{
    json_object *selection = json_object_object_get(q->reply, "selection");
    json_object_set_boolean(json_object_object_get(selection, "pinned"), self->is_pinned);
    if (self->build_warning)
        query_warn(q, self->build_warning);
}

carried_selection *carried_new(api_call *call)
{
    carried_selection *self = must_have(calloc(1, sizeof *self));
    request *req = call->req;
    ph_cursor body = ph_cursor_over(req->body, req->body_size);
    bool read = succeeded(&req->why, ph_build_moves_split(body, &self->builds, &req->why.error),
                          FAIL_BAD_PARAMETER);
    for (size_t i = 0; read && i < self->builds.count; i++) {
        read = request_label(req, "build", self->builds.items[i].build);
        must(PH_PUSH(&self->names, self->builds.items[i].build));
    }
    call->builds = self->names.items;
    call->build_count = self->names.count;
    if (read && call->build_count == 1 && !request_parameter(req, "build"))
        note_default_build(self, call);
    return self;
}

static bool add_build(carried_selection *self, query *q, const char *build,
                      const ph_profile *samples)
{
    const ph_build_moves *given = ph_build_moves_find(&self->builds, build);
    if (!given)
        return fail(q->why, FAIL_BAD_PARAMETER,
                    "the body has no line moves for build '%s': give each build's whole name",
                    build);
    ph_line_moves moves;
    ph_profile *carried = NULL;
    bool added =
        query_check(q, ph_line_moves_read(given->moves, &moves, query_error(q))) &&
        query_check(q,
                    ph_profile_carry(samples, &moves, &carried, &self->report, query_error(q))) &&
        (!self->sum ||
         query_check(q, ph_profile_merge_without_undo(self->sum, carried, query_error(q))));
    self->has_changes |= !(samples->flags & PH_PROBES) && ph_line_moves_change_anything(&moves);
    if (self->sum)
        ph_profile_free(carried);
    else
        self->sum = carried;
    ph_line_moves_clear(&moves);
    return added;
}

typedef struct {
    const build_info *build;
    plan part; /* of the whole selection, from which it borrows all but its list of windows */
    merged *loaded;
    ph_addresses addresses;
} loaded_build;

/* The windows keep the weights and methods that they have in the whole selection. */
static void load_build(loaded_build *self, database *db, const plan *whole, unsigned extras)
{
    plan *part = &self->part;
    *part = *whole;
    part->builds.items = &self->build;
    part->builds.count = 1;
    memset(&part->windows, 0, sizeof part->windows);
    for (size_t i = 0; i < whole->windows.count; i++) {
        if (whole->windows.items[i].window->build == self->build)
            must(PH_PUSH(&part->windows, whole->windows.items[i]));
    }
    self->loaded = converted_begin(db, part, extras, &self->addresses);
}

static void clear_build(loaded_build *self)
{
    merged_free(self->loaded);
    ph_addresses_clear(&self->addresses);
    free(self->part.windows.items);
    *self = (loaded_build){0};
}

static bool convert_and_add(carried_selection *self, query *q, loaded_build *build)
{
    failure *why = q->why;
    return converted_finish(build->loaded, &served(q)->call->daemon->views->converter,
                            served(q)->call->db, &build->part, &build->addresses, why) &&
           converted_is_whole(build->loaded, why) &&
           add_build(self, q, build->build->name, build->loaded->profile);
}

/* All builds come from one transaction. One is in memory at a time, except for those with
 * addresses, which can only be converted after it. */
static void add_each_build(carried_selection *self, query *q)
{
    api_call *call = served(q)->call;
    failure *why = &call->req->why;
    ph_selection selection;
    plan whole = {0};
    db_begin_reading(call->db);
    bool going =
        read_call_selection(call, &selection) && plan_make(call->db, &selection, &whole, why);
    loaded_build *builds = must_have(calloc(whole.builds.count + 1, sizeof *builds));
    for (size_t i = 0; going && i < whole.builds.count; i++) {
        loaded_build *next = &builds[i];
        next->build = whole.builds.items[i];
        load_build(next, call->db, &whole, call->needs & WITH_SYMBOLS);
        going = db_ok(call->db);
        if (going && !next->addresses.count) {
            going = add_build(self, q, next->build->name, next->loaded->profile);
            clear_build(next);
        }
    }
    going &= db_finish(call->db, why);
    for (size_t i = 0; i < whole.builds.count; i++) {
        going = going && (!builds[i].loaded || convert_and_add(self, q, &builds[i]));
        clear_build(&builds[i]);
    }
    free(builds);
    plan_clear(&whole);
    ph_selection_clear(&selection);
}

const ph_profile *carried_profile(carried_selection *self, query *q)
{
    if (served(q)->plan->builds.count == 1)
        add_build(self, q, served(q)->plan->builds.items[0]->name, q->profile);
    else if (served(q)->plan->builds.count)
        add_each_build(self, q);
    if (q->why->code)
        return NULL;
    /* Weighted counts are rounded for each build here, but only once in a plain export. */
    return self->has_changes ? self->sum : q->profile;
}

void carried_put_report(const carried_selection *self, query *q)
{
    const ph_carry_report *report = &self->report;
    const struct {
        const char *key;
        uint64_t samples;
    } parts[] = {{"stayed", report->stayed},     {"moved", report->moved},
                 {"dropped", report->dropped},   {"unsure", report->unsure},
                 {"unmapped", report->unmapped}, {"probes", report->probes}};
    json_object *shares = put_object(q->reply, "carried");
    for (size_t i = 0; i < PH_LENGTH(parts); i++)
        put_share(shares, parts[i].key, parts[i].samples, ph_carry_report_total(report));
    json_object *samples = put_object(shares, "samples");
    for (size_t i = 0; i < PH_LENGTH(parts); i++)
        put_count(samples, parts[i].key, parts[i].samples);
    if (report->dropped > ph_carry_report_total(report) / 2)
        query_warn(q, "most samples are of lines that the source tree no longer has: check that "
                      "--source is the right folder, or collect again");
}

void warn_if_sources_differ(query *q)
{
    if (served(q)->plan->builds.count < 2 || q->profile->flags & PH_PROBES)
        return;
    database *db = served(q)->call->db;
    const char *previous = NULL;
    char *path = NULL;
    db_begin_reading(db);
    for (size_t i = 0; i < served(q)->plan->builds.count && !path; i++) {
        source_owner owner = {served(q)->req->profile, served(q)->plan->builds.items[i]->name};
        if (!sources_exist(db, owner))
            continue;
        path = previous ? sources_find_difference(db, owner, previous) : NULL;
        if (path) {
            char *warning = ph_sprintf(
                "builds '%s' and '%s' have different versions of %s, so the same offset may mean "
                "different lines in them: add --source DIR to move each build's samples to one "
                "source tree before they are added",
                previous, owner.build, PH_SHOW(path));
            query_warn(q, warning);
            free(warning);
        }
        previous = owner.build;
    }
    db_finish(db, q->why);
    free(path);
}

void carried_release(carried_selection *self)
{
    if (!self)
        return;
    ph_profile_free(self->sum);
    self->sum = NULL;
    self->report = (ph_carry_report){0};
    self->has_changes = false;
}

void carried_free(carried_selection *self)
{
    if (self) {
        free(self->build_warning);
        free(self->builds.items);
        free((void *)self->names.items);
    }
    free(self);
}
