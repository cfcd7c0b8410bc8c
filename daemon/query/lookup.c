#include "daemon/query/lookup.h"

#include "daemon/query/nearest.h"
#include "query/demangle.h"

#include <stdlib.h>

/* A search reads every name, so a batch full of misses gets near names only for its first few. */
enum { MAX_NEAREST_SEARCHES = 3 };

static const ph_usage *usage_of(query *q)
{
    return name_index_usage(&q->lease.merged->names, q->profile);
}

/* The names that are loaded depend on what else the build has had, which must not show. */
static ph_name_use use_of(query *q, uint32_t name)
{
    if (name == PH_NONE)
        return PH_NAME_UNUSED;
    return ph_instance_first(q->profile, name) ? PH_NAME_SAMPLED : usage_of(q)->names[name];
}

static uint32_t find_spelled(const query *q, const char *text, size_t length)
{
    return ph_names_find_guid(&q->profile->names, ph_guid_of(text, length));
}

static uint32_t find_canonical(query *q, const char *symbol)
{
    size_t length = strlen(symbol);
    size_t with_unique = ph_canonical_length(symbol, length, true);
    size_t without_unique = ph_canonical_length(symbol, length, false);
    uint32_t plain = find_spelled(q, symbol, without_unique);
    if (with_unique == without_unique || (use_of(q, plain) && !usage_of(q)->has_unique_names))
        return plain;
    return find_spelled(q, symbol, with_unique);
}

/* A record's own name finds that record, even one that the compiler would never look up. */
static uint32_t find_symbol(query *q, const char *symbol)
{
    uint32_t own = ph_subject_name(q->profile, symbol, strlen(symbol));
    ph_name_use use = use_of(q, own);
    if (use != PH_NAME_SAMPLED && strchr(symbol, '.')) {
        uint32_t canonical = find_canonical(q, symbol);
        if (use_of(q, canonical) > use)
            return canonical;
    }
    return use ? own : PH_NONE;
}

/* A plain word may be the symbol of a function without samples, so only a person's is completed. */
static name_fit find_demangled(query *q, const char *wanted, name_fit loosest, ph_id_list *fitting)
{
    if (loosest == FIT_WITHOUT_NAMESPACE || strchr(wanted, '(') || strstr(wanted, "::"))
        return name_index_find(&q->lease.merged->names, q->profile, wanted, loosest, fitting);
    return FIT_NONE;
}

static void warn_of_completion(query *q, const char *wanted, const char *name)
{
    char *readable = must_have(ph_demangle_subject(name));
    char *warning;
    must(asprintf(&warning, "'%s' is taken to mean %s, the only function that fits",
                  PH_SHOW(wanted), readable) >= 0);
    append_text(q->warnings, warning);
    free(warning);
    free(readable);
}

static void fail_to_find(query *q, const char *wanted, const ph_id_list *fitting)
{
    request *req = q->req;
    if (fitting->count) {
        fail(&req->why, FAIL_UNKNOWN_FUNCTION,
             "'%s' fits %zu functions: give one by its name in the profile", PH_SHOW(wanted),
             fitting->count);
        req->nearest = nearest_among(q, fitting);
        return;
    }
    fail(&req->why, FAIL_UNKNOWN_FUNCTION, "no function '%s' in the selection", PH_SHOW(wanted));
    if (q->lookup != LOOKUP_EXACT && q->nearest_searches++ < MAX_NEAREST_SEARCHES)
        req->nearest = nearest_names(q, wanted);
}

/* Fails the request if it returns PH_NONE. */
static uint32_t find_function(query *q, const char *wanted)
{
    static const name_fit loosest[] = {[LOOKUP_EXACT] = FIT_WHOLE,
                                       [LOOKUP_SUGGEST] = FIT_WITHOUT_PARAMETERS,
                                       [LOOKUP_COMPLETE] = FIT_WITHOUT_NAMESPACE};
    uint32_t name = find_symbol(q, wanted);
    if (name != PH_NONE)
        return name;
    ph_id_list fitting = {0};
    if (find_demangled(q, wanted, loosest[q->lookup], &fitting) != FIT_WHOLE && fitting.count == 1)
        warn_of_completion(q, wanted, q->profile->names.items[fitting.items[0]].text);
    if (fitting.count == 1)
        name = fitting.items[0];
    else
        fail_to_find(q, wanted, &fitting);
    free(fitting.items);
    return name;
}

/* Keeps the text if that names the function, as a GUID can stand where some spellings cannot. */
static uint32_t put_function(query *q, const char *text, size_t length, ph_buffer *out)
{
    char *wanted = must_have(strndup(text, length));
    uint32_t name = find_function(q, wanted);
    free(wanted);
    if (name == PH_NONE || name == ph_subject_name(q->profile, text, length))
        ph_put_bytes(out, text, length);
    else
        ph_put_name(out, &q->profile->names.items[name]);
    return name;
}

/* A line above the function's first is written as -35, and has wrapped at either 2^32 or 2^16. */
static bool descend(const query *q, ph_path *path, ph_location *site, uint32_t name)
{
    ph_path caller = *path;
    uint32_t offset = ph_location_offset(*site);
    if (ph_path_descend(q->profile, path, *site, name))
        return true;
    *path = caller;
    *site = ph_location_at(offset & UINT16_MAX, ph_location_discriminator(*site));
    return offset >= (uint32_t)INT16_MIN && ph_path_descend(q->profile, path, *site, name);
}

static bool is_well_formed(const char *at, const char *end)
{
    ph_frame_text frame = {0};
    while (*end == ']' && !frame.is_leaf && ph_frame_parse(&at, end, &frame))
        continue;
    return frame.is_leaf;
}

static bool put_frame(query *q, const char *context, const ph_frame_text *frame, ph_location site,
                      ph_path *path, ph_buffer *out)
{
    bool is_outermost = !path->inlinee && path->context == PH_NONE;
    ph_buffer function = {0};
    uint32_t name = put_function(q, frame->name, frame->length, &function);
    bool found = name != PH_NONE && descend(q, path, &site, name) &&
                 (ph_path_node(q->profile, *path) || usage_of(q)->contexts[path->context]);
    if (!is_outermost) {
        ph_put_string(out, ":");
        ph_put_location(out, site);
    }
    ph_put_string(out, is_outermost ? "[" : " @ ");
    ph_put_bytes(out, function.data, function.size);
    must(!function.failed);
    ph_buffer_clear(&function);
    if (!found && name != PH_NONE)
        fail(&q->req->why, FAIL_UNKNOWN_FUNCTION, "no context '%s': it has no match from '%s' on",
             PH_SHOW(context), ph_excerpt_of(frame->name, frame->length).text);
    return found;
}

/* Leaves a malformed context as it is, for the library to explain. */
static bool put_context(query *q, const char *text, ph_buffer *out)
{
    const char *at = text + 1;
    const char *end = text + strlen(text) - 1;
    if (!is_well_formed(at, end)) {
        ph_put_string(out, text);
        return true;
    }
    ph_path path = {NULL, PH_NONE};
    for (ph_frame_text frame = {0}; !frame.is_leaf;) {
        ph_location site = frame.site;
        ph_frame_parse(&at, end, &frame);
        if (!put_frame(q, text, &frame, site, &path, out))
            return false;
    }
    ph_put_string(out, "]");
    return true;
}

char *lookup_subject(query *q, const char *text)
{
    ph_buffer subject = {0};
    bool is_context = text[0] == '[' && ph_subject_name(q->profile, text, strlen(text)) == PH_NONE;
    if (is_context ? put_context(q, text, &subject)
                   : put_function(q, text, strlen(text), &subject) != PH_NONE)
        return must_have(ph_buffer_take_string(&subject));
    ph_buffer_clear(&subject);
    return NULL;
}

bool lookup_function(query *q, const char *name, const char *given, uint32_t *function)
{
    char *subject = lookup_subject(q, given);
    if (!subject)
        return false;
    *function = ph_subject_name(q->profile, subject, strlen(subject));
    free(subject);
    return request_accept(q->req, name, given,
                          *function == PH_NONE ? "a function here, without a context" : NULL);
}

bool lookup_function_parameter(query *q, const char *name, uint32_t *function)
{
    const char *given = request_parameter(q->req, name);
    return !given || lookup_function(q, name, given, function);
}
