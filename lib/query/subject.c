#include "query/subject.h"

#include "base/error.h"
#include "model/children.h"

#include <stdlib.h>

#define UNIQUE ".__uniq."

uint32_t ph_subject_name(const ph_profile *profile, const char *text, size_t length)
{
    uint32_t id = ph_names_find_guid(&profile->names, ph_guid_of(text, length));
    uint64_t guid = 0;
    if (id == PH_NONE && ph_count_parse(text, length, &guid))
        id = ph_names_find_guid(&profile->names, guid);
    return id;
}

size_t ph_canonical_length(const char *symbol, size_t length, bool keeps_unique_suffix)
{
    const char *unique =
        keeps_unique_suffix ? memmem(symbol, length, UNIQUE, strlen(UNIQUE)) : NULL;
    size_t kept = unique ? (size_t)(unique - symbol) + strlen(UNIQUE) : 0;
    const char *dot = memchr(symbol + kept, '.', length - kept);
    return dot ? (size_t)(dot - symbol) : length;
}

static void mark_callees(const ph_node *node, ph_name_use *uses)
{
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_TARGET && !uses[entry->name])
            uses[entry->name] = PH_NAME_CALLED;
        if (entry->kind == PH_INLINEE) {
            uses[entry->name] = PH_NAME_SAMPLED;
            mark_callees(entry->inlinee, uses);
        }
    }
}

bool ph_usage_find(const ph_profile *profile, ph_usage *out)
{
    *out = (ph_usage){calloc(profile->names.count + 1, sizeof *out->names),
                      ph_contexts_in_use(&profile->contexts), profile->flags & PH_UNIQUE_HASHES};
    if (!out->names || !out->contexts)
        return false;
    for (uint32_t i = 0; i < profile->contexts.count; i++) {
        const ph_context *context = &profile->contexts.items[i];
        if (out->contexts[i])
            out->names[context->name] = PH_NAME_SAMPLED;
        if (context->record)
            mark_callees(context->record, out->names);
    }
    for (size_t i = 0; i < profile->names.count && !out->has_unique_names; i++) {
        const char *text = profile->names.items[i].text;
        out->has_unique_names = out->names[i] && text && strstr(text, UNIQUE);
    }
    return true;
}

void ph_usage_clear(ph_usage *usage)
{
    free(usage->names);
    free(usage->contexts);
    *usage = (ph_usage){0};
}

static ph_status find_path(const ph_profile *profile, const char *text, ph_subject *out,
                           ph_error *err)
{
    const char *at = text + 1;
    const char *end = text + strlen(text) - 1;
    ph_frame_text frame = {0};
    *out = (ph_subject){.is_path = true, .path = {NULL, PH_NONE}};
    while (!frame.is_leaf) {
        ph_location site = frame.site;
        if (*end != ']' || !ph_frame_parse(&at, end, &frame))
            return ph_fail(err, PH_EFORMAT, "'%s' is not a context such as '[main:3 @ callee]'",
                           PH_SHOW(text));
        out->name = ph_subject_name(profile, frame.name, frame.length);
        if (out->name == PH_NONE || !ph_path_descend(profile, &out->path, site, out->name))
            return ph_fail(err, PH_ENOTFOUND, "no context '%s': it has no match from '%s' on",
                           PH_SHOW(text), ph_excerpt_of(frame.name, frame.length).text);
    }
    return PH_OK;
}

ph_status ph_subject_find(const ph_profile *profile, const char *text, ph_subject *out,
                          ph_error *err)
{
    *out = (ph_subject){.name = ph_subject_name(profile, text, strlen(text))};
    if (out->name != PH_NONE)
        return PH_OK;
    if (text[0] == '[')
        return find_path(profile, text, out, err);
    return ph_fail(err, PH_ENOTFOUND, "no function '%s'", PH_SHOW(text));
}
