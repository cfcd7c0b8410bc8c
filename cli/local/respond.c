#include "cli/local/respond.h"

#include "answers/answer.h"
#include "answers/diff.h"
#include "answers/export_options.h"
#include "answers/names.h"
#include "cli/merge/inputs.h"
#include "cli/output/message.h"
#include "common/cores.h"
#include "model/profile.h"
#include "proto/refusal.h"

#include <assert.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    ph_input_sum own;
    ph_input_sum base; /* for diff */
    ph_buffer *file;   /* for export */
} local_state;

static bool compute_summary(query *q, ph_summary *out)
{
    return query_check(q, ph_summary_compute(q->profile, out, query_error(q)));
}

static void compare_with_base(query *q)
{
    const ph_profile *base = ((local_state *)q->host_state)->base.profile;
    ph_summary summary;
    if (query_check(q, ph_summary_compute(base, &summary, query_error(q))))
        put_diff(q, base, &summary);
}

static bool append_to_file(void *file, const void *data, size_t size)
{
    ph_put_bytes(file, data, size);
    return !((ph_buffer *)file)->failed;
}

static void write_export(query *q)
{
    ph_export_options options;
    ph_transform_options steps;
    ph_export *prepared = NULL;
    ph_buffer *file = ((local_state *)q->host_state)->file;
    if (read_export_options(q->parameters, PH_FORMAT_EXTBINARY, &options, &steps, q->why))
        prepared = prepare_export(q, &options);
    if (prepared && query_check(q, ph_export_write(prepared, append_to_file, file, query_error(q))))
        ph_export_warnings(prepared, query_warn, q);
    ph_export_free(prepared);
}

#define ANSWER_OF_ROUTE(id) {&ph_route_##id, &id##_answer},

static const route_answer *answer_of(const ph_route *route)
{
    static const route_answer diff = {compare_with_base, .default_top = DEFAULT_ROWS};
    static const route_answer export = {.run = write_export};
    static const struct {
        const ph_route *route;
        const route_answer *answer;
    } known[] = {
        {&ph_route_diff, &diff}, {&ph_route_export, &export}, PH_EACH_ANSWER(ANSWER_OF_ROUTE)};
    size_t i = 0;
    while (i < PH_LENGTH(known) && known[i].route != route)
        i++;
    assert(i < PH_LENGTH(known));
    return known[i].answer;
}

static bool read_parameters(const ph_local_request *request, parameter_list *out, failure *why)
{
    for (size_t at = 0; at < request->parameters.size;) {
        const char *name = (const char *)request->parameters.data + at;
        const char *value = strchr(name, '\0') + 1;
        parameters_add(out, name, value);
        at += strlen(name) + strlen(value) + 2;
    }
    const route_answer *answer = answer_of(request->route);
    return parameters_check(out, request->route, time(NULL), NULL, why) &&
           (!answer->check || answer->check(out, &(answer_needs){0}, why));
}

static bool load_selection(query *q, const char *key, const char *path, ph_input_sum *out)
{
    ph_inputs inputs = {0};
    bool is_loaded = ph_inputs_add(&inputs, path, 1) &&
                     ph_inputs_merge(&inputs, ph_core_count(), PH_FAIL_ON_ANY, out);
    ph_inputs_clear(&inputs);
    if (!is_loaded)
        return false;
    json_object *selection = put_object(q->reply, key);
    char *printable = ph_printable(path);
    put_text(selection, "profile", printable);
    free(printable);
    put_count(selection, "files", out->files);
    put_kind_and_flags(selection, out->profile->records != 0, ph_profile_flags(out->profile));
    put_count(selection, "samples", ph_profile_samples(out->profile));
    put_count(selection, "left_out_samples", ph_profile_left_out(out->profile));
    return true;
}

static bool load_selections(query *q, const ph_invocation *call, bool has_base)
{
    local_state *self = q->host_state;
    if (!load_selection(q, "selection", call->operands.items[has_base], &self->own))
        return false;
    q->profile = self->own.profile;
    query_put_warnings(q);
    return !has_base || load_selection(q, "base_selection", call->operands.items[0], &self->base);
}

static void put_refusal(const query *q, ph_buffer *body)
{
    json_object *refusal = new_refusal(q->why);
    if (*q->nearest)
        put_value(json_object_object_get(refusal, "error"), "nearest",
                  json_object_get(*q->nearest));
    ph_buffer_clear(body);
    ph_put_string(body, json_text(refusal));
    json_object_put(refusal);
}

long ph_respond_from_files(const ph_invocation *call, ph_local_request *request)
{
    static const query_host host = {.summary = compute_summary};
    const route_answer *answer = answer_of(request->route);
    local_state self = {.file = &request->body};
    parameter_list parameters = {0};
    failure why = {0};
    json_object *nearest = NULL;
    query q = {&host, &self, &parameters, &why, &nearest, .names = must_have(ph_name_index_new())};

    bool is_loaded = read_parameters(request, &parameters, &why) &&
                     query_begin(&q, answer->default_top) &&
                     load_selections(&q, call, request->route == &ph_route_diff);
    if (is_loaded)
        answer->run(&q);
    if (why.code)
        put_refusal(&q, &request->body);
    else if (is_loaded)
        ph_put_string(request->route == &ph_route_export ? &request->answer : &request->body,
                      json_text(q.reply));
    must(!request->body.failed && !request->answer.failed);

    query_end(&q);
    ph_name_index_free(q.names);
    json_object_put(nearest);
    parameters_clear(&parameters);
    ph_profile_free(self.own.profile);
    ph_profile_free(self.base.profile);
    return is_loaded || why.code ? (long)failure_http_status(why.code) : 0;
}
