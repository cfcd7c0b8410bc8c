#include "daemon/api/selection.h"

#include "answers/names.h"
#include "common/values.h"
#include "daemon/cache/find_build.h"

#include <stdlib.h>

void put_amount(json_object *out, ph_method method, ph_amount amount)
{
    put_count_if(out, "observations", method != PH_METHOD_UNKNOWN, amount.observations);
    put_bool(out, "estimated", amount.estimated_fragments);
}

static void put_methods(json_object *out, const char *key, const method_totals *self,
                        ph_method_set which)
{
    json_object *methods = put_array(out, key);
    which &= methods_present(self);
    for (ph_method method = PH_METHODS; method-- > PH_METHOD_UNKNOWN;) {
        if (!(which & ph_method_bit(method)))
            continue;
        json_object *item = append_object(methods);
        put_text(item, "name", ph_method_name(method));
        put_count(item, "fragments", self->of[method].fragments);
        put_count(item, "samples", self->of[method].samples);
        put_amount(item, method, self->of[method].amount);
    }
}

void put_plan(json_object *out, const char *profile, const plan *self)
{
    put_text(out, "profile", profile);
    json_object *builds = put_array(out, "builds");
    for (size_t i = 0; i < self->builds.count; i++)
        append_text(builds, self->builds.items[i]->name);
    put_bool(out, "pinned", self->is_pinned);
    json_object *workloads = put_array(out, "workloads");
    for (size_t i = 0; i < self->workloads.count; i++)
        append_text(workloads, self->workloads.items[i]);
    put_text(out, "since", self->windows.count ? ph_format_time(self->extent.since).text : NULL);
    put_text(out, "until", self->windows.count ? ph_format_time(self->extent.until).text : NULL);
    put_count_if(out, "half_life_seconds", self->half_life, self->half_life / 1000);
    put_kind_and_flags(out, self->has_kind, self->extent.flags);
    put_count(out, "fragments", self->extent.fragments);
    put_count(out, "samples", self->extent.samples);
    put_text(out, "sampled", self->sampled);
    put_methods(out, "methods", &self->by_method, self->methods);
    put_methods(out, "left_out_methods", &self->by_method, ~self->methods);
    put_bool(out, "thin", methods_are_thin(&self->by_method, self->methods));
}

void append_plan_warnings(json_object *warnings, const plan *self)
{
    if (self->build_warning)
        append_text(warnings, self->build_warning);
    if (self->method_warning)
        append_text(warnings, self->method_warning);
    if (self->decay_warning)
        append_text(warnings, self->decay_warning);
}

void put_default_build(json_object *reply, catalog *known)
{
    const ph_selection everything = ph_selection_of(NULL);
    default_build chosen = default_build_of(known, &everything);
    put_text(reply, "default_build", chosen.name);
    put_bool(reply, "pinned", known->pinned);
    json_object *warnings = put_array(reply, "warnings");
    if (chosen.warning)
        append_text(warnings, chosen.warning);
}

void fail_unknown_profile(request *req, database *db, const char *profile)
{
    profile_list stored = catalog_profiles(db, req->visible_profiles);
    name_list known = {0};
    for (size_t i = 0; i < stored.count; i++)
        must(PH_PUSH(&known, stored.items[i]));
    char *names = name_list_take_text(&known);
    fail(&req->why, FAIL_UNKNOWN_PROFILE, "no profile '%s'; %s%s", PH_SHOW(profile),
         stored.count ? "the profiles are: " : "nothing has been pushed yet", names);
    free(names);
    profile_list_clear(&stored);
}

bool read_selection(request *req, const char *prefix, ph_selection *selection)
{
    size_t length = strlen(prefix);
    for (size_t i = 0; i < req->parameters.count; i++) {
        const parameter *given = &req->parameters.items[i];
        if (strncmp(given->name, prefix, length) == 0 &&
            !request_accept(
                req, given->name, given->value,
                ph_selection_set(selection, given->name + length, given->value, req->received)))
            return false;
    }
    must(!selection->failed);
    return true;
}

bool read_call_selection(const api_call *call, ph_selection *out)
{
    *out = ph_selection_of(call->req->profile);
    if (!read_selection(call->req, "", out))
        return false;
    if (call->build_count) {
        out->all_builds = false;
        out->builds.count = 0;
    }
    for (size_t i = 0; i < call->build_count; i++)
        must(PH_PUSH(&out->builds, call->builds[i]));
    return true;
}

bool plan_unmerged(request *req, database *db, ph_selection *selection, plan *out)
{
    bool planned = read_selection(req, "", selection);
    for (size_t i = 0; planned && i < selection->workloads.count; i++) {
        const ph_workload *workload = &selection->workloads.items[i];
        planned =
            request_accept(req, "workload", workload->as_given,
                           workload->as_given[workload->length] ? "a name without a weight" : NULL);
    }
    selection->methods = selection->methods ? selection->methods : PH_ALL_METHODS;
    planned = planned && plan_windows(db, selection, out, &req->why);
    if (req->why.code == FAIL_UNKNOWN_PROFILE)
        fail_unknown_profile(req, db, req->profile);
    return planned;
}

/* A prefix that meant one build in the preview may mean another by now. */
bool names_exact_builds(request *req, const catalog *known)
{
    for (size_t i = 0; i < req->parameters.count; i++) {
        const parameter *given = &req->parameters.items[i];
        if (strcmp(given->name, "build") != 0 || strcmp(given->value, "all") == 0)
            continue;
        const build_info *build = find_build(known, given->value, &req->why);
        if (!build)
            return false;
        if (strcmp(build->name, given->value) != 0)
            return fail(&req->why, FAIL_BAD_PARAMETER, "--yes needs the build's whole name: %s",
                        build->name);
    }
    return true;
}
