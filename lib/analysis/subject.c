#include "analysis/subject.h"

#include "base/error.h"
#include "model/children.h"

#include <stdlib.h>

uint32_t ph_subject_name(const ph_profile *profile, const char *text, size_t length)
{
    uint32_t id = ph_names_find_guid(&profile->names, ph_guid_of(text, length));
    uint64_t guid = 0;
    if (id == PH_NONE && ph_count_parse(text, length, &guid))
        id = ph_names_find_guid(&profile->names, guid);
    return id;
}

static void mark_callees(const ph_node *node, bool *used)
{
    PH_EACH_ENTRY (entry, node) {
        if (entry->kind == PH_TARGET || entry->kind == PH_INLINEE)
            used[entry->name] = true;
        if (entry->kind == PH_INLINEE)
            mark_callees(entry->inlinee, used);
    }
}

bool *ph_names_in_use(const ph_profile *profile)
{
    bool *contexts_used = ph_contexts_in_use(&profile->contexts);
    bool *used = contexts_used ? calloc(profile->names.count + 1, sizeof *used) : NULL;
    for (uint32_t i = 0; used && i < profile->contexts.count; i++) {
        const ph_context *context = &profile->contexts.items[i];
        used[context->name] |= contexts_used[i];
        if (context->record)
            mark_callees(context->record, used);
    }
    free(contexts_used);
    return used;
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
