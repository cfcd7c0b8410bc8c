/* lookup.c: from a function or context as a person or a linker names it, to a subject. */
#include "base/error.h"
#include "base/options.h"
#include "query/name_index.h"
#include "query/name_search.h"
#include "query/nearest.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const ph_profile *profile;
    ph_name_index *index;
    ph_lookup_options options;
    ph_lookup *out;
    ph_error *err;
    bool out_of_memory; /* overrides whatever the lookup comes to */
} finder;

static const ph_usage *usage_of(finder *f)
{
    const ph_usage *usage = ph_name_index_usage(f->index, f->profile);
    f->out_of_memory |= !usage;
    return usage;
}

/* A profile's table may hold names that no record uses, and those must not be found. */
static ph_name_use use_of(finder *f, uint32_t name)
{
    if (name == PH_NONE)
        return PH_NAME_UNUSED;
    if (ph_instance_first(f->profile, name))
        return PH_NAME_SAMPLED;
    const ph_usage *usage = usage_of(f);
    return usage ? usage->names[name] : PH_NAME_UNUSED;
}

static uint32_t find_spelled(const finder *f, const char *text, size_t length)
{
    return ph_names_find_guid(&f->profile->names, ph_guid_of(text, length));
}

static bool has_unique_names(finder *f)
{
    const ph_usage *usage = usage_of(f);
    return usage && usage->has_unique_names;
}

static uint32_t find_canonical(finder *f, const char *symbol)
{
    size_t length = strlen(symbol);
    size_t with_unique = ph_canonical_length(symbol, length, true);
    size_t without_unique = ph_canonical_length(symbol, length, false);
    uint32_t plain = find_spelled(f, symbol, without_unique);
    if (with_unique == without_unique || (use_of(f, plain) && !has_unique_names(f)))
        return plain;
    return find_spelled(f, symbol, with_unique);
}

/* A record's own name finds that record, even one that the compiler would never look up. */
static uint32_t find_symbol(finder *f, const char *symbol)
{
    uint32_t own = ph_subject_name(f->profile, symbol, strlen(symbol));
    ph_name_use use = use_of(f, own);
    if (use != PH_NAME_SAMPLED && strchr(symbol, '.')) {
        uint32_t canonical = find_canonical(f, symbol);
        if (use_of(f, canonical) > use)
            return canonical;
    }
    return use ? own : PH_NONE;
}

/* A plain word may be the symbol of a function without samples, so it is completed only in
 * PH_LOOKUP_COMPLETE. */
static ph_name_fit find_demangled(finder *f, const char *wanted, ph_id_list *fitting)
{
    static const ph_name_fit loosest[] = {[PH_LOOKUP_EXACT] = PH_FIT_WHOLE,
                                          [PH_LOOKUP_SUGGEST] = PH_FIT_WITHOUT_PARAMETERS,
                                          [PH_LOOKUP_COMPLETE] = PH_FIT_WITHOUT_NAMESPACE};
    if (f->options.mode != PH_LOOKUP_COMPLETE && !strchr(wanted, '(') && !strstr(wanted, "::"))
        return PH_FIT_NONE;
    ph_name_fit fit = loosest[f->options.mode];
    f->out_of_memory |= !ph_name_index_find(f->index, f->profile, wanted, &fit, fitting);
    return fit;
}

/* For a name as the web page shortens it, in a table or in a frame of the flame graph. */
static void find_shortened(finder *f, const char *wanted, ph_id_list *fitting)
{
    const ph_usage *usage = usage_of(f);
    ph_found_names found = {0};
    f->out_of_memory |= usage && !ph_name_search(f->profile, usage, wanted, &found);
    for (size_t i = 0; i < found.count && found.items[i].match == found.items[0].match; i++) {
        const ph_found_name *next = &found.items[i];
        const ph_name *name = &f->profile->names.items[next->name];
        /* A mangled clone has the labels of its function. */
        bool fits = name->text && (next->match == PH_MATCH_LABEL
                                       ? name->text[0] != '_' || !ph_name_is_clone(name)
                                       : next->match == PH_MATCH_NAME && strstr(wanted, "…"));
        f->out_of_memory |= fits && !PH_PUSH(fitting, next->name);
    }
    free(found.items);
}

static bool warn_of_completion(ph_string_list *warnings, const char *wanted, const char *name)
{
    char **items =
        (char **)reallocarray((void *)warnings->items, warnings->count + 1, sizeof *items);
    if (!items)
        return false;
    warnings->items = items;
    char *readable = ph_demangle_subject(name);
    bool added = readable && asprintf(&items[warnings->count],
                                      "'%s' is taken to mean %s, the only function that fits",
                                      PH_SHOW(wanted), readable) >= 0;
    warnings->count += added;
    free(readable);
    return added;
}

static void explain_miss(finder *f, const char *wanted, const ph_id_list *fitting)
{
    if (fitting->count) {
        ph_error_set(f->err, "'%s' fits %zu functions: give one by its name in the profile",
                     PH_SHOW(wanted), fitting->count);
        f->out_of_memory |= !ph_nearest_among(f->profile, fitting, &f->out->nearest);
        return;
    }
    ph_error_set(f->err, "no function '%s' in the selection", PH_SHOW(wanted));
    if (f->options.mode == PH_LOOKUP_EXACT || f->options.flags & PH_LOOKUP_NO_SEARCH)
        return;
    const ph_usage *usage = usage_of(f);
    bool demangles = f->options.flags & PH_LOOKUP_DEMANGLE_NEAREST;
    f->out->searched = true;
    f->out_of_memory |=
        usage && !ph_nearest_names(f->profile, usage, wanted, demangles, &f->out->nearest);
}

/* Sets the error if it returns PH_NONE. */
static uint32_t find_function(finder *f, const char *wanted)
{
    uint32_t name = find_symbol(f, wanted);
    if (name != PH_NONE)
        return name;
    ph_id_list fitting = {0};
    ph_name_fit fit = find_demangled(f, wanted, &fitting);
    if (!fitting.count && f->options.mode == PH_LOOKUP_COMPLETE &&
        !(f->options.flags & PH_LOOKUP_NO_SEARCH))
        find_shortened(f, wanted, &fitting);
    if (fitting.count == 1)
        name = fitting.items[0];
    else
        explain_miss(f, wanted, &fitting);
    if (name != PH_NONE && fit != PH_FIT_WHOLE)
        f->out_of_memory |=
            !warn_of_completion(&f->out->warnings, wanted, f->profile->names.items[name].text);
    free(fitting.items);
    return name;
}

static uint32_t find_function_in(finder *f, const char *text, size_t length)
{
    char *wanted = strndup(text, length);
    f->out_of_memory |= !wanted;
    uint32_t name = wanted ? find_function(f, wanted) : PH_NONE;
    free(wanted);
    return name;
}

/* Keeps the text if that names the function, as a GUID can stand where some spellings cannot. */
static void put_function(const finder *f, const char *text, size_t length, uint32_t name,
                         ph_buffer *out)
{
    if (name == ph_subject_name(f->profile, text, length))
        ph_put_bytes(out, text, length);
    else
        ph_put_name(out, &f->profile->names.items[name]);
}

/* A line above the function's first is written as -35, and has wrapped at either 2^32 or 2^16. */
static bool descend(const finder *f, ph_path *path, ph_location *site, uint32_t name)
{
    ph_path caller = *path;
    uint32_t offset = ph_location_offset(*site);
    if (ph_path_descend(f->profile, path, *site, name))
        return true;
    *path = caller;
    *site = ph_location_at(offset & UINT16_MAX, ph_location_discriminator(*site));
    return offset >= (uint32_t)INT16_MIN && ph_path_descend(f->profile, path, *site, name);
}

static bool is_in_use(finder *f, ph_path path)
{
    if (ph_path_node(f->profile, path))
        return true;
    const ph_usage *usage = usage_of(f);
    return usage && usage->contexts[path.context];
}

static bool is_well_formed(const char *at, const char *end)
{
    ph_frame_text frame = {0};
    while (*end == ']' && !frame.is_leaf && ph_frame_parse(&at, end, &frame))
        continue;
    return frame.is_leaf;
}

static ph_status resolve_context(finder *f, const char *text, ph_buffer *out)
{
    const char *at = text + 1;
    const char *end = text + strlen(text) - 1;
    if (!is_well_formed(at, end))
        return ph_subject_find(f->profile, text, &(ph_subject){0}, f->err);
    ph_path path = {NULL, PH_NONE};
    for (ph_frame_text frame = {0}; !frame.is_leaf;) {
        bool is_outermost = !frame.name;
        ph_location site = frame.site;
        ph_frame_parse(&at, end, &frame);
        uint32_t name = find_function_in(f, frame.name, frame.length);
        if (name == PH_NONE)
            return PH_ENOTFOUND;
        if (!descend(f, &path, &site, name) || !is_in_use(f, path))
            return ph_fail(f->err, PH_ENOTFOUND, "no context '%s': it has no match from '%s' on",
                           PH_SHOW(text), ph_excerpt_of(frame.name, frame.length).text);
        if (!is_outermost) {
            ph_put_string(out, ":");
            ph_put_location(out, site);
        }
        ph_put_string(out, is_outermost ? "[" : " @ ");
        put_function(f, frame.name, frame.length, name, out);
    }
    ph_put_string(out, "]");
    return PH_OK;
}

static ph_status resolve_function(finder *f, const char *text, ph_buffer *out)
{
    uint32_t name = find_function(f, text);
    if (name == PH_NONE)
        return PH_ENOTFOUND;
    put_function(f, text, strlen(text), name, out);
    return PH_OK;
}

static ph_status resolve(finder *f, const char *text)
{
    ph_lookup *out = f->out;
    ph_buffer subject = {0};
    out->is_context = text[0] == '[' && ph_subject_name(f->profile, text, strlen(text)) == PH_NONE;
    ph_status status =
        out->is_context ? resolve_context(f, text, &subject) : resolve_function(f, text, &subject);
    if (status == PH_OK && !f->out_of_memory) {
        out->subject = ph_buffer_take_string(&subject);
        f->out_of_memory = !out->subject;
    }
    ph_buffer_clear(&subject);
    if (f->out_of_memory)
        return ph_fail_memory(f->err);
    return status;
}

ph_status ph_lookup_subject(const ph_profile *profile, ph_name_index *index, const char *text,
                            const ph_lookup_options *options, ph_lookup *out, ph_error *err)
{
    const unsigned known_flags = PH_LOOKUP_NO_SEARCH | PH_LOOKUP_DEMANGLE_NEAREST;
    *out = (ph_lookup){0};
    finder f = {.profile = profile, .out = out, .err = err};
    ph_status status = PH_OPTIONS_READ(ph_lookup_options, &f.options, options, err);
    if (status != PH_OK)
        return status;
    if ((unsigned)f.options.mode > PH_LOOKUP_COMPLETE || f.options.flags & ~known_flags)
        return ph_fail(err, PH_EUNSUPPORTED, "ph_lookup_options has an unknown mode or flag");

    ph_name_index *temporary = index ? NULL : ph_name_index_new();
    f.index = index ? index : temporary;
    if (!f.index)
        return ph_fail_memory(err);
    status = resolve(&f, text);
    ph_name_index_free(temporary);
    return status;
}

static void free_strings(ph_string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free((void *)list->items);
}

void ph_lookup_free(ph_lookup *lookup)
{
    free(lookup->subject);
    free_strings(&lookup->warnings);
    free_strings(&lookup->nearest);
    *lookup = (ph_lookup){0};
}
