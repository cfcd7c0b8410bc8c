#include "answers/query.h"

#include <assert.h>
#include <stdlib.h>

bool query_begin(query *q, size_t default_top)
{
    static const char *const modes[] = {[PH_LOOKUP_EXACT] = "exact",
                                        [PH_LOOKUP_SUGGEST] = "suggest",
                                        [PH_LOOKUP_COMPLETE] = "complete",
                                        NULL};
    q->reply = new_object();
    q->warnings = must_have(json_object_new_array());
    q->top = parameter_number(q->parameters, "top", default_top);
    size_t mode = PH_LOOKUP_EXACT;
    bool read = parameter_choice(q->parameters, "lookup", modes, &mode, q->why);
    q->lookup = (ph_lookup_options){
        sizeof q->lookup, (ph_lookup_mode)mode,
        parameter_switch(q->parameters, "demangle") ? PH_LOOKUP_DEMANGLE_NEAREST : 0U};
    return read;
}

void query_put_warnings(query *q)
{
    put_value(q->reply, "warnings", json_object_get(q->warnings));
    if (ph_profile_saturated(q->profile))
        query_warn(q, "some counts saturate at 18446744073709551615");
}

void query_end(query *q)
{
    json_object_put(q->reply);
    json_object_put(q->warnings);
}

void query_begin_call(const query *q)
{
    if (q->host->begin_metering)
        q->host->begin_metering();
}

ph_status query_end_call(const query *q, ph_status status)
{
    return q->host->end_metering ? q->host->end_metering(status) : status;
}

bool query_conclude_allocation(query *q, ph_status status)
{
    return status == PH_OK || fail(q->why, FAIL_BUSY, "out of memory");
}

json_object *append_row(query *q, json_object *array)
{
    q->has_rows = true;
    return q->host->append_row ? q->host->append_row(q, array) : append_object(array);
}

void query_warn(void *q, const char *warning)
{
    assert(!((query *)q)->has_rows);
    append_text(((query *)q)->warnings, warning);
}

bool query_summary(query *q, ph_summary *out)
{
    if (!q->host->summary(q, out))
        return false;
    if (out->wrapped)
        query_warn(q, "the total count is over 64 bits and wraps, as it does in LLVM, "
                      "so the thresholds mean little");
    out->hot_threshold = parameter_number(q->parameters, "hot_threshold", out->hot_threshold);
    out->cold_threshold = parameter_number(q->parameters, "cold_threshold", out->cold_threshold);
    return true;
}

static char *look_up(query *q, const char *given, bool *is_context)
{
    /* A search reads every name, so a batch full of misses gets near names only for a few. */
    enum { MAX_NEAREST_SEARCHES = 3 };
    ph_lookup found;
    query_check(q,
                ph_lookup_subject(q->profile, q->names, given, &q->lookup, &found, query_error(q)));
    for (size_t i = 0; i < found.warnings.count; i++)
        query_warn(q, found.warnings.items[i]);
    if (found.searched || found.nearest.count)
        *q->nearest = must_have(json_object_new_array());
    for (size_t i = 0; i < found.nearest.count; i++)
        append_text(*q->nearest, found.nearest.items[i]);
    if (found.searched && ++q->nearest_searches == MAX_NEAREST_SEARCHES)
        q->lookup.flags |= PH_LOOKUP_NO_SEARCH;
    char *subject = found.subject ? must_have(strdup(found.subject)) : NULL;
    *is_context = found.is_context;
    ph_lookup_free(&found);
    return subject;
}

char *query_lookup(query *q, const char *given)
{
    return look_up(q, given, &(bool){false});
}

char *query_lookup_function(query *q, const char *parameter_name, const char *given)
{
    bool is_context;
    char *subject = look_up(q, given, &is_context);
    if (!subject || !is_context)
        return subject;
    parameter_accept(q->why, parameter_name, given, "a function here, without a context");
    free(subject);
    return NULL;
}
