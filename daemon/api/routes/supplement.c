/* supplement.c: an instrumentation profile comes in the body, and goes back corrected. */
#include "predict/supplement.h"
#include "common/values.h"
#include "daemon/api/parse_limit.h"
#include "daemon/api/query.h"

#include <stdlib.h>

/* json-c counts bytes in an int, and escaping may double them. */
enum { MAX_TEXT = 768 << 20 };

static const char *const rules[] = {[PH_RULE_LLVM22] = "llvm22", [PH_RULE_2022] = "2022", NULL};

static bool read_share(request *req, const char *name, float *out)
{
    const char *given = request_parameter(req, name);
    if (!given)
        return true;
    ph_weight share;
    const char *expected = ph_parse_share(given, &share);
    *out = expected ? 0 : (float)ph_weight_as_double(share);
    return request_accept(req, name, given, expected);
}

static void read_options(api_call *call)
{
    request *req = call->req;
    ph_supplement_options *out = call->state;
    *out = PH_SUPPLEMENT_DEFAULTS;
    size_t rule = out->rule;
    if (request_choice(req, "rule", rules, &rule))
        read_share(req, "zero_counter_threshold", &out->zero_share);
    out->rule = (ph_supplement_rule)rule;
    out->min_counters = request_number(req, "suppl_min_size_threshold", out->min_counters);
    out->cold_threshold = request_number(req, "instr_prof_cold_threshold", out->cold_threshold);
}

static bool read_body(request *req, ph_instr_profile *out)
{
    parse_limit_begin(req);
    succeeded(&req->why,
              METERED(ph_instr_read((char *)req->body, req->body_size, out, &req->why.error)),
              FAIL_BAD_FRAGMENT);
    parse_limit_end(req, &req->why);
    return !req->why.code &&
           (out->records.count ||
            fail(&req->why, FAIL_BAD_FRAGMENT, "the instrumentation profile has no functions"));
}

static void put_correction(json_object *out, const ph_correction *correction)
{
    put_text(out, "name", correction->record->name);
    put_count(out, "samples", correction->samples);
    put_text(out, "class", correction->hot ? "hot" : "warm");
    put_text(out, "action", correction->marked ? "marked" : "scaled");
    put_count(out, "counters", correction->record->counter_count);
    put_count(out, "zero_counters", correction->zeros);
    put_count(out, "old_max_count", correction->old_max);
    if (correction->marked)
        put_value(out, "new_max_count", NULL);
    else
        put_count(out, "new_max_count", correction->new_max);
}

static void put_result(query *q, const ph_summary *summary, const ph_supplement *result)
{
    if (!result->matched)
        query_warn(q, "no function of the instrumentation profile has samples; are the "
                      "two of the same program?");
    put_count(q->reply, "hot_threshold", summary->hot_threshold);
    put_count(q->reply, "cold_threshold", summary->cold_threshold);
    put_count(q->reply, "instr_hot_threshold", result->hot_threshold);
    put_count(q->reply, "instr_cold_threshold", result->cold_threshold);
    put_count(q->reply, "matched_functions", result->matched);
    put_count(q->reply, "ambiguous_functions", result->ambiguous);
    put_count(q->reply, "changed_functions", result->corrections.count);
    json_object *functions = put_array(q->reply, "functions");
    for (size_t i = 0; i < result->corrections.count && (!q->top || i < q->top); i++)
        put_correction(append_row(q, functions), &result->corrections.items[i]);
}

/* Or NULL. */
static json_object *new_profile_text(query *q, const ph_instr_profile *instr)
{
    ph_buffer text = {0};
    json_object *string = NULL;
    ph_instr_write(instr, &text);
    if (text.size > MAX_TEXT) {
        fail(q->why, FAIL_TOO_LARGE, "the result is over the limit of %d bytes", MAX_TEXT);
    } else {
        string = text.failed ? NULL : json_object_new_string_len((char *)text.data, (int)text.size);
        query_allocated(q, string);
    }
    ph_buffer_clear(&text);
    return string;
}

static void answer(query *q)
{
    const ph_supplement_options *options = served(q)->call->state;
    ph_instr_profile instr;
    ph_summary summary;
    ph_supplement result = {0};
    if (read_body(served(q)->req, &instr) && query_summary(q, &summary) &&
        query_check(q, ph_supplement_apply(q->profile, &summary, options, &instr, &result,
                                           query_error(q)))) {
        json_object *text = new_profile_text(q, &instr);
        put_text(q->reply, "rule", rules[options->rule]);
        put_count(q->reply, "instr_functions", instr.records.count);
        put_result(q, &summary, &result);
        put_value(q->reply, "text", text);
    }
    free(result.corrections.items);
    ph_instr_clear(&instr);
}

const endpoint supplement_endpoint = {.handle = read_options,
                                      .answer = answer,
                                      .needs = WITH_ALL_CONVERSIONS,
                                      .default_top = DEFAULT_ROWS,
                                      .state_size = sizeof(ph_supplement_options)};
