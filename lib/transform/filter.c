/* filter.c: choosing records by name, as llvm-profdata's --function and --no-function do.
 *
 * The patterns are POSIX's and come from clients. PCRE2 runs them, since the C library's regcomp()
 * has no limit on its memory or stack. */
#include "model/path.h"
#include "transform/steps.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MAX_STEPS_PER_NAME = 1000000, MAX_HEAP_KIB = 16 << 10 };

typedef struct {
    const char *text;
    pcre2_code *code; /* NULL if there is no pattern */
    uint64_t guid;    /* of the text, taken as a name */
} pattern;

typedef struct {
    pattern wanted;
    pattern unwanted;
    pcre2_match_context *limits;
    pcre2_match_data *match;
    ph_buffer name;
    ph_status status;
    ph_error *err;
} filter;

static ph_status fail_pattern(const pattern *p, const char *problem, int code, ph_error *err)
{
    if (code == PCRE2_ERROR_NOMEMORY || code == PCRE2_ERROR_HEAP_FAILED)
        return ph_fail_memory(err);
    PCRE2_UCHAR cause[128];
    pcre2_get_error_message(code, cause, sizeof cause);
    return ph_fail(err, PH_EUNSUPPORTED, "the regular expression '%s' %s: %s", PH_SHOW(p->text),
                   problem, (const char *)cause);
}

/* The conversion would take one for its digit. */
static bool has_back_reference(const char *text)
{
    for (const char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (at[1] >= '1' && at[1] <= '9')
            return true;
    }
    return false;
}

static ph_status compile(const char *text, pattern *out, ph_error *err)
{
    if (!text || !*text)
        return PH_OK;
    *out = (pattern){.text = text, .guid = ph_guid_of(text, strlen(text))};
    /* Microsoft's mangled names start with a question mark, and no regular expression can. */
    bool is_literal = *text == '?';
    if (!is_literal && has_back_reference(text))
        return ph_fail(err, PH_EUNSUPPORTED,
                       "the regular expression '%s' has a back-reference, which is not supported",
                       PH_SHOW(text));
    PCRE2_UCHAR *converted = NULL;
    PCRE2_SIZE position;
    int code = is_literal ? 0
                          : pcre2_pattern_convert((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                                  PCRE2_CONVERT_POSIX_EXTENDED, &converted,
                                                  &position, NULL);
    if (code == 0)
        out->code = pcre2_compile(is_literal ? (PCRE2_SPTR)text : converted, PCRE2_ZERO_TERMINATED,
                                  is_literal ? PCRE2_LITERAL : 0, &code, &position, NULL);
    pcre2_converted_pattern_free(converted);
    return out->code ? PH_OK : fail_pattern(out, "is not valid", code, err);
}

static bool matches(filter *f, const pattern *p, const ph_profile *profile, const ph_node *record)
{
    const ph_name *leaf = &profile->names.items[record->name];
    if (!leaf->text && leaf->guid == p->guid)
        return true;
    size_t bracket = profile->flags & PH_CONTEXTS ? 1 : 0;
    int code = pcre2_match(p->code, f->name.data + bracket, f->name.size - 2 * bracket, 0, 0,
                           f->match, f->limits);
    if (code < 0 && code != PCRE2_ERROR_NOMATCH)
        f->status = fail_pattern(p, "takes too much work", code, f->err);
    return code >= 0;
}

static void drop_records(filter *f, ph_transformed *result)
{
    ph_profile *profile = result->owned;
    size_t records = profile->records;
    uint64_t samples = ph_profile_samples(profile);
    for (uint32_t i = 0; i < profile->contexts.count && f->status == PH_OK; i++) {
        const ph_node *record = profile->contexts.items[i].record;
        if (!record)
            continue;
        result->report.filtered_hashes |= !profile->names.items[record->name].text;
        f->name.size = 0;
        ph_put_path(&f->name, profile, ph_path_to(record));
        if (f->name.failed)
            f->status = ph_fail_memory(f->err);
        else if ((f->unwanted.code && matches(f, &f->unwanted, profile, record)) ||
                 (f->wanted.code && !matches(f, &f->wanted, profile, record)))
            ph_profile_hide_record(profile, i);
    }
    ph_transformed_note_dropped(result, records, samples);
}

ph_status ph_filter_records(ph_transformed *result, const ph_transform_options *options,
                            ph_error *err)
{
    filter f = {.limits = pcre2_match_context_create(NULL),
                .match = pcre2_match_data_create(1, NULL),
                .err = err};
    f.status = compile(options->function, &f.wanted, err);
    if (f.status == PH_OK)
        f.status = compile(options->no_function, &f.unwanted, err);
    if (f.status == PH_OK)
        f.status = ph_transformed_own(result, err);
    if (f.status == PH_OK && !(f.limits && f.match))
        f.status = ph_fail_memory(err);
    if (f.status == PH_OK) {
        pcre2_set_match_limit(f.limits, MAX_STEPS_PER_NAME);
        pcre2_set_heap_limit(f.limits, MAX_HEAP_KIB);
        drop_records(&f, result);
    }
    ph_buffer_clear(&f.name);
    pcre2_code_free(f.wanted.code);
    pcre2_code_free(f.unwanted.code);
    pcre2_match_data_free(f.match);
    pcre2_match_context_free(f.limits);
    return f.status;
}
